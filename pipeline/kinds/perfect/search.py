"""How perfect play is searched, and the columns that it adds to `positions`."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ....solver.perfect import searcher
from ....solver.perfect.searcher import own_searcher
from ....solver.perfect.soundness import consistent
from ....solver.perfect.values import as_asked, as_stored
from ....solver.questions.columns import Facts, Flags, Keys
from ....solver.questions.games import BY_GAME
from ....solver.questions.records import Questions
from ..protocols import Played
from . import margin_of
from .judging import Judged, Scores, judge

if TYPE_CHECKING:
    from ...options.settings import Settings

__all__ = ["as_asked", "as_stored", "judge_moves_played", "measures", "own_searcher", "prepare", "sound"]

GROUPING = BY_GAME


def prepare(settings: "Settings", largest_n: int, for_others: bool = False) -> None:
    searcher.prepare(for_others)


def sound(questions: Questions) -> Flags:
    """Say which answers are consistent. A line cannot prove a score, so the checksum must vouch for it."""
    return consistent(questions)


def measures(keys: Keys, facts: Facts, played: Played) -> dict[str, tuple[NDArray[Any], Flags]]:
    is_exact, discs = facts.lower == facts.upper, facts.lower.astype(np.int64)
    judged = judge_moves_played(keys, facts, played)
    return {
        "gain": (discs - keys.discs, is_exact),
        "wipe_out": (discs == 64, is_exact | (facts.upper < 64)),
        "margin": (margin_of(discs), is_exact),
        "loss": (judged.least_loss, judged.has_exact_loss),
    }


def judge_moves_played(keys: Keys, facts: Facts, played: Played) -> Judged:
    owners, squares, lower, upper = facts.first_moves
    of_the_move, was_played = Scores.unknown(len(played.squares)), squares == played.squares[owners]
    of_the_move.lower[owners[was_played]] = lower[was_played]
    of_the_move.upper[owners[was_played]] = upper[was_played]
    own = Scores(facts.lower.astype(np.int64), facts.upper.astype(np.int64))
    return judge(own, of_the_move, keys.to_move, keys.player, played.is_followed)
