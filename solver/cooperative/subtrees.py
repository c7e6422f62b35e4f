"""The subtrees that are still to be searched: a first move, or what a paused search left of one."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..intrinsics import Bits, signed
from ..jit import compiled, entry, inlined
from ..questions.records import (
    ILLEGAL,
    MAX_LINES,
    MAX_PLIES,
    NO_LINE,
    Goal,
    Questions,
    solved,
    values_to_beat,
)
from ..rules.bitboard import PASS, branch_count, first_branch, play, without_lowest
from .bounds import ceiling
from .state import NO_WAVE, PROOF_SEARCH, SearchState
from .waves import trace_path

SUBTREE = np.dtype(
    [
        ("question", "i8"),
        ("move", "i8"),  # the first move that it lies under
        ("mine", "u8"),
        ("theirs", "u8"),
        ("plies", "i8"),
        ("upper", "i8"),
        ("path", "u1", MAX_PLIES + 1),  # the moves that lead to it, indexed by the plies that were left
    ],
    align=True,
)
Subtrees = NDArray[np.void]

# At a guess, the next two rounds take this many times as long as all the search before them.
_TWO_ROUNDS_LONGER = 16


def first_subtrees(states: NDArray[np.void], questions: Questions, goal: Goal) -> Subtrees:
    """Return the first moves to search next: to prove the maximum or, once that is done, to count lines."""
    wanted = ~solved(questions, goal) & (questions["time_left"] > 0)
    counting = wanted & solved(questions, Goal(each_move=goal.each_move))
    questions["counting"] = counting
    questions["lines"][counting] = 0
    subtrees = np.zeros(np.count_nonzero(questions["upper"][wanted] > NO_LINE), SUBTREE)
    return subtrees[: _play_first_moves(states, questions, wanted, goal.each_move, subtrees)]


@compiled
def lower_the_floor(question: Any, each_move: bool) -> None:
    """Let the next round ask only whether the upper bound can be reached: the question's, or each move's.

    Rounds go down in twos, which saves half of them, and land on the best line known. The exception is
    when the time that is left may do for one step, and not for two.
    """
    top = NO_LINE
    in_twos = not question.seconds < question.time_left <= _TWO_ROUNDS_LONGER * question.seconds
    for move in range(PASS + 1):
        top = max(top, question.upper[move])
    for move in range(PASS + 1):
        upper, lower = (
            signed(question.upper[move] if each_move else top),
            question.lower[move] if each_move else question.best,
        )
        step = 2 if in_twos and (upper - lower) % 2 == 0 else 1
        question.floor[move] = max(upper - step, NO_LINE)


@inlined
def value_to_beat(question: Any, move: int, each_move: bool) -> int:
    """Return the value that a line under this first move must beat in this round."""
    if question.counting:
        return int(max(question.best - 1, NO_LINE))
    return int(max(question.lower[move] if each_move else question.best, question.floor[move]))


@entry
def _play_first_moves(states: Any, questions: Any, wanted: Any, each_move: bool, subtrees: Any) -> int:
    work, made = states[PROOF_SEARCH], 0
    for index, question in enumerate(questions):
        if not wanted[index]:
            continue
        work.passes, work.empties_are_mine = question.passes, question.empties_are_mine
        plies = signed(question.plies)
        if question.descending:
            lower_the_floor(question, each_move)
        for move in range(PASS + 1):
            if question.upper[move] > NO_LINE and question.upper[move] > value_to_beat(
                question, move, each_move
            ):
                subtree = subtrees[made]
                made += 1
                subtree.question, subtree.move, subtree.plies, subtree.path[plies] = (
                    index,
                    move,
                    plies - 1,
                    move,
                )
                subtree.mine, subtree.theirs = play(question.mine, question.theirs, plies, move)
                subtree.upper = min(
                    question.upper[move], ceiling(work, subtree.mine, subtree.theirs, subtree.plies)
                )
                question.upper[move] = subtree.upper
    return made


def unwind(states: NDArray[np.void], subtrees: Subtrees) -> Subtrees:
    """Return all that a paused search has left to do, in the order in which it would have done it."""
    work = states[PROOF_SEARCH]
    left, frames = subtrees[work["subtree"] :], slice(work["plies"], work["top"] + 1)
    waves = work["waves"][: work["wave"] + 1]
    branches = sum(
        int(np.bitwise_count(untried).sum() + must_pass.sum())
        for untried, must_pass in (
            (work["untried"][frames], work["must_pass"][frames]),
            (waves["untried"], waves["must_pass"]),
        )
    )
    branches += int((waves["size"] - waves["begun"]).sum())
    is_begun = frames.start < frames.stop or len(waves)
    unwound = np.concatenate([left[:1].repeat(branches), left[1:] if is_begun else left])
    _write_what_is_left(states, unwound)
    return unwound


@compiled
def _write_subtree(work: SearchState, subtree: Any, mine: Bits, theirs: Bits, plies: int, upper: int) -> None:
    """Fill in `subtree` with the position that `work.path` leads to."""
    subtree.mine, subtree.theirs, subtree.plies = mine, theirs, plies
    subtree.upper = min(upper, ceiling(work, mine, theirs, plies))
    for earlier in range(plies + 1, work.top + 1):
        subtree.path[earlier] = work.path[earlier]


@compiled
def _write_untried_moves(
    work: SearchState,
    subtrees: Any,
    mine: Bits,
    theirs: Bits,
    plies: int,
    upper: int,
    untried: Bits,
    must_pass: bool,
) -> int:
    """Write a subtree for each untried move of the position, and return how many there are."""
    size = branch_count(untried, must_pass)
    for index in range(size):
        work.path[plies], untried = first_branch(untried), without_lowest(untried)
        mine_then, theirs_then = play(mine, theirs, plies, signed(work.path[plies]))
        _write_subtree(work, subtrees[index], mine_then, theirs_then, plies - 1, upper)
    return size


@entry
def _write_what_is_left(states: Any, subtrees: Any) -> None:
    work, made = states[PROOF_SEARCH], 0
    for depth in range(work.wave, NO_WAVE, -1):
        wave, upper = work.waves[depth], work.ceiling_of_waves
        for index in range(max(wave.begun - 1, 0), wave.size):
            node = wave.nodes[index]
            trace_path(work, depth, index)
            if index < wave.begun:
                made += _write_untried_moves(
                    work,
                    subtrees[made:],
                    node.mine,
                    node.theirs,
                    wave.plies,
                    upper,
                    wave.untried,
                    wave.must_pass,
                )
            else:
                _write_subtree(work, subtrees[made], node.mine, node.theirs, wave.plies, upper)
                made += 1
    for plies in range(work.plies, work.top + 1):
        mine, theirs, untried, must_pass = (
            work.mine[plies],
            work.theirs[plies],
            work.untried[plies],
            work.must_pass[plies] != 0,
        )
        made += _write_untried_moves(
            work, subtrees[made:], mine, theirs, plies, work.ceiling[plies], untried, must_pass
        )


def settle(questions: Questions, goal: Goal, begun: NDArray[np.bool_], left: Subtrees) -> None:
    """Tighten the bounds of the `begun` questions, now that all their subtrees but `left` are searched."""
    still_possible = np.full(questions["upper"].shape, ILLEGAL, np.int8)
    np.maximum.at(still_possible, (left["question"], left["move"]), left["upper"].astype(np.int8))
    # A searched subtree held nothing above the value to beat, and that value never falls.
    bound = np.maximum(np.maximum(still_possible, values_to_beat(questions, goal)), questions["floor"])
    np.minimum(questions["upper"], bound, out=questions["upper"], where=begun[:, None])
    finished = (still_possible == ILLEGAL).all(axis=1) | (questions["lines"] > MAX_LINES)
    questions["counted"] |= begun & questions["counting"] & finished
