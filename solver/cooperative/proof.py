"""Depth-first branch and bound over one subtree. The stack is explicit, so the search can pause anywhere."""

from solver.cooperative.bounds import ceiling
from solver.cooperative.last_turns import LAST_PLIES, search_last_turns
from solver.cooperative.listing import TOO_MANY, list_plans
from solver.cooperative.plans import (
    file_by_next_move,
    inherit_plans,
    scene_of,
    sift_plans,
    squares_still_planned,
)
from solver.cooperative.state import (
    LAST_TURNS,
    MAX_PLAN_SIZE,
    PLANS,
    TABLE,
    SearchState,
    full_value,
    score,
    value_of,
)
from solver.cooperative.transpositions import prefetch_entry, probe, store
from solver.intrinsics import Bits, count
from solver.jit import compiled, inlined
from solver.questions.records import MAX_LINES
from solver.rules.bitboard import ALL, PASS, first_branch, is_my_turn, moves_at, play, without_lowest


@inlined
def is_under_way(work: SearchState) -> bool:
    """Whether the stack has a frame."""
    return work.plies <= work.top


@inlined
def abandon(work: SearchState) -> None:
    """Empty the stack."""
    work.plies = work.top + 1


@inlined
def _push(
    work: SearchState, mine: Bits, theirs: Bits, plies: int, squares: Bits, upper: int, planned: bool
) -> None:
    legal = moves_at(mine, theirs, plies)
    if not legal and work.passes and not moves_at(mine, theirs, plies - 1):  # the game is over
        for ply in range(plies):
            work.path[ply + 1] = PASS
        score(work, value_of(work, mine, theirs))
        return
    work.plies = plies
    work.mine[plies] = mine
    work.theirs[plies] = theirs
    work.untried[plies] = legal & (squares if is_my_turn(plies) or not planned else work.their_squares)
    work.must_pass[plies] = work.passes and not legal
    work.planned[plies] = planned
    work.my_squares[plies] = squares
    work.ceiling[plies] = upper
    work.lines_before[plies] = work.lines


@inlined
def _for_the_table(work: SearchState, mine: Bits, theirs: Bits, plies: int) -> bool:
    return bool((work.switches & TABLE) != 0 and min(plies, 65 - count(mine | theirs)) >= work.table_from)


@inlined
def _known(work: SearchState, mine: Bits, theirs: Bits, plies: int) -> bool:
    return _for_the_table(work, mine, theirs, plies) and probe(work, mine, theirs, plies)


@inlined
def _slack(work: SearchState, mine: Bits, theirs: Bits, plies: int) -> int:
    """How many discs they may end with, in a line that beats the best."""
    return int(full_value(work, count(mine | theirs) + plies) - work.best - 1)


@compiled
def _push_with_plans(
    work: SearchState, mine: Bits, theirs: Bits, plies: int, upper: int, start: int, end: int
) -> None:
    squares = file_by_next_move(work, mine, theirs, plies, _slack(work, mine, theirs, plies), start, end)
    work.own_plans[plies, 0], work.own_plans[plies, 1] = start, end
    if squares or work.filed[plies, PASS, 0] < work.filed[plies, PASS, 1]:
        _push(work, mine, theirs, plies, squares, upper, True)


@compiled
def _enter(work: SearchState, mine: Bits, theirs: Bits, plies: int, upper: int) -> None:
    """Deal at once with a position that inherits no plans, or push it on the stack."""
    if plies == 0:
        score(work, value_of(work, mine, theirs))
        return
    if not is_my_turn(plies):
        upper = min(upper, ceiling(work, mine, theirs, plies))
        if upper <= work.best or _known(work, mine, theirs, plies):
            return
        if (
            work.switches & LAST_TURNS
            and plies <= LAST_PLIES
            and search_last_turns(work, mine, theirs, plies)
        ):
            return
        if work.switches & PLANS and min(plies // 2, count(~(mine | theirs))) <= MAX_PLAN_SIZE:
            end = list_plans(work, scene_of(mine, theirs, plies // 2))
            if end != TOO_MANY:
                _push_with_plans(work, mine, theirs, plies, upper, 0, end)
                return
    _push(work, mine, theirs, plies, ALL, upper, False)


@inlined
def _enter_with_plans(work: SearchState, mine: Bits, theirs: Bits, plies: int, square: int) -> None:
    """I have just played `square`, under a position whose plans were filed two plies ago."""
    if plies == 0:
        score(work, value_of(work, mine, theirs))
        return
    if plies >= work.table_from:
        prefetch_entry(work, mine, theirs, plies)
    first, last = work.filed[plies + 2, square, 0], work.filed[plies + 2, square, 1]
    start = work.filed[plies + 2, PASS, 1]
    end = inherit_plans(work, theirs, _slack(work, mine, theirs, plies), first, last, start)
    if end == start or _known(work, mine, theirs, plies):
        return
    end = sift_plans(work, scene_of(mine, theirs, plies // 2), start, end)
    if end > start:
        _push_with_plans(work, mine, theirs, plies, work.ceiling[plies + 1], start, end)
    elif _for_the_table(work, mine, theirs, plies):
        store(work, mine, theirs, plies, 0)


@inlined
def _push_my_turn(work: SearchState, mine: Bits, theirs: Bits, plies: int) -> None:
    """They have just moved, from a position with plans."""
    start, end = work.own_plans[plies + 1, 0], work.own_plans[plies + 1, 1]
    squares = squares_still_planned(work, theirs, _slack(work, mine, theirs, plies), start, end)
    squares &= work.my_squares[plies + 1]
    if squares or work.passes:
        _push(work, mine, theirs, plies, squares, work.ceiling[plies + 1], True)


@inlined
def start_proof(work: SearchState, mine: Bits, theirs: Bits, plies: int, upper: int) -> None:
    """Begin on a subtree that `work.path` leads to, and whose lines are known not to exceed `upper`."""
    work.top = plies
    abandon(work)
    work.nodes += 1
    _enter(work, mine, theirs, plies, upper)


@compiled
def descend(work: SearchState) -> None:
    """Search until the stack is empty, the nodes are spent or enough lines are counted."""
    while is_under_way(work) and work.nodes < work.stop and work.lines <= MAX_LINES:
        plies = work.plies
        mine, theirs, untried = work.mine[plies], work.theirs[plies], work.untried[plies]
        if work.ceiling[plies] <= work.best or not (untried or work.must_pass[plies]):
            if not is_my_turn(plies) and _for_the_table(work, mine, theirs, plies):
                store(work, mine, theirs, plies, work.lines - work.lines_before[plies])
            work.plies += 1
            continue
        square = first_branch(untried)
        work.untried[plies], work.must_pass[plies] = without_lowest(untried), False
        work.path[plies] = square
        work.nodes += 1
        mine, theirs = play(mine, theirs, plies, square)
        if not work.planned[plies]:
            _enter(work, mine, theirs, plies - 1, work.ceiling[plies])
        elif is_my_turn(plies):
            _enter_with_plans(work, mine, theirs, plies - 1, square)
        else:
            _push_my_turn(work, mine, theirs, plies - 1)
