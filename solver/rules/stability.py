"""Discs that can never flip, whatever is played."""

from ..intrinsics import Bits
from ..jit import compiled, inlined
from .bitboard import ALL, NONE, NOT_A, NOT_H, ONE, RIM

_END_FILES = Bits(0x8181818181818181)
_END_ROWS = Bits(0xFF000000000000FF)


@inlined
def _lines_through(squares: Bits, step: Bits, up: Bits, down: Bits) -> Bits:
    """Return the squares in line with one of `squares`. `up` and `down` are where a step may land."""
    for _ in range(3):
        squares |= ((squares << step) & up) | ((squares >> step) & down)
        up &= up << step
        down &= down >> step
        step += step
    return squares


@inlined
def _beside(squares: Bits, step: Bits) -> Bits:
    """Return the squares one step either way from `squares`.

    A step that wraps round lands on the rim, where it makes no difference.
    """
    return (squares << step) | (squares >> step)


@inlined
def closed_lines(empty: Bits) -> tuple[Bits, Bits, Bits, Bits]:
    """Return, for each axis, the squares that cannot flip along it: the line is full, or ends there."""
    across = ~_lines_through(empty, ONE, NOT_A, NOT_H) | _END_FILES
    upright = ~_lines_through(empty, Bits(8), ALL, ALL) | _END_ROWS
    falling = ~_lines_through(empty, Bits(9), NOT_A, NOT_H) | RIM
    rising = ~_lines_through(empty, Bits(7), NOT_H, NOT_A) | RIM
    return across, upright, falling, rising


@compiled
def stable(discs: Bits, empty: Bits) -> Bits:
    across, upright, falling, rising = closed_lines(empty)
    return stable_within(discs, across, upright, falling, rising)


@inlined
def stable_within(discs: Bits, across: Bits, upright: Bits, falling: Bits, rising: Bits) -> Bits:
    """Return the `discs` that never flip: on each axis the line is closed, or they touch a stable disc."""
    safe = NONE
    while True:
        grown = discs & (across | _beside(safe, ONE)) & (upright | _beside(safe, Bits(8)))
        grown &= (falling | _beside(safe, Bits(9))) & (rising | _beside(safe, Bits(7)))
        if grown == safe:
            return safe
        safe = grown
