"""Choose the tests that answer a question. Its record holds discs, from 0 to 64, for the side to move.

The most hopeful first move is tested at its guessed value, and then a disc further each time, until its
bounds meet or it cannot beat the best. After that, the line takes one test for each ply.
"""

from typing import Any

import numpy as np

from ..intrinsics import Bits, count, signed
from ..jit import compiled, entry, inlined
from ..questions.records import ILLEGAL, MAX_PLIES, NO_MOVE
from ..rules.bitboard import PASS, bit, flips, is_my_turn, moves
from .alpha_beta import remember, run_test
from .evaluation import PER_DISC
from .ordering import INFINITY, look_ahead
from .state import EVALUATION, MAX_SCORE, PAUSED, PerfectState
from .transpositions import MIDDLE_BITS, merge_entry

LINE = PASS + 1  # in place of a first move: the test is for the next ply of the line
_DEEPEST_GUESS = 8  # plies

# The search keeps these notes about a question, besides its record.
NOTES = np.dtype(
    [
        ("guess", "i2", PASS + 1),  # each first move's evaluation
        ("line", "u1", MAX_PLIES),  # as far as it is known
        ("length", "i8"),
    ],
    align=True,
)
TEST = np.dtype([("move", "i8"), ("mover", "u8"), ("other", "u8"), ("alpha", "i8")], align=True)


@inlined
def _after(mover: Bits, other: Bits, move: int) -> tuple[Bits, Bits]:
    """Return the discs after `move`: first those of the side that moves next, and then the other's."""
    if move == PASS:
        return other, mover
    flipped = flips(mover, other, move)
    return other ^ flipped, mover | flipped | bit(move)


@inlined
def _position(question: Any) -> tuple[Bits, Bits]:
    return (
        (question.mine, question.theirs) if is_my_turn(question.plies) else (question.theirs, question.mine)
    )


@inlined
def _size_table(work: PerfectState, empties: int) -> None:
    """Choose how much of the table to use, so that a small search stays within the processor's cache."""
    work.table_bits = min(max(3 * empties // 2 - 14, 8), MIDDLE_BITS)


@compiled
def _begin(work: PerfectState, question: Any, notes: Any, each_move: bool) -> None:
    mover, other = _position(question)
    empties, best, best_guess = count(~(mover | other)), 0, -INFINITY
    depth = signed(min(max((empties - 10) // 2, 0), _DEEPEST_GUESS))
    for move in range(PASS + 1):
        if question.upper[move] != ILLEGAL:
            question.lower[move] = max(question.lower[move], 0)
            best, notes.guess[move] = max(best, question.lower[move]), 0
            if work.switches & EVALUATION:
                theirs, mine = _after(mover, other, move)
                beta = INFINITY if each_move else 3 * PER_DISC - best_guess
                guess = -look_ahead(
                    work, Bits(0), theirs, mine, moves(theirs, mine), depth, signed(-INFINITY), signed(beta)
                )
                notes.guess[move], best_guess = guess, max(best_guess, guess)
    if question.best != best or question.best == -1:
        question.best, question.line[0] = best, NO_MOVE
    notes.length = 0


@inlined
def _value_to_beat(question: Any, move: int, each_move: bool) -> int:
    is_wanted = each_move or (move < PASS and question.also_prove & bit(move))
    return signed(question.lower[move] if is_wanted else question.best)


@compiled
def _list_tests(question: Any, notes: Any, each_move: bool, tests: Any) -> int:
    """Fill `tests` with those that are needed next, the most urgent first, and return how many there are."""
    if _lacks_only_its_line(question) and _test_for_the_line(question, notes, tests[0]):
        return 1
    mover, other = _position(question)
    listed, skipped = 0, Bits(0)
    while listed < len(tests):
        move, highest = LINE, -2 * INFINITY
        for each in range(PASS + 1):
            is_open = question.upper[each] > max(_value_to_beat(question, each, each_move), 0)
            is_new = not (skipped & bit(each) if each < PASS else listed)
            # The best move so far goes first, since the others are tested against its value.
            hope = min(notes.guess[each], PER_DISC * (question.upper[each] - MAX_SCORE))
            priority = hope + (2 * INFINITY if question.lower[each] == question.best > 0 else 0)
            if is_open and is_new and priority > highest:
                move, highest = each, priority
        if move == LINE:
            break
        guess = MAX_SCORE + notes.guess[move] // PER_DISC + 1
        at_least = min(max(guess, _value_to_beat(question, move, each_move) + 1), question.upper[move])
        test = tests[listed]
        test.mover, test.other = _after(mover, other, move)
        # The opponent's test fails exactly if the move is worth `at_least` discs or more.
        test.move, test.alpha = move, MAX_SCORE - at_least
        listed, skipped = listed + 1, skipped | bit(move & 63)
    return listed


@inlined
def _lacks_only_its_line(question: Any) -> bool:
    is_proved = True
    for move in range(PASS + 1):
        is_proved &= question.upper[move] <= question.best
    return bool(is_proved and question.line[0] == NO_MOVE)


@inlined
def _test_for_the_line(question: Any, notes: Any, test: Any) -> int:
    """Write the test for the line's next ply and return 1, or store the finished line and return 0.

    The score is known all along a best line, so any move that reaches it is a best move.
    """
    if not notes.length:
        for move in range(PASS + 1):
            if question.lower[move] == question.best:
                notes.line[0], notes.length = move, 1
    (mover, other), score = _position(question), question.best - MAX_SCORE
    for ply in range(notes.length):
        (mover, other), score = _after(mover, other, signed(notes.line[ply])), -score
    if moves(mover, other) or moves(other, mover):
        test.move, test.mover, test.other, test.alpha = LINE, mover, other, score - 1
        return 1
    for ply in range(question.plies):  # Passes fill the line up after the end of the game.
        question.line[ply] = notes.line[ply] if ply < notes.length else PASS
    return 0


@compiled
def _conclude_test(question: Any, notes: Any, test: Any, score: int, best_move: int) -> None:
    move, discs = test.move, MAX_SCORE - score
    if move == LINE:
        notes.line[notes.length] = best_move
        notes.length += 1
    elif score > test.alpha:
        question.upper[move] = min(question.upper[move], discs)
    else:
        question.lower[move] = max(question.lower[move], discs)
        question.best = max(question.best, discs)


@entry
def solve_easy(
    state: Any, questions: Any, budgets: Any, notes: Any, tests: Any, each_move: bool, nodes: int
) -> tuple[int, bool]:
    """Solve questions in turn, for about `nodes` nodes in all, and skip those whose budget is 0.

    Return how many were dealt with, and whether the next has outrun its budget.
    """
    work, note = state[0], notes[0]
    for index, question in enumerate(questions):
        if nodes <= 0:
            return index, False
        if budgets[index]:
            work.nodes, work.stop, score = 0, budgets[index], 0
            _size_table(work, count(~(question.mine | question.theirs)))
            _begin(work, question, note, each_move)
            while score != PAUSED and _list_tests(question, note, each_move, tests):
                score = run_test(work, tests[0].mover, tests[0].other, tests[0].alpha)
                if score != PAUSED:
                    _conclude_test(question, note, tests[0], score, work.best_move[0])
            question.nodes += work.nodes + 1
            nodes -= work.nodes + 1
            if score == PAUSED:
                return index, True
    return len(questions), False


# A search that is split takes the steps of `solve_easy` one by one, through these entries.


@entry
def begin(state: Any, questions: Any, notes: Any, each_move: bool) -> None:
    _begin(state[0], questions[0], notes[0], each_move)


@entry
def list_tests(questions: Any, notes: Any, each_move: bool, tests: Any) -> int:
    return _list_tests(questions[0], notes[0], each_move, tests)


@entry
def conclude_test(questions: Any, notes: Any, tests: Any, score: int, best_move: int) -> None:
    _conclude_test(questions[0], notes[0], tests[0], score, best_move)


@entry
def take_news(state: Any, entries: Any, root_empties: int) -> None:
    """Prepare the table for the tests of a task, and merge in the entries that other tasks have found."""
    work = state[0]
    work.news_count = 0
    _size_table(work, root_empties)
    for at in range(len(entries)):
        merge_entry(work, entries[at, 0], entries[at, 1], signed(entries[at, 2]))


@entry
def test_node(state: Any, mover: Bits, other: Bits, alpha: int, nodes: int) -> int:
    work = state[0]
    work.nodes, work.stop = 0, nodes
    return run_test(work, mover, other, alpha)


@entry
def remember_node(state: Any, mover: Bits, other: Bits, alpha: int, score: int, move: int) -> None:
    remember(state[0], mover, other, alpha, score, move, True)
