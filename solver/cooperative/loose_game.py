"""What my moves could still flip, once it is known which squares they are on.

This plays a looser game, in which a square can hold both colours and nothing is ever taken away. In each turn
they make all their moves at once, and then I make all mine. A move needs an unbroken run of squares that hold
the opponent's colour, up to one that holds the mover's. By induction on the plies, a square has here every
colour that it has had in a real line. So every real move and flip happens here too.
"""

from typing import NamedTuple

from ..intrinsics import Bits, leading_zeros
from ..jit import compiled, inlined
from ..rules.axes import Axis, on_every_axis
from ..rules.bitboard import ALL, NONE, ONE, RAY
from ..words import Words


class Scope(NamedTuple):
    """All that one side may do in the lines that matter."""

    squares: Bits  # the squares that it may play on
    flips: Bits  # the discs that it may flip


@on_every_axis(results=2)
def _ends_and_flips(axis: Axis, squares: Words, anchors: Words, discs: Words) -> tuple[Words, Words]:
    """Return the squares beyond the runs of `discs` from `anchors`, and the runs that end on `squares`."""
    (played_up, played_down), (held_up, held_down) = axis.runs(squares, discs), axis.runs(anchors, discs)
    return axis.beyond(held_up, held_down), (played_up & held_down) | (played_down & held_up)


@inlined
def _all_moves(scope: Scope, mover: Bits, other: Bits) -> tuple[Bits, Bits]:
    """Return the squares that the mover can play on, and all that those moves flip."""
    ends, flipped = _ends_and_flips((scope.squares, mover, other & scope.flips))
    return scope.squares & ends, flipped


@inlined
def after_all_their_moves(mine: Bits, theirs: Bits, empty: Bits) -> Bits:
    played, flipped = _all_moves(Scope(empty, ALL), theirs, mine)
    return theirs | played | flipped


@inlined
def my_loose_moves(mine: Bits, theirs: Bits, empty: Bits) -> Bits:
    return _all_moves(Scope(empty, ALL), mine, theirs)[0]


@inlined
def my_loose_flips(mine: Bits, theirs: Bits, square: int) -> Bits:
    """Return what my move on `square` flips in the loose game.

    On each ray, that is the run of their colour, as far as the last square of mine in it or just behind it.
    """
    flipped, all_but_the_top = NONE, ALL >> ONE
    for direction in range(4):
        gaps = RAY[square, direction] & ~theirs
        run = RAY[square, direction] & (gaps ^ (gaps - ONE))  # The run includes the first gap.
        flipped |= run & (all_but_the_top >> Bits(leading_zeros((mine & run) | ONE)))
    for direction in range(4, 8):
        gaps = RAY[square, direction] & ~theirs
        run = RAY[square, direction] & ~(all_but_the_top >> Bits(leading_zeros(gaps | ONE)))
        anchors = mine & run
        flipped |= run & (anchors ^ (NONE - anchors))  # This masks the bits above the lowest anchor.
    return flipped


@compiled
def narrowed(mine: Bits, theirs: Bits, turns: int, my_scope: Scope, their_scope: Scope) -> Scope:
    """Return the part of `my_scope` that I can play and flip in `turns` turns, when they move first."""
    played = flipped = NONE
    i_have_gained = True
    for _ in range(turns):
        their_squares, their_flips = _all_moves(their_scope, theirs, mine)
        they_have_gained = ((their_squares | their_flips) & ~theirs) != NONE
        if not (i_have_gained or they_have_gained):
            break
        theirs |= their_squares | their_flips
        played, flipped = _all_moves(my_scope, mine, theirs)
        i_have_gained = ((played | flipped) & ~mine) != NONE
        mine |= played | flipped
        has_done_all = played == my_scope.squares and flipped == my_scope.flips
        if has_done_all or not (i_have_gained or they_have_gained):
            break
    return Scope(played, flipped)
