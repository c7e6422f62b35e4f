"""How good a position looks. It only decides what is tried first, so it need not be right.

It is a weighted sum of features. benchmarks/fit.py finds the weights.
"""

from typing import Any

from ..intrinsics import Bits, count, weighted_sum
from ..jit import inlined
from ..rules.axes import Axis, on_every_axis
from ..rules.bitboard import CORNERS, RIM, half_up, is_my_turn, moves, neighbours
from ..rules.stability import closed_lines, stable_within
from ..words import Words
from .edges import edge_states, ending, summed
from .state import EVALUATIONS, SearchState, full_value
from .weights import STAGES, WEIGHTS

NOISE = 3  # the most that the beam may add to an evaluation
WEIGHT_BITS = 4  # A weight is this many bits finer than an evaluation.
_PLIES_PER_STAGE = 5
_FEW_SPARE_SQUARES = 3
_BY_CORNERS = Bits(0x0042000000004200)
_CENTRE = Bits(0x00003C3C3C3C0000)


@inlined
def stage_of(mine: Bits, theirs: Bits, plies: int) -> int:
    """Return which weights apply, by who is to move, the plies left, and whether they fill the board."""
    empties = count(~(mine | theirs))
    length = min(min(plies, empties) // _PLIES_PER_STAGE, STAGES // 4 - 1)
    return 4 * length + 2 * (empties - plies > _FEW_SPARE_SQUARES) + is_my_turn(plies)


@on_every_axis(results=2)
def _exposed(axis: Axis, mine: Words, theirs: Words, empty: Words) -> tuple[Words, Words]:
    """Return their discs whose run ends on an empty square, and those that I could flip at once."""
    (open_up, open_down), (held_up, held_down) = axis.runs(empty, theirs), axis.runs(mine, theirs)
    return open_up | open_down, (open_up & held_down) | (open_down & held_up)


@inlined
def features(work: SearchState, mine: Bits, theirs: Bits, plies: int) -> Any:
    """Return the position's features. The first is an upper bound on its value."""
    empty, edges = ~(mine | theirs), edge_states(mine, theirs)
    discs, (across, upright, falling, rising) = full_value(work, count(~empty) + plies), closed_lines(empty)
    kept = stable_within(theirs, across, upright, falling, rising)
    edge_loss = summed(work.least_loss[ending(work, discs)], edges)
    effort = summed(work.edge_effort, edges)
    inner, by_empty = theirs & ~RIM, neighbours(empty)
    # A disc on these squares can flip along at most one axis, or at most two.
    one_way = (across & upright & (falling | rising)) | (falling & rising & (across | upright))
    two_ways = (across & upright) | (falling & rising) | ((across | upright) & (falling | rising))
    in_open_runs, in_reach = _exposed((mine, theirs, empty))
    shut_in, out_of_reach = inner & ~in_open_runs, inner & ~in_reach
    my_moves, their_moves = count(moves(mine, theirs)), count(moves(theirs, mine))
    return (
        discs - half_up(edge_loss) - count(kept & ~RIM),
        discs,
        count(inner),
        count(theirs & RIM),
        count(kept & ~RIM),
        count(kept & RIM),
        edge_loss,
        effort,
        max(effort - half_up(min(plies, count(empty))), 0),
        count(mine & CORNERS),
        count(empty & CORNERS),
        count(mine & RIM),
        count(empty & RIM),
        count(theirs & _BY_CORNERS),
        count(theirs & _CENTRE),
        count(neighbours(theirs) & empty),
        count(neighbours(mine) & empty),
        count(theirs & ~by_empty),
        count(inner & one_way),
        count(inner & two_ways),
        count(shut_in),
        count(out_of_reach),
        count(shut_in & two_ways),
        count(out_of_reach & one_way),
        count(in_reach & RIM),
        my_moves,
        their_moves,
        min(my_moves, 3),
        min(their_moves, 3),
        min(count(theirs), 6),
        count(mine & ~RIM & by_empty),
        count(by_empty & ~empty),
    )


@inlined
def evaluate(work: SearchState, mine: Bits, theirs: Bits, plies: int) -> int:
    """Return an evaluation of at least 1, or 0 if the position cannot beat the best."""
    found, weights = features(work, mine, theirs, plies), WEIGHTS[stage_of(mine, theirs, plies)]
    if found[0] <= work.best:
        return 0
    total = weighted_sum(weights, found)
    return min(max(EVALUATIONS // 2 + (total >> WEIGHT_BITS), 1), EVALUATIONS - 1 - NOISE)


@inlined
def quick_evaluate(work: SearchState, mine: Bits, theirs: Bits, plies: int) -> int:
    """Return a rougher evaluation at half the cost, for the beams of a shallow question."""
    empty, edges = ~(mine | theirs), edge_states(mine, theirs)
    discs = full_value(work, count(~empty) + plies)
    edge_loss = summed(work.least_loss[ending(work, discs)], edges)
    if discs - half_up(edge_loss) <= work.best:
        return 0
    effort = summed(work.edge_effort, edges)
    cost = 4 * count(theirs) + 4 * (64 - discs) + 3 * edge_loss + 4 * count(mine & CORNERS)
    cost += 7 * effort + 5 * max(effort - half_up(min(plies, count(empty))), 0)
    cost += 2 * count(neighbours(theirs) & empty) + 2 * count(theirs & ~neighbours(empty))
    return max(EVALUATIONS // 2 - cost, 1)
