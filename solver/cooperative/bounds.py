"""Upper bounds on what a line can reach, each with the reason it is safe under both pass rules."""

from ..intrinsics import Bits, count, leading_zeros
from ..jit import compiled, inlined
from ..questions.records import NO_LINE
from ..rules.bitboard import ALL, NONE, ONE, RAY, RIM, STAR, from_bit_up, half_up, lowest_bit, neighbours
from ..rules.stability import stable
from .edges import edge_states, ending, summed
from .state import EDGE_TABLES, STABLE, SearchState, full_value


@compiled
def ceiling(work: SearchState, mine: Bits, theirs: Bits, plies: int) -> int:
    """Return a value that no line from this position exceeds.

    A ply adds at most one disc, and they keep their stable discs and whatever the edges cannot give up.
    """
    discs = count(mine | theirs) + plies
    if discs > 64 and not work.passes:
        return NO_LINE
    discs = full_value(work, discs)
    kept = stable(theirs, ~(mine | theirs)) if work.switches & STABLE else NONE
    on_rim = count(kept & RIM)
    if work.switches & EDGE_TABLES:
        on_rim = half_up(summed(work.least_loss[ending(work, discs)], edge_states(mine, theirs)))
    return max(discs - on_rim - count(kept & ~RIM), NO_LINE)


@inlined
def nearby(discs: Bits) -> Bits:
    """Return the squares where the move after the next can be, given that every move touches a disc."""
    return neighbours(neighbours(discs)) & ~discs


@inlined
def reach(mine: Bits, square: int) -> Bits:
    """Return all that my next move could flip from `square`.

    Each run must end on a disc that is mine already, because their move cannot give me one.
    """
    squares = NONE
    for direction in range(4):
        anchors = mine & RAY[square, direction]
        up_to_the_farthest = ALL >> Bits(leading_zeros(anchors | ONE))
        squares |= RAY[square, direction] & up_to_the_farthest
    for direction in range(4, 8):
        anchors = mine & RAY[square, direction]
        squares |= RAY[square, direction] & from_bit_up(lowest_bit(anchors))
    return squares & Bits(STAR[square])
