"""What my moves could still flip, once it is known which squares they are on.

This plays a looser game, in which a square can hold both colours and nothing is ever taken away. In each turn
they make all their moves at once, and then I make all mine. A move needs an unbroken run of squares that hold
the opponent's colour, up to one that holds the mover's. By induction on the plies, a square has here every
colour that it has had in a real line. So every real move and flip happens here too.
"""

from typing import NamedTuple

from ..intrinsics import Bits, leading_zeros
from ..jit import compiled, inlined
from ..rules.bitboard import ALL, NONE, NOT_A, NOT_H, ONE, RAY, runs


class Scope(NamedTuple):
    """All that one side may do in the lines that matter."""

    squares: Bits  # the squares that it may play on
    flips: Bits  # the discs that it may flip


@inlined
def _along(squares: Bits, anchors: Bits, discs: Bits, step: Bits) -> tuple[Bits, Bits]:
    (played_up, played_down), (held_up, held_down) = runs(squares, discs, step), runs(anchors, discs, step)
    return (held_up << step) | (held_down >> step), (played_up & held_down) | (played_down & held_up)


@inlined
def _all_moves(scope: Scope, mover: Bits, other: Bits) -> tuple[Bits, Bits]:
    """Return the squares that the mover can play on, and all that those moves flip."""
    discs = other & scope.flips
    sideways = discs & NOT_A & NOT_H
    ends_1, flips_1 = _along(scope.squares, mover, sideways, ONE)
    ends_2, flips_2 = _along(scope.squares, mover, discs, Bits(8))
    ends_3, flips_3 = _along(scope.squares, mover, sideways, Bits(7))
    ends_4, flips_4 = _along(scope.squares, mover, sideways, Bits(9))
    return scope.squares & (ends_1 | ends_2 | ends_3 | ends_4), flips_1 | flips_2 | flips_3 | flips_4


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
