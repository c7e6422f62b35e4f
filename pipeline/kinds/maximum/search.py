"""The maximum's search, and its own columns."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ....solver.cooperative import searcher
from ....solver.cooperative.searcher import own_searcher
from ....solver.cooperative.shallow import SHALLOW_PLIES
from ....solver.cooperative.soundness import sound
from ....solver.questions.columns import EXACT, Facts, Flags, Keys, statuses
from ....solver.questions.records import Goal
from ....solver.rules.bitboard import PASS
from ..protocols import Played

if TYPE_CHECKING:
    from ...options.settings import Settings

__all__ = ["as_asked", "as_stored", "measures", "own_searcher", "prepare", "sound"]


def prepare(settings: "Settings", most_turns: int, for_others: bool = False) -> None:
    most_plies = 2 * most_turns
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
    placed_before = np.append(0, np.cumsum(facts.line.values != PASS))
    placed = np.diff(placed_before[facts.line.offsets])
    # A wipe-out ends with every disc. Without passes, all lines end with as many; with them, it takes
    # at least one move to remove a disc.
    fewest = on_board + np.where(keys.passes, keys.discs < on_board, keys.plies)
    takes_all = (facts.lower == on_board + placed) & (facts.lower == facts.upper)
    return takes_all, takes_all | (facts.upper < fewest)
