"""Plans: the sets of squares that all my remaining moves could be on, in a line that beats the best.

Every line follows exactly one plan, so a position with no plan is finished. Plans are listed once, high in
the tree, and handed down: a move can only strike some off, because what it leaves of a line is a line. They
live on a stack, `work.plans`, each as its squares, its cover and its limit. The cover holds all that those
moves flip in such a line, and starts as the union of their stars. The limit is the value that is left after
the losses on the rim.
"""

from typing import NamedTuple

from solver.cooperative.bounds import nearby, reach
from solver.cooperative.edges import edge_states, ending, summed, with_my_moves
from solver.cooperative.loose_game import Scope, narrowed
from solver.cooperative.state import EDGE_TABLES, LOOSE_GAME, REACH, SearchState, full_value, spare_squares
from solver.intrinsics import Bits, count, lowest, signed
from solver.jit import inlined
from solver.rules.bitboard import ALL, NONE, PASS, RIM, STAR, bit, half_up, without_lowest

_TURNS_WORTH_A_LOOSE_GAME = 3
_NODES_PER_LOOSE_GAME = 4
_MOST_PLANS_TO_RECHECK = 32


class Scene(NamedTuple):
    """The position that plans are judged in. They are to move, and each side has `turns` turns."""

    targets: Bits  # their discs
    empty: Bits
    edges: Bits
    discs_without_mine: int  # on the board at the end, if I placed no more
    turns: int


@inlined
def _write(work: SearchState, index: int, squares: Bits, cover: Bits, limit: int) -> None:
    work.plans[Bits(index), 0], work.plans[Bits(index), 1], work.plans[Bits(index), 2] = squares, cover, limit


@inlined
def _read(work: SearchState, index: int) -> tuple[Bits, Bits, int]:
    return work.plans[Bits(index), 0], work.plans[Bits(index), 1], signed(work.plans[Bits(index), 2])


@inlined
def scene_of(mine: Bits, theirs: Bits, turns: int) -> Scene:
    return Scene(theirs, ~(mine | theirs), edge_states(mine, theirs), count(mine | theirs) + turns, turns)


@inlined
def _kept_inside(work: SearchState, scene: Scene, plan: Scope, discs: int) -> tuple[int, int]:
    """Off the rim, they keep what I cannot flip: their discs, and the squares that they have to fill."""
    out_of_reach = ~(plan.flips | RIM)
    squares = count(scene.empty & out_of_reach & ~plan.squares)
    return count(scene.targets & out_of_reach), max(squares - spare_squares(work, discs), 0)


@inlined
def _their_scope(work: SearchState, scene: Scene, plan: Scope, discs: int, limit: int) -> Scope:
    """If the plan has no disc to spare, they must take none that I cannot take back."""
    squares, (kept, filled) = scene.empty & ~plan.squares, _kept_inside(work, scene, plan, discs)
    if discs - count(scene.targets & ~plan.flips) == work.best + 1:
        return Scope(squares & plan.flips, plan.flips)
    if limit - kept - filled == work.best + 1:  # the edge tables have already allowed for the rim
        return Scope(squares if filled else squares & (plan.flips | RIM), plan.flips | RIM)
    return Scope(squares, ALL)


@inlined
def _beats_the_best(work: SearchState, scene: Scene, plan: Scope, discs: int, limit: int) -> bool:
    kept, filled = _kept_inside(work, scene, plan, discs)
    return limit - kept - filled > work.best


@inlined
def offer(work: SearchState, scene: Scene, squares: Bits, cover: Bits, size: int) -> None:
    """List this plan of `size` squares, unless no line that follows it can beat the best."""
    plan, discs = Scope(squares, cover), full_value(work, scene.discs_without_mine + size)
    if work.switches & EDGE_TABLES:
        table = work.plan_loss[ending(work, discs)]
        limit = discs - half_up(summed(table, with_my_moves(scene.edges, squares)))
    else:
        limit = discs - count(scene.targets & RIM & ~cover)
    wins = _beats_the_best(work, scene, plan, discs, limit)
    if work.switches & LOOSE_GAME and scene.turns >= _TURNS_WORTH_A_LOOSE_GAME and wins:
        work.nodes += _NODES_PER_LOOSE_GAME
        mine, their_scope = ~(scene.targets | scene.empty), _their_scope(work, scene, plan, discs, limit)
        plan = narrowed(mine, scene.targets, scene.turns, plan, their_scope)
        wins = plan.squares == squares and _beats_the_best(work, scene, plan, discs, limit)
    if wins:
        _write(work, work.listed, squares, plan.flips, limit)
        work.listed += 1
        work.their_squares |= _their_scope(work, scene, plan, discs, limit).squares


@inlined
def _can_win(work: SearchState, kept: Bits, limit: int, slack: int) -> bool:
    """Can a plan beat the best, if they keep the discs `kept`?"""
    return bool((limit - count(kept & ~RIM) > work.best) & (count(kept) <= slack))


@inlined
def _survives(work: SearchState, index: int, theirs: Bits, slack: int) -> bool:
    """Whether the plan's squares are still empty, and its cover still enough."""
    squares, cover, limit = _read(work, index)
    return bool(_can_win(work, theirs & ~cover, limit, slack) & ((squares & theirs) == NONE))


@inlined
def squares_still_planned(work: SearchState, theirs: Bits, slack: int, start: int, end: int) -> Bits:
    """Where my next move may be, now that they have made theirs."""
    if end - start > _MOST_PLANS_TO_RECHECK:
        return ALL
    planned = NONE
    for index in range(start, end):
        planned |= _read(work, index)[0] if _survives(work, index, theirs, slack) else NONE
    return planned


@inlined
def inherit_plans(work: SearchState, theirs: Bits, slack: int, first: int, last: int, start: int) -> int:
    """Copy the plans that survive to `start`. Returns their end."""
    end = start
    for index in range(first, last):
        squares, cover, limit = _read(work, index)
        _write(work, end, squares, cover, limit)
        end += _survives(work, index, theirs, slack)
    return end


@inlined
def sift_plans(work: SearchState, scene: Scene, start: int, end: int) -> int:
    """Keep the plans that can beat the best in this scene. Returns their new end."""
    work.nodes += end - start
    work.listed, work.their_squares = start, NONE
    for index in range(start, end):
        squares, cover, _ = _read(work, index)
        offer(work, scene, squares, cover, count(squares) if work.passes else scene.turns)
    return int(work.listed)


@inlined
def _covered_twice(squares: Bits) -> Bits:
    once = twice = NONE
    while squares:
        star, squares = STAR[lowest(squares)], without_lowest(squares)
        twice |= once & star
        once |= star
    return twice


@inlined
def file_by_next_move(
    work: SearchState, mine: Bits, theirs: Bits, plies: int, slack: int, start: int, end: int
) -> Bits:
    """For each move that I could make next, list what is left of its plans. Returns the moves that have any.

    This is done once for all their replies. The lists go after `end`, and `work.filed` says where.
    """
    candidates, useful, top, filed = NONE, NONE, end, work.filed[plies]
    for index in range(start, end):
        candidates |= _read(work, index)[0]
    left = candidates = candidates & nearby(mine | theirs)
    while left:
        square, left = lowest(left), without_lowest(left)
        taken = reach(mine, square) if work.switches & REACH else STAR[square]
        work.out_of_reach[square] = theirs & ~taken
        filed[square, 0] = filed[square, 1] = top
        top += end - start
        candidates ^= NONE if taken else bit(square)
    filed[PASS, 0] = filed[PASS, 1] = top
    for index in range(start, end):
        squares, cover, limit = _read(work, index)
        twice, left = cover & _covered_twice(squares), squares & candidates
        while left:
            square, left = lowest(left), without_lowest(left)
            later_cover = (cover & ~STAR[square]) | twice
            _write(work, filed[square, 1], squares ^ bit(square), later_cover, limit)
            wins = _can_win(work, work.out_of_reach[square] & ~later_cover, limit, slack)
            filed[square, 1] += wins
            useful |= bit(square) if wins else NONE
        if work.passes and count(squares) < plies // 2:  # it has a turn to spare, so it survives my pass
            _write(work, filed[PASS, 1], squares, cover, limit)
            filed[PASS, 1] += 1
    return useful
