"""Plans: the sets of squares that all my remaining moves could be on, in a line that beats the best.

Every line follows exactly one plan, so a position with no plan is finished. Plans are listed once, high in
the tree, and handed down: a move can only strike some off, because what it leaves of a line is a line. They
live on a stack, `work.plans`, each as its squares, the union of their stars, and the value that is left
after the losses on the rim.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from solver.bitboard import NONE, PASS, RIM, STAR, bit, half_up, without_lowest
from solver.bounds import nearby, reach
from solver.edges import EDGES, edge_states, ending, look_up, summed, with_my_moves
from solver.intrinsics import Bits, at_least, count, lowest, signed, sum_by_rows
from solver.jit import compiled, inlined
from solver.workspace import EDGE_TABLES, MAX_PLANS, REACH, Workspace

TOO_MANY = -1
_NODES_PER_LISTING = 8 * MAX_PLANS


class Scene(NamedTuple):
    """The position that plans are judged in. They are to move, and each side has `turns` turns."""

    targets: Bits  # their discs
    empty: Bits
    edges: Bits
    discs_without_mine: int  # on the board at the end, if I placed no more
    turns: int


def star_counts() -> NDArray[np.uint8]:
    rows = np.arange(256, dtype=np.uint64) << np.arange(0, 64, 8, dtype=np.uint64)[:, None]
    return np.asarray(np.bitwise_count(rows[:, :, None] & STAR))


@inlined
def _write(work: Workspace, index: int, squares: Bits, cover: Bits, limit: int) -> None:
    work.plans[Bits(index), 0], work.plans[Bits(index), 1], work.plans[Bits(index), 2] = squares, cover, limit


@inlined
def _read(work: Workspace, index: int) -> tuple[Bits, Bits, int]:
    return work.plans[Bits(index), 0], work.plans[Bits(index), 1], signed(work.plans[Bits(index), 2])


@inlined
def scene_of(mine: Bits, theirs: Bits, turns: int) -> Scene:
    return Scene(theirs, ~(mine | theirs), edge_states(mine, theirs), count(mine | theirs) + turns, turns)


@compiled
def _rim_squares_needed(work: Workspace, scene: Scene, chosen: Bits, free: Bits, size: int) -> Bits:
    """If some edges lose too much as `chosen` leaves them, one more move must be on one of those edges."""
    discs = min(scene.discs_without_mine + size, 64)
    table, states = work.plan_loss[ending(work, 64 - discs)], with_my_moves(scene.edges, chosen)
    affordable = 2 * (discs - work.best - 1)
    if not work.switches & EDGE_TABLES or summed(table, states) <= affordable:
        return free
    squares, unused = NONE, 0b1111
    while affordable >= 0:
        narrowest, fewest = 0, 64
        for edge in range(4):
            choices = count(free & EDGES[edge] & ~squares)
            if (unused >> edge) & 1 and look_up(table, states, edge) and choices < fewest:
                narrowest, fewest = edge, choices
        unused ^= 1 << narrowest
        affordable -= look_up(table, states, narrowest)
        squares |= free & EDGES[narrowest]
    return squares


@inlined
def _offer(work: Workspace, scene: Scene, squares: Bits, cover: Bits, size: int) -> None:
    """List this plan of `size` squares, unless no line that follows it can beat the best."""
    discs = min(scene.discs_without_mine + size, 64)
    # Off the rim, they keep what no star covers: their discs, and the squares that they have to fill.
    uncovered = ~(cover | RIM)
    inside = count(scene.targets & uncovered) + max(
        count(scene.empty & uncovered & ~squares) - (64 - discs), 0
    )
    if work.switches & EDGE_TABLES:
        on_rim = half_up(
            summed(work.plan_loss[ending(work, 64 - discs)], with_my_moves(scene.edges, squares))
        )
    else:
        on_rim = count(scene.targets & RIM & ~cover)
    _write(work, work.listed, squares, cover, discs - on_rim)
    work.listed += discs - on_rim - inside > work.best


@compiled
def _extend(
    work: Workspace, scene: Scene, chosen: Bits, cover: Bits, free: Bits, missing: int, need: int, size: int
) -> None:
    """List the plans made of `chosen` and `missing` more of `free`, whose stars cover `need` more targets."""
    work.nodes += 1
    gain = work.gain[missing]
    sum_by_rows(work.star_counts, scene.targets & ~cover, gain)
    branches = free & at_least(gain, (max(need, 0) + missing - 1) // missing)  # one covers an even share
    if not branches:
        return
    if missing == 1:
        work.nodes += count(branches)
        while branches:
            square, branches = lowest(branches), without_lowest(branches)
            _offer(work, scene, chosen | bit(square), cover | STAR[square], size)
        return
    most, left = 0, branches
    while left:
        most, left = max(most, gain[lowest(left)]), without_lowest(left)
    free &= at_least(gain, max(need - most * (missing - 1), 0))
    # Every plan has a square in each of the two sets, so it is enough to go through the smaller.
    on_rim = _rim_squares_needed(work, scene, chosen, free, size)
    if count(on_rim) < count(branches):
        branches = on_rim
    while branches and work.listed <= MAX_PLANS and work.nodes <= work.listing_stop:
        square, branches = lowest(branches), without_lowest(branches)
        free &= ~bit(square)
        _extend(
            work,
            scene,
            chosen | bit(square),
            cover | STAR[square],
            free,
            missing - 1,
            need - gain[square],
            size,
        )


@compiled
def list_plans(work: Workspace, scene: Scene) -> int:
    """List the plans at the foot of the stack. Returns how many, or TOO_MANY."""
    work.listed, work.listing_stop = 0, work.nodes + _NODES_PER_LISTING
    for size in range(0 if work.passes else scene.turns, min(scene.turns, count(scene.empty)) + 1):
        slack = min(scene.discs_without_mine + size, 64) - work.best - 1
        if size == 0:
            _offer(work, scene, NONE, NONE, size)
        elif slack >= 0:
            _extend(work, scene, NONE, NONE, scene.empty, size, count(scene.targets) - slack, size)
        if work.listed > MAX_PLANS or work.nodes > work.listing_stop:
            return TOO_MANY
    return int(work.listed)


@inlined
def _can_win(work: Workspace, kept: Bits, limit: int, slack: int) -> bool:
    """Can a plan beat the best, if they keep the discs `kept`?"""
    return bool((limit - count(kept & ~RIM) > work.best) & (count(kept) <= slack))


@inlined
def inherit_plans(work: Workspace, theirs: Bits, slack: int, first: int, last: int, start: int) -> int:
    """Copy to `start` the plans whose squares are still empty and whose stars still cover enough."""
    end = start
    for index in range(first, last):
        squares, cover, limit = _read(work, index)
        _write(work, end, squares, cover, limit)
        end += _can_win(work, theirs & ~cover, limit, slack) & ((squares & theirs) == NONE)
    return end


@inlined
def sift_plans(work: Workspace, scene: Scene, start: int, end: int) -> int:
    """Keep the plans that can beat the best in this scene. Returns their new end."""
    work.nodes += end - start
    work.listed = start
    for index in range(start, end):
        squares, cover, _ = _read(work, index)
        _offer(work, scene, squares, cover, count(squares) if work.passes else scene.turns)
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
    work: Workspace, mine: Bits, theirs: Bits, plies: int, slack: int, start: int, end: int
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
        twice, left = _covered_twice(squares), squares & candidates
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
