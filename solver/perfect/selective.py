"""A selective search, which stops wherever the evaluation is far from alpha. It is quick, and often wrong.

So it supplies only guesses, and a move to try first. It has a table of its own, and returns yes or no, never
a score that could be taken for a bound.
"""

from ..intrinsics import Bits, count
from ..jit import compiled
from ..rules.bitboard import ONE, PASS, moves, scramble
from .evaluation import evaluate, threshold
from .move_lists import child, list_moves, next_move
from .ordering import order_by_evaluation
from .scores import final_score
from .state import GUESS_BITS, MAX_SCORE, PerfectState

# An evaluation is trusted if it is further from alpha than this for each empty square.
_MARGIN_PER_EMPTY = 10
_ALWAYS_TRUSTED_UP_TO = 11  # empty squares
_SPREAD = Bits(0x9E3779B97F4A7C15)  # This odd number spreads alpha over all bits of a key.


@compiled
def seems_above(work: PerfectState, ply: Bits, mover: Bits, other: Bits, legal: Bits, alpha: int) -> bool:
    """Guess whether the score is above alpha. Once `work.stop` is reached, the evaluation alone decides."""
    empties = count(~(mover | other))
    work.nodes += 1 + count(legal)
    if not legal and not moves(other, mover):
        return final_score(mover, other) > alpha
    lead = evaluate(work, mover, other, legal) - threshold(alpha)
    is_clear = abs(lead) > _MARGIN_PER_EMPTY * empties
    if is_clear or empties <= _ALWAYS_TRUSTED_UP_TO or work.nodes >= work.stop:
        return lead > 0
    # An entry is a hash of the test, with the answer in its lowest bit. A collision only spoils a guess.
    key = (scramble(mover, other) + Bits(alpha + MAX_SCORE + 1) * _SPREAD) & ~ONE
    slot = key >> Bits(64 - GUESS_BITS)
    if work.guesses[slot] & ~ONE == key:
        return bool(work.guesses[slot] & ONE)
    list_moves(work, ply, mover, other, legal)
    order_by_evaluation(work, ply, alpha)
    is_above = False
    for tried in range(work.moves[ply]):
        theirs, mine, replies = child(work, ply, next_move(work, ply, tried))
        if not seems_above(work, ply + Bits(1), theirs, mine, replies, -alpha - 1):
            is_above = True
            break
    if work.nodes < work.stop:  # A hurried guess would mislead later searches.
        work.guesses[slot] = key | Bits(is_above)
    return is_above


@compiled
def first_that_seems_good(work: PerfectState, ply: Bits, alpha: int) -> int:
    """Return the listed move of the highest priority that seems to score above alpha, or else PASS."""
    # `seems_above` has this loop too, since two compiled functions cannot call each other.
    for tried in range(work.moves[ply]):
        square = next_move(work, ply, tried)
        theirs, mine, replies = child(work, ply, square)
        if not seems_above(work, ply + Bits(1), theirs, mine, replies, -alpha - 1):
            return square if work.nodes < work.stop else PASS
    return PASS
