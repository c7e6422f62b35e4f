"""Choose the tests that answer a question. Its record holds discs, from 0 to 64, for the side to move.

The most hopeful first move is tested at its guessed value, and then a disc further each time, until its
bounds meet or it cannot beat the best. After that, the line takes one test for each ply. If only the outcome
is wanted, every test is next to the draw.
"""

from typing import Any

import numpy as np

from ..intrinsics import Bits, signed
from ..jit import compiled, entry, inlined
from ..questions.records import DRAW, MAX_PLIES, NO_MOVE
from ..rules.bitboard import PASS, bit, moves
from .alpha_beta import remember, run_test
from .evaluation import INFINITY, PER_DISC
from .first_moves import after, guess_values, position, put_bounds_in_the_table, take_bounds_from_the_table
from .state import MAX_SCORE, PAUSED, PerfectState
from .transpositions import merge_entry

LINE = PASS + 1  # in place of a first move: the test is for the next ply of the line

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
def _begin(work: PerfectState, question: Any, notes: Any, each_move: bool, is_outcome: bool) -> None:
    take_bounds_from_the_table(work, question)
    guess_values(work, question, notes.guess, each_move, is_outcome)
    notes.length = 0


@inlined
def _outcome(discs: int) -> int:
    """Return the value nearest to the draw that has the same outcome."""
    return min(max(discs, DRAW - 1), DRAW + 1)


@inlined
def _highest_upper_bound(question: Any) -> int:
    upper = 0
    for move in range(PASS + 1):
        upper = max(upper, question.upper[move])
    return upper


@inlined
def _value_to_beat(question: Any, move: int, each_move: bool) -> int:
    is_wanted = each_move or (move < PASS and question.also_prove & bit(move))
    return signed(question.lower[move] if is_wanted else question.best)


@compiled
def _list_tests(question: Any, notes: Any, each_move: bool, is_outcome: bool, tests: Any) -> int:
    """Fill `tests` with those that are needed next, the most urgent first, and return how many there are."""
    upper = _highest_upper_bound(question)
    lacks_only_its_line = upper <= question.best and question.line[0] == NO_MOVE
    if lacks_only_its_line and _test_for_the_line(question, notes, tests[0]):
        return 1
    # If time may run out, the outcome is worth having first.
    is_hurried = question.time_left < np.inf and _outcome(upper) > _outcome(question.best)
    mover, other = position(question)
    listed, skipped = 0, Bits(0)
    while listed < len(tests):
        move, highest, low, high = LINE, -2 * INFINITY, 0, 0
        for each in range(PASS + 1):
            to_beat = signed(question.best) if is_hurried else _value_to_beat(question, each, each_move)
            at_most = signed(question.upper[each])
            if is_outcome or is_hurried:
                to_beat, at_most = _outcome(to_beat), _outcome(at_most)
            is_new = not (skipped & bit(each) if each < PASS else listed)
            # The best move so far goes first, since the others are tested against its value.
            hope = min(notes.guess[each], PER_DISC * (question.upper[each] - MAX_SCORE))
            priority = hope + (2 * INFINITY if question.lower[each] == question.best > 0 else 0)
            if at_most > max(to_beat, 0) and is_new and priority > highest:
                move, highest, low, high = each, priority, to_beat + 1, at_most
        if move == LINE:
            break
        at_least = min(max(MAX_SCORE + notes.guess[move] // PER_DISC + 1, low), high)
        test = tests[listed]
        test.mover, test.other = after(mover, other, move)
        # The opponent's test fails exactly if the move is worth `at_least` discs or more.
        test.move, test.alpha = move, MAX_SCORE - at_least
        listed, skipped = listed + 1, skipped | bit(move & 63)
    return listed


@inlined
def _test_for_the_line(question: Any, notes: Any, test: Any) -> int:
    """Write the test for the line's next ply and return 1, or store the finished line and return 0.

    The score is known all along a best line, so any move that reaches it is a best move.
    """
    if not notes.length:
        for move in range(PASS + 1):
            if question.lower[move] == question.best:
                notes.line[0], notes.length = move, 1
    (mover, other), score = position(question), question.best - MAX_SCORE
    for ply in range(notes.length):
        (mover, other), score = after(mover, other, signed(notes.line[ply])), -score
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
    state: Any,
    questions: Any,
    budgets: Any,
    notes: Any,
    tests: Any,
    each_move: bool,
    is_outcome: bool,
    nodes: int,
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
            _begin(work, question, note, each_move, is_outcome)
            while score != PAUSED and _list_tests(question, note, each_move, is_outcome, tests):
                score = run_test(work, tests[0].mover, tests[0].other, tests[0].alpha)
                if score != PAUSED:
                    _conclude_test(question, note, tests[0], score, work.best_move[0])
            put_bounds_in_the_table(work, question)
            question.nodes += work.nodes + 1
            nodes -= work.nodes + 1
            if score == PAUSED:
                return index, True
    return len(questions), False


# A search that is split takes the steps of `solve_easy` one by one, through these entries.


@entry
def begin(state: Any, questions: Any, notes: Any, each_move: bool, is_outcome: bool, nodes: int) -> None:
    work = state[0]
    work.nodes, work.stop = 0, nodes
    _begin(work, questions[0], notes[0], each_move, is_outcome)


@entry
def list_tests(questions: Any, notes: Any, each_move: bool, is_outcome: bool, tests: Any) -> int:
    return _list_tests(questions[0], notes[0], each_move, is_outcome, tests)


@entry
def conclude_test(questions: Any, notes: Any, tests: Any, score: int, best_move: int) -> None:
    _conclude_test(questions[0], notes[0], tests[0], score, best_move)


@entry
def take_news(state: Any, entries: Any) -> None:
    """Merge in the entries that other tasks have found."""
    work = state[0]
    work.news_count = 0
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
