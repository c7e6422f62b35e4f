"""The rules of Othello on 64-bit words. Bit 0 is a1 (top left) and bit 63 is h8."""

from typing import Any

import numpy as np

from ..intrinsics import Bits, count, lowest
from ..jit import inlined
from ..words import Words
from .axes import Axis, on_every_axis

PASS = 64  # written where a square would be

# Numba turns a uint64 into a signed number when it meets a plain integer, so constants are typed.
NONE = Bits(0)
ONE = Bits(1)
ALL = Bits(0xFFFFFFFFFFFFFFFF)
NOT_A = Bits(0xFEFEFEFEFEFEFEFE)
NOT_H = Bits(0x7F7F7F7F7F7F7F7F)
RIM = Bits(0xFF818181818181FF)
CORNERS = Bits(0x8100000000000081)

_STEPS = ((0, 1), (1, -1), (1, 0), (1, 1), (0, -1), (-1, 1), (-1, 0), (-1, -1))


def _ray(square: int, down: int, right: int) -> list[int]:
    cells = ((square // 8 + down * far, square % 8 + right * far) for far in range(1, 8))
    return [1 << (8 * row + column) for row, column in cells if 0 <= row < 8 and 0 <= column < 8]


_RAYS = [[_ray(square, *step) for step in _STEPS] for square in range(64)]
# Rays 0-3 of a square run towards higher bits, 4-7 towards lower.
RAY = np.array([[sum(ray) for ray in rays] for rays in _RAYS], np.uint64)
# A square's star is all that a disc placed there could ever flip: its rays less their last squares.
STAR = np.array([sum(sum(ray[:-1]) for ray in rays) for rays in _RAYS], np.uint64)


@inlined
def bit(square: int) -> Bits:
    return ONE << Bits(square)


@inlined
def without_lowest(squares: Bits) -> Bits:
    return squares & (squares - ONE)


@inlined
def lowest_bit(squares: Bits) -> Bits:
    return squares & (NONE - squares)


@inlined
def from_bit_up(square: Bits) -> Bits:
    """Return the one bit of `square` and all bits above it, or no bits if `square` has none."""
    return NONE - square


@inlined
def half_up(halves: int) -> int:
    return (halves + 1) >> 1


@on_every_axis(results=1)
def _flips(axis: Axis, mover: Words, other: Words, rays: Any) -> tuple[Words]:
    up, down = axis.rays(rays)
    # The borrow clears the square that ends the run, and sets all before it.
    borrowed = (~other & up) - 1
    upwards = (borrowed & up).only_if(mover & up & ~borrowed, "!=", 0)
    # Nearer squares are higher bits, so this says that the mover's disc comes before any empty square.
    ends = mover & down
    downwards = (down & ~axis.downwards_from(ends)).only_if(ends, ">", ~(mover | other) & down)
    return (upwards | downwards,)


@inlined
def flips(mover: Bits, other: Bits, square: int) -> Bits:
    """Return the discs that `mover` turns over by playing on the empty `square`."""
    return Bits(_flips((mover, other, RAY[square]))[0] & other)


@on_every_axis(results=1)
def _ends_of_runs(axis: Axis, mover: Words, other: Words) -> tuple[Words]:
    return (axis.beyond(*axis.runs(mover, other)),)


@inlined
def moves(mover: Bits, other: Bits) -> Bits:
    """Return the squares that `mover` may play on."""
    return Bits(_ends_of_runs((mover, other))[0] & ~(mover | other))


@inlined
def branch_count(legal: Bits, passes: bool) -> int:
    """Return the number of legal moves, or 1 if there is none and a pass is allowed."""
    return count(legal) if legal or not passes else 1


@inlined
def first_branch(legal: Bits) -> int:
    return lowest(legal) if legal else PASS


# In the search, `mine` are the counted player's discs. It has the last ply, so it moves when `plies` is odd.


@inlined
def is_my_turn(plies: int) -> bool:
    return bool(plies & 1)


@inlined
def moves_at(mine: Bits, theirs: Bits, plies: int) -> Bits:
    mover = mine if is_my_turn(plies) else theirs
    return moves(mover, mover ^ mine ^ theirs)


@inlined
def play(mine: Bits, theirs: Bits, plies: int, square: int) -> tuple[Bits, Bits]:
    """Return my discs and theirs after a legal move or a pass."""
    if square == PASS:
        return mine, theirs
    mover = mine if is_my_turn(plies) else theirs
    flipped = flips(mover, mover ^ mine ^ theirs, square)
    if is_my_turn(plies):
        return (mine ^ flipped) | bit(square), theirs ^ flipped
    return mine ^ flipped, (theirs ^ flipped) | bit(square)


@inlined
def neighbours(squares: Bits) -> Bits:
    """Return `squares` together with all the squares that touch them."""
    squares |= ((squares << ONE) & NOT_A) | ((squares >> ONE) & NOT_H)
    return squares | (squares << Bits(8)) | (squares >> Bits(8))


@inlined
def scramble(mine: Bits, theirs: Bits) -> Bits:
    """Return a hash of the position. Its high bits are the best mixed."""
    mixed = theirs * Bits(0xC2B2AE3D27D4EB4F)
    mixed = (mine * Bits(0x9E3779B97F4A7C15)) ^ ((mixed >> Bits(13)) | (mixed << Bits(51)))
    return mixed * Bits(0xFF51AFD7ED558CCD)
