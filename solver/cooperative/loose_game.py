"""What my moves could still flip, once it is known which squares they are on.

This plays a looser game, in which a square can hold both colours and nothing is ever taken away. In each turn
they make all their moves at once, and then I make all mine. A move needs an unbroken run of squares that hold
the opponent's colour, up to one that holds the mover's. By induction on the plies, a square has here every
colour that it has had in a real line. So every real move and flip happens here too.
"""

from typing import NamedTuple

from solver.intrinsics import Bits
from solver.jit import compiled, inlined
from solver.rules.bitboard import NONE, NOT_A, NOT_H, ONE, runs


class Scope(NamedTuple):
    """All that one side may do in the lines that matter."""

    squares: Bits  # to play on
    flips: Bits


@inlined
def _along(squares: Bits, anchors: Bits, discs: Bits, step: Bits) -> tuple[Bits, Bits]:
    (played_up, played_down), (held_up, held_down) = runs(squares, discs, step), runs(anchors, discs, step)
    return (held_up << step) | (held_down >> step), (played_up & held_down) | (played_down & held_up)


@inlined
def _all_moves(scope: Scope, mover: Bits, other: Bits) -> tuple[Bits, Bits]:
    """The squares that the mover can play on, and all that those moves flip."""
    discs = other & scope.flips
    sideways = discs & NOT_A & NOT_H
    ends_1, flips_1 = _along(scope.squares, mover, sideways, ONE)
    ends_2, flips_2 = _along(scope.squares, mover, discs, Bits(8))
    ends_3, flips_3 = _along(scope.squares, mover, sideways, Bits(7))
    ends_4, flips_4 = _along(scope.squares, mover, sideways, Bits(9))
    return scope.squares & (ends_1 | ends_2 | ends_3 | ends_4), flips_1 | flips_2 | flips_3 | flips_4


@compiled
def narrowed(mine: Bits, theirs: Bits, turns: int, my_scope: Scope, their_scope: Scope) -> Scope:
    """What I can do of `my_scope` in so many turns. They move first."""
    played = flipped = NONE
    for _ in range(turns):
        mine_before, theirs_before = mine, theirs
        played, flipped = _all_moves(their_scope, theirs, mine)
        theirs |= played | flipped
        played, flipped = _all_moves(my_scope, mine, theirs)
        mine |= played | flipped
        stands_still = mine == mine_before and theirs == theirs_before
        if stands_still or (played == my_scope.squares and flipped == my_scope.flips):
            break
    return Scope(played, flipped)
