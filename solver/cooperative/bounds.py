"""Upper bounds on what a line can reach, each with the reason it is safe under both pass rules."""

from solver.cooperative.edges import edge_states, ending, summed
from solver.cooperative.state import EDGE_TABLES, STABLE, SearchState, full_value
from solver.intrinsics import Bits, count, leading_zeros
from solver.jit import compiled, inlined
from solver.questions.records import NO_LINE
from solver.rules.bitboard import (
    ALL,
    NONE,
    NOT_A,
    NOT_H,
    ONE,
    RAY,
    RIM,
    STAR,
    from_bit_up,
    half_up,
    lowest_bit,
    neighbours,
)

_END_FILES = Bits(0x8181818181818181)
_END_ROWS = Bits(0xFF000000000000FF)


@inlined
def _lines_through(squares: Bits, step: Bits, up: Bits, down: Bits) -> Bits:
    """Squares in line with one of `squares`; `up` and `down` are where a step may land."""
    for _ in range(3):
        squares |= ((squares << step) & up) | ((squares >> step) & down)
        up &= up << step
        down &= down >> step
        step += step
    return squares


@inlined
def _beside(squares: Bits, step: Bits) -> Bits:
    """One step either way. A step that wraps round lands on the rim, where it makes no difference."""
    return (squares << step) | (squares >> step)


@inlined
def closed_lines(empty: Bits) -> tuple[Bits, Bits, Bits, Bits]:
    """For each axis, the squares that cannot flip along it: the line is full, or ends there."""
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
    """Discs that never flip: on each axis the line is closed, or they touch a stable disc."""
    safe = NONE
    while True:
        grown = discs & (across | _beside(safe, ONE)) & (upright | _beside(safe, Bits(8)))
        grown &= (falling | _beside(safe, Bits(9))) & (rising | _beside(safe, Bits(7)))
        if grown == safe:
            return safe
        safe = grown


@compiled
def ceiling(work: SearchState, mine: Bits, theirs: Bits, plies: int) -> int:
    """No line ends above this: a ply adds at most one disc, and they keep their stable discs and whatever
    the edges cannot give up."""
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
    """Where the move after the next can be, since every move touches a disc."""
    return neighbours(neighbours(discs)) & ~discs


@inlined
def reach(mine: Bits, square: int) -> Bits:
    """All that my next move could flip from `square`: it must end on a disc that is mine already,
    because their move cannot give me one."""
    squares = NONE
    for direction in range(4):
        anchors = mine & RAY[square, direction]
        up_to_the_farthest = ALL >> Bits(leading_zeros(anchors | ONE))
        squares |= RAY[square, direction] & up_to_the_farthest
    for direction in range(4, 8):
        anchors = mine & RAY[square, direction]
        squares |= RAY[square, direction] & from_bit_up(lowest_bit(anchors))
    return squares & Bits(STAR[square])
