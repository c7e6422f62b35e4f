"""Each ply's list of moves, with the positions after them. An entry is a priority, and then a square."""

from ..intrinsics import Bits, count, lowest, signed
from ..jit import inlined
from ..rules.bitboard import PASS, bit, flips, moves, without_lowest
from .state import PerfectState

SQUARE_BITS = 7
SQUARE_MASK = (1 << SQUARE_BITS) - 1
_FIRST = 1 << 20  # a priority above all others


@inlined
def list_moves(work: PerfectState, ply: Bits, mover: Bits, other: Bits, legal: Bits) -> None:
    """List the legal moves, or else the pass, all with priority 0."""
    work.moves[ply] = max(count(legal), 1)
    if not legal:
        work.order[ply, 0], work.replies[ply, PASS] = PASS, moves(other, mover)
        work.mover[ply, PASS], work.other[ply, PASS] = other, mover
    for at in range(count(legal)):
        square, legal = lowest(legal), without_lowest(legal)
        flipped = flips(mover, other, square)
        theirs, mine = other ^ flipped, mover | flipped | bit(square)
        work.order[ply, at], work.replies[ply, square] = square, moves(theirs, mine)
        work.mover[ply, square], work.other[ply, square] = theirs, mine


@inlined
def square_at(work: PerfectState, ply: Bits, at: int) -> int:
    return signed(work.order[ply, Bits(at)] & SQUARE_MASK)


@inlined
def next_move(work: PerfectState, ply: Bits, tried: int) -> int:
    """Return the untried move with the highest priority, and put it at place `tried` of the list."""
    first = work.order[ply, Bits(tried)]
    for at in range(tried + 1, work.moves[ply]):
        entry = work.order[ply, Bits(at)]
        # Taking the larger and the smaller swaps the two without a branch.
        first, work.order[ply, Bits(at)] = max(first, entry), min(first, entry)
    work.order[ply, Bits(tried)] = first
    return signed(first & SQUARE_MASK)


@inlined
def child(work: PerfectState, ply: Bits, square: int) -> tuple[Bits, Bits, Bits]:
    """Return the opponent's discs after a listed move, the mover's, and the opponent's legal replies."""
    at = Bits(square)
    return work.mover[ply, at], work.other[ply, at], work.replies[ply, at]


@inlined
def priority_at(work: PerfectState, ply: Bits, at: int) -> int:
    return signed(work.order[ply, Bits(at)] >> SQUARE_BITS)


@inlined
def set_priority(work: PerfectState, ply: Bits, at: int, priority: int) -> None:
    work.order[ply, Bits(at)] = (priority << SQUARE_BITS) + square_at(work, ply, at)


@inlined
def put_first(work: PerfectState, ply: Bits, square: int) -> None:
    for at in range(work.moves[ply]):
        if square_at(work, ply, at) == square:
            set_priority(work, ply, at, _FIRST)
