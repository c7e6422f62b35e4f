"""The maximum's search, and its own columns."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pipeline.kinds import Played
from solver.cooperative.searcher import compile_for_others, own_searcher
from solver.cooperative.soundness import sound
from solver.questions.columns import EXACT, Facts, Flags, Keys, statuses
from solver.rules.bitboard import PASS

__all__ = ["as_asked", "as_stored", "compile_for_others", "measures", "own_searcher", "sound"]


def as_asked(keys: Keys, facts: Facts) -> Facts:
    return facts


as_stored = as_asked


def measures(keys: Keys, facts: Facts, played: Played) -> dict[str, tuple[NDArray[Any], Flags]]:
    is_exact = statuses(facts.lower, facts.upper) == EXACT
    return {"gain": (facts.lower - keys.discs, is_exact), "wipe_out": _wipe_outs(keys, facts)}


def _wipe_outs(keys: Keys, facts: Facts) -> tuple[Flags, Flags]:
    """Whether some best line leaves the other side no disc, and whether that is known."""
    on_board = np.bitwise_count(keys.black | keys.white).astype(np.int64)
    placed_before = np.append(0, np.cumsum(facts.line.values != PASS))
    placed = np.diff(placed_before[facts.line.offsets])
    # A wipe-out ends with every disc. Without passes, all lines end with as many; with them, it takes
    # at least one move to remove a disc.
    plies = 2 * keys.n.astype(np.int64) - (keys.to_move == keys.player)
    fewest = on_board + np.where(keys.passes, keys.discs < on_board, plies)
    takes_all = (facts.lower == on_board + placed) & (facts.lower == facts.upper)
    return takes_all, takes_all | (facts.upper < fewest)
