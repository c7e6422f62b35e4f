"""Plans: the sets of squares that all my remaining moves could be on, in a line that beats the best.

Every line follows exactly one plan, so a position with no plan is finished. Plans are listed once, high in
the tree, and handed down: a move can only strike some off, because what it leaves of a line is a line. They
belong to the nodes of a wave, each as its squares and its cover. The cover holds all that those moves flip in
such a line, and starts as the union of their stars. The slack is how many discs they may keep in such a line.
"""

from typing import Any

from ..intrinsics import Bits, count, lowest
from ..jit import compiled, inlined
from ..rules.bitboard import ALL, NONE, PASS, STAR, bit, without_lowest
from .bounds import nearby, reach
from .state import REACH, Node, SearchState, Wave

_MOST_PLANS_TO_RECHECK = 32


@inlined
def write_plan(plans: Any, index: int, squares: Bits, cover: Bits) -> None:
    plans[Bits(index), 0], plans[Bits(index), 1] = squares, cover


@inlined
def read_plan(plans: Any, index: int) -> tuple[Bits, Bits]:
    return plans[Bits(index), 0], plans[Bits(index), 1]


@inlined
def _survives(squares: Bits, cover: Bits, theirs: Bits, slack: int) -> bool:
    """Say whether the plan's squares are still empty, and its cover is still enough."""
    return bool((count(theirs & ~cover) <= slack) & ((squares & theirs) == NONE))


@inlined
def squares_still_planned(wave: Wave, node: Node, theirs: Bits, slack: int) -> Bits:
    """Return the squares where my next move may be, now that they have made theirs."""
    if node.end_of_plans - node.first_plan > _MOST_PLANS_TO_RECHECK:
        return ALL
    planned = NONE
    for index in range(node.first_plan, node.end_of_plans):
        squares, cover = read_plan(wave.plans, index)
        planned |= squares if _survives(squares, cover, theirs, slack) else NONE
    return planned


@inlined
def inherit_plans(wave: Wave, move: int, theirs: Bits, slack: int, heir: Wave) -> int:
    """Copy the plans that survive my move to the end of the next wave's list, and return where they end."""
    end = heir.listed
    for index in range(wave.filed[move, 0], wave.filed[move, 1]):
        squares, cover = read_plan(wave.filed_plans, index)
        # To save a branch, every plan is written, and the end moves past it only if it survives.
        write_plan(heir.plans, end, squares, cover)
        end += _survives(squares, cover, theirs, slack)
    return end


@inlined
def _covered_twice(squares: Bits) -> Bits:
    once = twice = NONE
    while squares:
        star, squares = STAR[lowest(squares)], without_lowest(squares)
        twice |= once & star
        once |= star
    return twice


@compiled
def file_by_next_move(work: SearchState, wave: Wave, node: Node, slack: int) -> Bits:
    """List what is left of the plans after each move I could make next, and return the moves that have any.

    This is done once for all their replies.
    """
    candidates, useful, top, filed = NONE, NONE, 0, wave.filed
    for index in range(node.first_plan, node.end_of_plans):
        candidates |= read_plan(wave.plans, index)[0]
    left = candidates = candidates & nearby(node.mine | node.theirs)
    while left:
        square, left = lowest(left), without_lowest(left)
        taken = reach(node.mine, square) if work.switches & REACH else STAR[square]
        work.out_of_reach[square] = node.theirs & ~taken
        filed[square, 0] = filed[square, 1] = top
        top += node.end_of_plans - node.first_plan
        candidates ^= NONE if taken else bit(square)
    filed[PASS, 0] = filed[PASS, 1] = top
    for index in range(node.first_plan, node.end_of_plans):
        squares, cover = read_plan(wave.plans, index)
        twice, left = cover & _covered_twice(squares), squares & candidates
        while left:
            square, left = lowest(left), without_lowest(left)
            later_cover = (cover & ~STAR[square]) | twice
            write_plan(wave.filed_plans, filed[square, 1], squares ^ bit(square), later_cover)
            wins = count(work.out_of_reach[square] & ~later_cover) <= slack
            filed[square, 1] += wins  # Without a branch, this keeps the plan only if it can win.
            useful |= Bits(wins) << Bits(square)
        # A plan with a turn to spare survives my pass.
        if work.passes and count(squares) < wave.plies // 2:
            write_plan(wave.filed_plans, filed[PASS, 1], squares, cover)
            filed[PASS, 1] += 1
    return useful
