"""Questions of up to five plies under the strict rules, each answered in one go.

They need no beam, no plans and no stack. So this compiles in a fraction of the time that the kernel takes.
"""

from typing import Any

from ..intrinsics import Bits, at_least, count, highest, lowest, signed
from ..jit import entry, inlined
from ..rules.bitboard import bit, moves_at, play, without_lowest
from .last_turns import LAST_PLIES, last_turn, last_two_turns, my_last_move, my_last_move_but_one
from .state import PROOF_SEARCH, SearchState, keep_best_line, score

SHALLOW_PLIES = LAST_PLIES + 1


@inlined
def _search(work: SearchState, mine: Bits, theirs: Bits, plies: int) -> None:
    work.nodes += 1
    if plies == 0:
        score(work, count(mine))
    elif plies == 1:
        my_last_move(work, mine, theirs, ~(mine | theirs))
    elif plies == 2:
        last_turn(work, mine, theirs, ~(mine | theirs))
    elif plies == 3:
        my_last_move_but_one(work, mine, theirs)
    else:
        last_two_turns(work, mine, theirs)


@inlined
def _answer(work: SearchState, question: Any, each_move: bool) -> None:
    plies = signed(question.plies)
    work.line_plies = plies
    legal = left = moves_at(question.mine, question.theirs, plies)
    while left:
        move, left = lowest(left), without_lowest(left)
        work.first_flips[move] = count(play(question.mine, question.theirs, plies, move)[0])
    while legal:  # The move that leaves me most discs goes first.
        move = lowest(legal & at_least(work.first_flips, highest(work.first_flips, legal)))
        legal ^= bit(move)
        work.best = to_beat = question.lower[move] if each_move else question.best
        if question.upper[move] > to_beat:
            work.path[plies] = move
            mine, theirs = play(question.mine, question.theirs, plies, move)
            _search(work, mine, theirs, plies - 1)
            question.upper[move] = min(question.upper[move], work.best)
            if work.best > to_beat:
                keep_best_line(work, question, move)


@entry
def answer_shallow(states: Any, questions: Any, first: int, each_move: bool, nodes: int) -> int:
    """Spend about `nodes` on the shallow questions from `first` on, and return the index to go on from."""
    work = states[PROOF_SEARCH]
    work.passes = work.counting = work.empties_are_mine = False
    for index in range(first, len(questions)):
        question = questions[index]
        if nodes <= 0:
            return index
        if question.plies <= SHALLOW_PLIES and not question.passes and question.time_left > 0:
            work.nodes = 0
            _answer(work, question, each_move)
            question.nodes += work.nodes
            nodes -= work.nodes
    return len(questions)
