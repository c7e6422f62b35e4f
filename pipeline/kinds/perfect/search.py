"""How perfect play is searched, and the columns that it adds to `positions`."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ....solver.perfect import searcher
from ....solver.perfect.searcher import own_searcher
from ....solver.perfect.soundness import consistent
from ....solver.perfect.values import as_asked, as_stored
from ....solver.questions.columns import Facts, Flags, Keys
from ....solver.questions.records import Questions
from ..protocols import Played
from . import margin_of

if TYPE_CHECKING:
    from ...options.settings import Settings

__all__ = ["as_asked", "as_stored", "measures", "own_searcher", "prepare", "sound"]


def prepare(settings: "Settings", largest_n: int, for_others: bool = False) -> None:
    searcher.prepare(for_others)


def sound(questions: Questions) -> Flags:
    """Say which answers are consistent. A line cannot prove a score, so the checksum must vouch for it."""
    return consistent(questions)


def measures(keys: Keys, facts: Facts, played: Played) -> dict[str, tuple[NDArray[Any], Flags]]:
    is_exact, discs = facts.lower == facts.upper, facts.lower.astype(np.int64)
    after, is_known = _after_the_move_played(keys, facts, played)
    return {
        "gain": (discs - keys.discs, is_exact),
        "wipe_out": (discs == 64, is_exact | (facts.upper < 64)),
        "margin": (margin_of(discs), is_exact),
        "loss": (
            2 * np.where(keys.player == keys.to_move, discs - after, after - discs),
            is_exact & is_known,
        ),
    }


def _after_the_move_played(keys: Keys, facts: Facts, played: Played) -> tuple[NDArray[np.int64], Flags]:
    """Return the counted player's score after the move played, and whether it is known.

    It comes from the move's own value if that is proved, and otherwise from the game's next row.
    """
    is_known = played.is_followed & np.roll(facts.lower == facts.upper, -1)
    next_discs = np.roll(facts.lower, -1).astype(np.int64)
    discs = np.where(np.roll(keys.player, -1) == keys.player, next_discs, 64 - next_discs)
    owners, squares, lower, upper = facts.first_moves
    is_proved = (squares == played.squares[owners]) & (lower == upper)
    discs[owners[is_proved]] = lower[is_proved]
    is_known[owners[is_proved]] = True
    return discs, is_known
