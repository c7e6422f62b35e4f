"""What the board alone says about the score."""

from ..intrinsics import Bits, count
from ..jit import inlined
from ..rules.stability import stable
from .state import MAX_SCORE, STABLE, PerfectState

_USUALLY_UNSTABLE, _USUALLY_UNSTABLE_AFTER_A_MOVE = 12, 15  # discs


@inlined
def final_score(mover: Bits, other: Bits) -> int:
    """Return the mover's score in a game that is over."""
    if count(mover) == count(other):
        return 0
    return MAX_SCORE - count(other) if count(mover) > count(other) else count(mover) - MAX_SCORE


@inlined
def ceiling(work: PerfectState, mover: Bits, other: Bits, alpha: int) -> int:
    """Return an upper bound on the mover's score: the opponent ends with at least its stable discs.

    They are counted only where that may well decide the test.
    """
    may_decide = MAX_SCORE - (count(other) - _USUALLY_UNSTABLE) <= alpha
    if may_decide and work.switches & STABLE:
        return MAX_SCORE - count(stable(other, ~(mover | other)))
    return MAX_SCORE


@inlined
def floor_after(mine: Bits, theirs: Bits, alpha: int) -> int:
    """Return a lower bound on my score after my move: I end with at least my stable discs.

    They too are counted only where that may well decide the test.
    """
    if count(mine) - _USUALLY_UNSTABLE_AFTER_A_MOVE - MAX_SCORE > alpha:
        return count(stable(mine, ~(mine | theirs))) - MAX_SCORE
    return -MAX_SCORE
