"""What is known of each first move before any test, and what is guessed."""

from typing import Any

from ..intrinsics import Bits, count, signed
from ..jit import compiled, inlined
from ..questions.records import DRAW, ILLEGAL, NO_MOVE
from ..rules.bitboard import PASS, bit, flips, is_my_turn, moves
from .evaluation import INFINITY, PER_DISC
from .look_ahead import look_ahead
from .selective import seems_above
from .state import EVALUATION, MAX_SCORE, SELECTIVE, TABLE, PerfectState
from .transpositions import probe, slot_of, tighten

_DEEPEST_LOOK = 4  # plies
_SELECTIVE_FROM = 15  # empty squares


@inlined
def after(mover: Bits, other: Bits, move: int) -> tuple[Bits, Bits]:
    """Return the discs after `move`: first those of the side that moves next, and then the other's."""
    if move == PASS:
        return other, mover
    flipped = flips(mover, other, move)
    return other ^ flipped, mover | flipped | bit(move)


@inlined
def position(question: Any) -> tuple[Bits, Bits]:
    """Return the discs of the side to move, and the other's."""
    return (
        (question.mine, question.theirs) if is_my_turn(question.plies) else (question.theirs, question.mine)
    )


@compiled
def take_bounds_from_the_table(work: PerfectState, question: Any) -> None:
    """In a game that is searched backwards, the table has the value of the move that was played."""
    (mover, other), best = position(question), 0
    for move in range(PASS + 1):
        if question.upper[move] != ILLEGAL:
            theirs, mine = after(mover, other, move)
            lower, upper, _ = probe(work, slot_of(theirs, mine, count(~(mine | theirs))), theirs, mine)
            question.lower[move] = max(question.lower[move], MAX_SCORE - upper)
            question.upper[move] = min(question.upper[move], MAX_SCORE - lower)
            best = max(best, question.lower[move])
    if question.best != best:
        question.best, question.line[0] = best, NO_MOVE


@compiled
def put_bounds_in_the_table(work: PerfectState, question: Any) -> None:
    if not work.switches & TABLE:
        return
    (mover, other), best_move, upper = position(question), PASS, 0
    for move in range(PASS + 1):
        upper = max(upper, question.upper[move])
        if question.lower[move] == question.best:
            best_move = move
    tighten(work, mover, other, question.best - MAX_SCORE, upper - MAX_SCORE, best_move)


@compiled
def guess_values(work: PerfectState, question: Any, guesses: Any, each_move: bool, is_outcome: bool) -> None:
    """Write an evaluation of each first move into `guesses`. As a rule only the best need be close."""
    (mover, other), best_guess = position(question), -INFINITY
    empties = count(~(mover | other))
    depth = signed(min(max((empties - 10) // 2, 0), _DEEPEST_LOOK))
    for move in range(PASS + 1):
        guesses[move] = 0
        if question.upper[move] != ILLEGAL and work.switches & EVALUATION:
            theirs, mine = after(mover, other, move)
            beta = INFINITY if each_move else 3 * PER_DISC - best_guess
            guesses[move] = -look_ahead(
                work, Bits(0), theirs, mine, moves(theirs, mine), depth, signed(-INFINITY), signed(beta)
            )
            best_guess = max(best_guess, guesses[move])
    if empties >= _SELECTIVE_FROM and work.switches & SELECTIVE:
        _improve(work, question, guesses, each_move, is_outcome)


@inlined
def _improve(work: PerfectState, question: Any, guesses: Any, each_move: bool, is_outcome: bool) -> None:
    """Let the selective search correct each guess, the highest first. Values here are in discs."""
    (mover, other), best, left = position(question), signed(question.best), moves(*position(question))
    while left:
        move = -1
        for each in range(PASS):
            if left & bit(each) and (move < 0 or guesses[each] > guesses[move]):
                move = each
        left ^= bit(move)
        # The value matters only between these two.
        low, high = max(question.lower[move], 0 if each_move else best), signed(question.upper[move])
        if is_outcome:
            low, high = max(low, DRAW - 1), min(high, DRAW + 1)
        if low >= high:
            continue
        theirs, mine = after(mover, other, move)
        start = min(max(MAX_SCORE + (guesses[move] + PER_DISC // 2) // PER_DISC, low + 1), high)
        value = _likely_value(work, theirs, mine, low, start, high)
        guess = PER_DISC * (value - MAX_SCORE) + PER_DISC // 4
        if value == low:
            guess = min(guesses[move], guess - 1)
        elif value == high and is_outcome:
            guess = max(guesses[move], guess)
        guesses[move], best = guess, max(best, value)


@compiled
def _likely_value(work: PerfectState, theirs: Bits, mine: Bits, low: int, value: int, high: int) -> int:
    """Step from `value` to the discs that I seem to end with, from `low` to `high`. The opponent moves."""
    while low < high:
        if seems_above(work, Bits(0), theirs, mine, moves(theirs, mine), MAX_SCORE - value):
            high = value = value - 1
        else:
            low, value = value, value + 1
    return low
