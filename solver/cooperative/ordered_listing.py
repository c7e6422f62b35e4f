"""List the plans of a few squares by playing my moves one by one, in the loose game.

A move then flips only what it can at its turn, which is far less than its star. That pays while the orders
are few. A plan's cover is all that it flips, in any order that could beat the best.
"""

from ..intrinsics import Bits, at_least, count, highest, lowest, signed, sum_by_rows
from ..jit import compiled, inlined
from ..rules.bitboard import NONE, bit, scramble, without_lowest
from .loose_game import after_all_their_moves, my_loose_flips, my_loose_moves
from .state import MAX_PLANS, PROPOSAL_BITS, SearchState
from .trials import Scene, offer


@inlined
def _propose(work: SearchState, squares: Bits, cover: Bits) -> None:
    """Add a plan to the proposals, or widen its cover if it is there already.

    If another plan has taken its slot, a plan is proposed twice, which does no harm.
    """
    slot = scramble(squares, NONE) >> Bits(64 - PROPOSAL_BITS)
    index = signed(work.proposal_at[slot])
    if index < work.proposed and work.proposals[index, 0] == squares:
        work.proposals[index, 1] |= cover
    else:
        work.proposal_at[slot] = work.proposed
        work.proposals[work.proposed, 0], work.proposals[work.proposed, 1] = squares, cover
        work.proposed += 1


@compiled
def _play_on(
    work: SearchState,
    scene: Scene,
    mine: Bits,
    theirs: Bits,
    chosen: Bits,
    cover: Bits,
    turns: int,
    need: int,
) -> None:
    """Try each of my next moves, given that I must flip `need` more targets in `turns` more turns."""
    work.nodes += 1
    gain, free, targets = work.gain[turns], scene.empty & ~chosen, scene.targets & ~cover
    sum_by_rows(work.star_counts, targets, gain)
    later = highest(gain, free) * (turns - 1) if turns > 1 else 0
    branches = free & at_least(gain, max(need - later, 0))
    if not branches:
        return
    theirs = after_all_their_moves(mine, theirs, free)
    if turns > 1:
        branches = my_loose_moves(mine, theirs, branches)
    work.nodes += count(branches)
    while branches and work.proposed <= MAX_PLANS:
        square, branches = lowest(branches), without_lowest(branches)
        flipped = my_loose_flips(mine, theirs, square)
        still_needed = need - count(flipped & targets)
        if still_needed > later or not flipped:
            continue
        if turns == 1:
            _propose(work, chosen | bit(square), cover | flipped)
        else:
            mine_then, chosen_then = mine | flipped | bit(square), chosen | bit(square)
            _play_on(work, scene, mine_then, theirs, chosen_then, cover | flipped, turns - 1, still_needed)


@compiled
def list_in_order(work: SearchState, scene: Scene, need: int) -> bool:
    """List the plans with a square for every turn. List none and return False if they are too many."""
    work.proposed = 0
    _play_on(work, scene, ~(scene.targets | scene.empty), scene.targets, NONE, NONE, scene.turns, need)
    if work.proposed > MAX_PLANS:
        return False
    for index in range(work.proposed):
        offer(work, work.waves[0], scene, work.proposals[index, 0], work.proposals[index, 1], scene.turns)
    return True
