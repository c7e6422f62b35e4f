"""Try plans by the edge tables and the loose game, and list those that can beat the best.

A plan that is offered may have to wait for others, since the loose game is far quicker for many at once.
"""

from typing import NamedTuple

from ..intrinsics import Bits, count, signed
from ..jit import compiled, inlined
from ..lanes import LANES
from ..rules.bitboard import NONE, RIM, half_up
from .edges import edge_states, ending, summed, with_my_moves
from .loose_game import Scope, narrowed
from .plans import write_plan
from .sliced_game import FLIPPED, MINE, MY_FLIPS, MY_SQUARES, THEIR_FLIPS, THEIR_SQUARES, THEIRS, play_trials
from .state import EDGE_TABLES, LOOSE_GAME, SLICES, SearchState, Wave, full_value, spare_squares

_TURNS_WORTH_A_LOOSE_GAME = 2
_HASTY_TURNS = 2  # Most real lines need no more of the loose game, and far fewer plans pass.
_NODES_PER_LOOSE_GAME = 2
_TRIALS_WORTH_SLICING = 36


class Scene(NamedTuple):
    """The position that plans are judged in. They are to move, and each side has `turns` turns."""

    node: int  # its index in its wave
    targets: Bits  # their discs
    empty: Bits
    edges: Bits
    discs_without_mine: int  # on the board at the end, if I placed no more
    turns: int


@inlined
def scene_of(wave: Wave, node: int) -> Scene:
    mine, theirs, turns = wave.nodes[node].mine, wave.nodes[node].theirs, wave.plies // 2
    return Scene(
        node, theirs, ~(mine | theirs), edge_states(mine, theirs), count(mine | theirs) + turns, turns
    )


class Prospect(NamedTuple):
    can_win: bool
    their_scope: Scope


@inlined
def _prospect(work: SearchState, targets: Bits, empty: Bits, plan: Scope, discs: int, limit: int) -> Prospect:
    """Return whether the plan can beat the best, and what they may do in a line in which it does.

    They keep what I cannot flip: their discs, and the squares that they have to fill. That is counted
    twice: over the whole board against `discs`, and off the rim against `limit`, which already allows for the
    losses on the rim. If either count leaves no disc to spare, they must take no other square that I cannot
    take back. So they flip no such disc. Nor do they play on such a square, unless some must be filled anyway
    and are in the count already.
    """
    squares, may_stay_empty = empty & ~plan.squares, spare_squares(work, discs)
    uncovered, inside = ~plan.flips, ~(plan.flips | RIM)
    filled = max(count(squares & uncovered) - may_stay_empty, 0)
    filled_inside = max(count(squares & inside) - may_stay_empty, 0)
    to_spare = discs - count(targets & uncovered) - filled - work.best - 1
    to_spare_inside = limit - count(targets & inside) - filled_inside - work.best - 1
    forbidden, forbidden_inside = (NONE if to_spare else uncovered), (NONE if to_spare_inside else inside)
    forbidden_squares = (NONE if filled else forbidden) | (NONE if filled_inside else forbidden_inside)
    their_scope = Scope(squares & ~forbidden_squares, ~(forbidden | forbidden_inside))
    return Prospect((to_spare >= 0) & (to_spare_inside >= 0), their_scope)


@inlined
def _accept(wave: Wave, index: int, plan: Scope, their_squares: Bits) -> None:
    """Add a plan to the node at `index`. Plans must come in the order of their nodes."""
    node = wave.nodes[index]
    node.first_plan = node.first_plan if node.end_of_plans else wave.listed
    write_plan(wave.plans, wave.listed, plan.squares, plan.flips)
    wave.listed = node.end_of_plans = wave.listed + 1
    node.their_squares |= their_squares


@inlined
def offer(work: SearchState, wave: Wave, scene: Scene, squares: Bits, cover: Bits, size: int) -> None:
    """List a plan of `size` squares if it passes its trial. Call `finish_trials` after the last offer."""
    plan, discs = Scope(squares, cover), full_value(work, scene.discs_without_mine + size)
    if work.switches & EDGE_TABLES:
        table = work.plan_loss[ending(work, discs)]
        limit = discs - half_up(summed(table, with_my_moves(scene.edges, squares)))
    else:
        limit = discs - count(scene.targets & RIM & ~cover)
    prospect = _prospect(work, scene.targets, scene.empty, plan, discs, limit)
    if not (work.switches & LOOSE_GAME and scene.turns >= _TURNS_WORTH_A_LOOSE_GAME):
        if prospect.can_win:
            _accept(wave, scene.node, plan, prospect.their_scope.squares)
        return
    at, trials = Bits(work.waiting), work.trials
    trials[MINE, at], trials[THEIRS, at] = ~(scene.targets | scene.empty), scene.targets
    trials[MY_SQUARES, at], trials[MY_FLIPS, at] = plan
    trials[THEIR_SQUARES, at], trials[THEIR_FLIPS, at] = prospect.their_scope
    work.trial_node[at], work.trial_discs[at], work.trial_limit[at] = scene.node, discs, limit
    work.waiting += prospect.can_win  # Without a branch, this keeps the trial only if it can win.
    # This runs at most once, but as a loop it keeps the caller's loop from being an innermost one. There,
    # LLVM would turn the choices above into branches that are hard to predict.
    while work.waiting == LANES:
        finish_trials(work, wave)


@inlined
def _play_one_by_one(work: SearchState, turns: int) -> None:
    trials = work.trials
    for at in range(work.waiting):
        plan = Scope(trials[MY_SQUARES, at], trials[MY_FLIPS, at])
        their_scope = Scope(trials[THEIR_SQUARES, at], trials[THEIR_FLIPS, at])
        played, flipped = narrowed(trials[MINE, at], trials[THEIRS, at], turns, plan, their_scope)
        trials[FLIPPED, at] = flipped if played == plan.squares else NONE


@inlined
def _judge_trials(work: SearchState) -> int:
    """List the trials that have passed the loose game, and return how many there are.

    The first loop stands alone so that it compiles to vector instructions.
    """
    trials, passed = work.trials, 0
    for at in range(work.waiting):
        plan, limit = Scope(trials[MY_SQUARES, at], trials[FLIPPED, at]), signed(work.trial_limit[at])
        empty = ~(trials[MINE, at] | trials[THEIRS, at])
        prospect = _prospect(work, trials[THEIRS, at], empty, plan, signed(work.trial_discs[at]), limit)
        can_be_played = (plan.flips != NONE) | (plan.squares == NONE)
        trials[THEIR_SQUARES, at] = prospect.their_scope.squares
        work.has_passed[at] = prospect.can_win & can_be_played
    for at in range(work.waiting):
        # To save a branch, every index is written, and the next overwrites it if its trial has failed.
        work.passed[Bits(passed)] = at
        passed += signed(work.has_passed[at])
    return passed


@compiled
def finish_trials(work: SearchState, wave: Wave) -> None:
    # A turn in which nobody moves ends the game, so no more turns matter than there are empty squares.
    turns = _HASTY_TURNS if work.is_hasty else min(wave.plies // 2, work.most_empties)
    if work.switches & SLICES and work.waiting >= _TRIALS_WORTH_SLICING:
        play_trials(work, turns)
    else:
        _play_one_by_one(work, turns)
    trials = work.trials
    for index in range(_judge_trials(work)):
        at = work.passed[index]
        plan = Scope(trials[MY_SQUARES, at], trials[FLIPPED, at])
        _accept(wave, signed(work.trial_node[at]), plan, trials[THEIR_SQUARES, at])
    work.nodes += _NODES_PER_LOOSE_GAME * work.waiting
    work.waiting = 0
