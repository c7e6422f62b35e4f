"""The search for the fastest wipe-out, and its own columns."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ....solver.cooperative import searcher
from ....solver.questions.columns import Facts, Flags, Keys
from ....solver.questions.games import ONE_BY_ONE
from ....solver.wipe_out.searcher import own_searcher
from ....solver.wipe_out.soundness import sound
from ....solver.wipe_out.values import as_asked, as_stored
from ..protocols import Played

if TYPE_CHECKING:
    from ...options.settings import Settings

__all__ = ["as_asked", "as_stored", "measures", "own_searcher", "prepare", "sound"]

GROUPING = ONE_BY_ONE


def prepare(settings: "Settings", largest_n: int, for_others: bool = False) -> None:
    searcher.prepare(is_shallow=False, for_others=for_others)


def measures(keys: Keys, facts: Facts, played: Played) -> dict[str, tuple[NDArray[Any], Flags]]:
    unknown = facts.lower, np.zeros(len(keys.n), bool)
    counts = dict.fromkeys(("max_discs", "lower_bound", "upper_bound", "gain"), unknown)
    return {**counts, "wipe_out": (facts.lower == 64, facts.lower == facts.upper)}
