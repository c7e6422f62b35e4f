"""Depth-first branch and bound over one subtree. The stack is explicit, so the search can pause anywhere.

It goes down one move at a time until a position's plans can be listed. From there, waves.py goes on.
"""

from ..intrinsics import Bits, count
from ..jit import compiled, inlined
from ..questions.records import MAX_LINES
from ..rules.bitboard import PASS, first_branch, is_my_turn, moves_at, play, without_lowest
from .bounds import ceiling
from .last_turns import LAST_PLIES, search_last_turns
from .state import LAST_TURNS, MAX_PLAN_SIZE, NO_WAVE, PLANS, SearchState, score, value_of
from .transpositions import is_for_the_table, probe, store
from .waves import start_waves, step_waves


@inlined
def is_under_way(work: SearchState) -> bool:
    """Say whether there is a wave, or a frame on the stack."""
    return work.wave != NO_WAVE or work.plies <= work.top


@inlined
def abandon(work: SearchState) -> None:
    work.plies, work.wave = work.top + 1, NO_WAVE


@inlined
def _push(work: SearchState, mine: Bits, theirs: Bits, plies: int, upper: int) -> None:
    legal = moves_at(mine, theirs, plies)
    if not legal and work.passes and not moves_at(mine, theirs, plies - 1):  # The game is over.
        for ply in range(plies):
            work.path[ply + 1] = PASS
        score(work, value_of(work, mine, theirs))
        return
    work.plies = plies
    work.mine[plies] = mine
    work.theirs[plies] = theirs
    work.untried[plies] = legal
    work.must_pass[plies] = work.passes and not legal
    work.ceiling[plies] = upper
    work.lines_before[plies] = work.lines


@compiled
def _enter(work: SearchState, mine: Bits, theirs: Bits, plies: int, upper: int) -> None:
    """Deal with a position at once, start waves from it, or push it on the stack."""
    if plies == 0:
        score(work, value_of(work, mine, theirs))
        return
    if not is_my_turn(plies):
        upper = min(upper, ceiling(work, mine, theirs, plies))
        if upper <= work.best:
            return
        if is_for_the_table(work, mine, theirs, plies) and probe(work, mine, theirs, plies):
            return
        if (
            work.switches & LAST_TURNS
            and plies <= LAST_PLIES
            and search_last_turns(work, mine, theirs, plies)
        ):
            return
        may_have_plans = work.switches & PLANS and min(plies // 2, count(~(mine | theirs))) <= MAX_PLAN_SIZE
        if may_have_plans and start_waves(work, mine, theirs, plies, upper):
            return
    _push(work, mine, theirs, plies, upper)


@inlined
def start_proof(work: SearchState, mine: Bits, theirs: Bits, plies: int, upper: int) -> None:
    """Begin on a subtree that `work.path` leads to, and whose lines are known not to exceed `upper`."""
    work.top = plies
    abandon(work)
    work.nodes += 1
    _enter(work, mine, theirs, plies, upper)


@compiled
def descend(work: SearchState) -> None:
    """Search until the subtree is done, the nodes are spent or enough lines are counted."""
    while is_under_way(work) and work.nodes < work.stop and work.lines <= MAX_LINES:
        if work.wave != NO_WAVE:
            step_waves(work)
            continue
        plies = work.plies
        mine, theirs, untried = work.mine[plies], work.theirs[plies], work.untried[plies]
        if work.ceiling[plies] <= work.best or not (untried or work.must_pass[plies]):
            if not is_my_turn(plies) and is_for_the_table(work, mine, theirs, plies):
                store(work, mine, theirs, plies, work.lines - work.lines_before[plies])
            work.plies += 1
            continue
        square = first_branch(untried)
        work.untried[plies], work.must_pass[plies] = without_lowest(untried), False
        work.path[plies] = square
        work.nodes += 1
        mine, theirs = play(mine, theirs, plies, square)
        _enter(work, mine, theirs, plies - 1, work.ceiling[plies])
