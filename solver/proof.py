"""Depth-first branch and bound over one subtree. The stack is explicit, so the search can pause anywhere."""

from solver.bitboard import ALL, PASS, bit, moves_at, play, without_lowest
from solver.bounds import ceiling, coverable, nearby, needed, reach, stable
from solver.intrinsics import Bits, count, lowest
from solver.jit import compiled, inlined
from solver.last_plies import last_four_plies, last_two_plies, pair_last_moves
from solver.questions import MAX_LINES
from solver.table import recall, remember
from solver.workspace import COVER, LAST_PLIES, STABLE, TABLE, Workspace, score


@inlined
def _push(work: Workspace, mine: Bits, theirs: Bits, plies: int, squares: Bits, upper: int) -> None:
    legal = moves_at(mine, theirs, plies)
    if not legal and work.passes and not moves_at(mine, theirs, plies - 1):  # the game is over
        for ply in range(plies):
            work.path[ply + 1] = PASS
        score(work, count(mine))
        return
    work.plies = plies
    work.mine[plies] = mine
    work.theirs[plies] = theirs
    work.untried[plies] = legal & squares if plies & 1 else legal
    work.must_pass[plies] = work.passes and not legal
    work.my_squares[plies] = squares
    work.ceiling[plies] = upper
    work.lines_before[plies] = work.lines


@compiled
def enter(work: Workspace, mine: Bits, theirs: Bits, plies: int, squares: Bits, upper: int) -> None:
    """Deal with a position at once, or push it on the stack. My next move, if it is due, is on `squares`."""
    work.nodes += 1
    if plies == 0:
        score(work, count(mine))
        return
    if plies & 1:
        _push(work, mine, theirs, plies, squares, upper)
        return
    turns, empty = plies // 2, ~(mine | theirs)
    need = needed(work, mine, theirs, plies)
    if need > count(theirs):
        return
    # If I pass, I have one move less and the line has one disc less.
    my_pass_matters = work.passes and (
        turns > 3 or coverable(work, theirs, empty, turns - 1, needed(work, mine, theirs, plies - 1))
    )
    if turns <= 2 and work.switches & LAST_PLIES and not my_pass_matters:
        if turns == 1:
            last_two_plies(work, mine, theirs, ALL)
            return
        firsts = pair_last_moves(work, mine, theirs)
        if firsts and not (work.switches & TABLE and recall(work, mine, theirs, plies)):
            lines_before = work.lines
            last_four_plies(work, mine, theirs, firsts)
            remember(work, mine, theirs, plies, work.lines - lines_before)
        return
    upper = min(upper, ceiling(work, mine, theirs, plies))
    if upper <= work.best or (work.switches & TABLE and recall(work, mine, theirs, plies)):
        return
    squares = ALL
    if turns <= 3 and work.switches & COVER:
        targets = theirs & ~stable(theirs, empty) if work.switches & STABLE else theirs
        if not coverable(work, targets, empty, turns, need):
            return
        left = squares = nearby(~empty)
        while left:
            square, left = lowest(left), without_lowest(left)
            taken = reach(mine, square)
            if not taken or not coverable(
                work, targets & ~taken, empty ^ bit(square), turns - 1, need - count(targets & taken)
            ):
                squares ^= bit(square)
        if not squares and not my_pass_matters:
            return
    _push(work, mine, theirs, plies, squares, upper)


@compiled
def descend(work: Workspace) -> None:
    """Search until the stack is empty, the nodes are spent or enough lines are counted."""
    while work.plies <= work.top and work.nodes < work.stop and work.lines <= MAX_LINES:
        plies = work.plies
        mine, theirs, untried = work.mine[plies], work.theirs[plies], work.untried[plies]
        if work.ceiling[plies] > work.best and (untried or work.must_pass[plies]):
            square = lowest(untried) if untried else PASS
            work.untried[plies] = without_lowest(untried)
            work.must_pass[plies] = False
            work.path[plies] = square
            mine, theirs = play(mine, theirs, plies, square)
            enter(work, mine, theirs, plies - 1, work.my_squares[plies], work.ceiling[plies])
        else:
            if not plies & 1:
                remember(work, mine, theirs, plies, work.lines - work.lines_before[plies])
            work.plies += 1
