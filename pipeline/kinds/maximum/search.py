"""How the maximum is searched, and the columns that it adds to `positions`."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ....solver.cooperative import searcher
from ....solver.cooperative.searcher import own_searcher
from ....solver.cooperative.shallow import SHALLOW_PLIES
from ....solver.cooperative.soundness import sound
from ....solver.questions.columns import EXACT, Facts, Flags, Keys, statuses
from ....solver.questions.games import ONE_BY_ONE
from ....solver.questions.records import Goal
from ....solver.rules.bitboard import PASS
from ..protocols import Played

if TYPE_CHECKING:
    from ...options.settings import Settings

__all__ = ["as_asked", "as_stored", "measures", "own_searcher", "prepare", "sound"]

GROUPING = ONE_BY_ONE


def prepare(settings: "Settings", largest_n: int, for_others: bool = False) -> None:
    most_plies = 2 * largest_n
    if settings.player is None:  # The side to move is counted, so a line ends before the last reply.
        most_plies -= 1
    is_shallow = most_plies <= SHALLOW_PLIES and not (settings.passes or settings.goal.count_lines)
    searcher.prepare(is_shallow, for_others)


def as_asked(keys: Keys, facts: Facts, goal: Goal) -> tuple[Keys, Facts]:
    return keys, facts


def as_stored(keys: Keys, facts: Facts) -> Facts:
    return facts


def measures(keys: Keys, facts: Facts, played: Played) -> dict[str, tuple[NDArray[Any], Flags]]:
    is_exact = statuses(facts.lower, facts.upper) == EXACT
    return {"gain": (facts.lower - keys.discs, is_exact), "wipe_out": _wipe_outs(keys, facts)}


def _wipe_outs(keys: Keys, facts: Facts) -> tuple[Flags, Flags]:
    """Say whether some best line leaves the other side no disc, and whether that is known."""
    on_board = np.bitwise_count(keys.black | keys.white).astype(np.int64)
    # The lines lie end to end in one array, so a line's count is the difference of two running totals.
    placed_before = np.append(0, np.cumsum(facts.line.values != PASS))
    placed_by_line = np.diff(placed_before[facts.line.offsets])
    is_wipe_out = (facts.lower == facts.upper) & (facts.lower == on_board + placed_by_line)
    # After a wipe-out the player has every disc on the board. Without passes, each ply adds a disc.
    # With passes, a line may be short, but it needs one move if the other side has a disc to lose.
    other_side_has_discs = keys.discs < on_board
    fewest_placed = np.where(keys.passes, other_side_has_discs.astype(np.int64), keys.plies)
    is_ruled_out = facts.upper < on_board + fewest_placed
    return is_wipe_out, is_wipe_out | is_ruled_out
