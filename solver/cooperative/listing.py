"""List a position's plans, without going through all the sets of empty squares."""

import numpy as np
from numpy.typing import NDArray

from ..intrinsics import Bits, at_least, count, highest, lowest, sum_by_rows
from ..jit import compiled
from ..rules.bitboard import NONE, STAR, bit, without_lowest
from .edges import EDGES, ending, look_up, summed, with_my_moves
from .ordered_listing import list_in_order
from .state import EDGE_TABLES, MAX_PLANS, ORDER, SearchState, full_value
from .trials import Scene, finish_trials, offer

_MOST_TURNS_IN_ORDER = 3
_NODES_PER_LISTING = 64 * MAX_PLANS


def star_counts() -> NDArray[np.uint8]:
    rows = np.arange(256, dtype=np.uint64) << np.arange(0, 64, 8, dtype=np.uint64)[:, None]
    return np.asarray(np.bitwise_count(rows[:, :, None] & STAR))


@compiled
def _rim_squares_needed(work: SearchState, scene: Scene, chosen: Bits, free: Bits, size: int) -> Bits:
    """Return the squares of `free` on which at least one more of my moves must be.

    If some edges lose too much as `chosen` leaves them, one more move must be on one of those edges.
    """
    discs = full_value(work, scene.discs_without_mine + size)
    table, states = work.plan_loss[ending(work, discs)], with_my_moves(scene.edges, chosen)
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


@compiled
def _extend(
    work: SearchState, scene: Scene, chosen: Bits, cover: Bits, free: Bits, missing: int, need: int, size: int
) -> None:
    """List the plans made of `chosen` and `missing` more of `free`, whose stars cover `need` more targets."""
    work.nodes += 1
    gain = work.gain[missing]
    sum_by_rows(work.star_counts, scene.targets & ~cover, gain)
    # At least one of the missing squares must cover an even share of what is needed.
    branches = free & at_least(gain, (max(need, 0) + missing - 1) // missing)
    if not branches:
        return
    if missing == 1:
        work.nodes += count(branches)
        while branches:
            square, branches = lowest(branches), without_lowest(branches)
            offer(work, work.waves[0], scene, chosen | bit(square), cover | STAR[square], size)
        return
    free &= at_least(gain, max(need - highest(gain, branches) * (missing - 1), 0))
    # Every plan has a square in each of the two sets, so it is enough to go through the smaller.
    on_rim = _rim_squares_needed(work, scene, chosen, free, size)
    if count(on_rim) < count(branches):
        branches = on_rim
    while branches and work.waves[0].listed <= MAX_PLANS and work.nodes <= work.listing_stop:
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
def list_plans(work: SearchState, scene: Scene) -> bool:
    """List the plans of the first wave's only node. Return False if they are too many or take too long."""
    wave = work.waves[0]
    wave.listed, work.waiting, work.listing_stop = 0, 0, work.nodes + _NODES_PER_LISTING
    for size in range(0 if work.passes else scene.turns, min(scene.turns, count(scene.empty)) + 1):
        slack = full_value(work, scene.discs_without_mine + size) - work.best - 1
        if size == 0:
            offer(work, wave, scene, NONE, NONE, size)
        elif slack >= 0:
            need = count(scene.targets) - slack
            has_few_orders = work.switches & ORDER and size == scene.turns <= _MOST_TURNS_IN_ORDER
            if not (has_few_orders and list_in_order(work, scene, need)):
                _extend(work, scene, NONE, NONE, scene.empty, size, need, size)
        if wave.listed > MAX_PLANS or work.nodes > work.listing_stop:
            return False
    finish_trials(work, wave)
    return True
