"""What the bounds prove about the moves that were really played, and so about each game.

The run writes `loss` and its verdicts by these rules, and the pages and exports use them again.
"""

from collections import Counter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.int64]
Flags = NDArray[np.bool_]

DRAWN_SCORE, NO_PLY = 32, -1


class Scores(NamedTuple):
    """Bounds on one side's final score, for each of some consecutive rows."""

    lower: Numbers
    upper: Numbers

    @classmethod
    def unknown(cls, rows: int) -> "Scores":
        return cls(np.zeros(rows, np.int64), np.full(rows, 64))

    @property
    def is_exact(self) -> Flags:
        return np.asarray(self.lower == self.upper)

    @property
    def worst_outcome(self) -> Numbers:
        """An outcome is 1 for a win, 0 for a draw and -1 for a loss."""
        return np.sign(self.lower - DRAWN_SCORE)

    @property
    def best_outcome(self) -> Numbers:
        return np.sign(self.upper - DRAWN_SCORE)

    @property
    def has_outcome(self) -> Flags:
        return np.asarray(self.worst_outcome == self.best_outcome)

    def for_the_other_side(self, where: Flags) -> "Scores":
        return Scores(
            np.where(where, 64 - self.upper, self.lower), np.where(where, 64 - self.lower, self.upper)
        )


class Judged(NamedTuple):
    """The mover's score before and after the move played. Without such a move, nothing is known after it."""

    before: Scores
    after: Scores

    @property
    def least_loss(self) -> Numbers:
        return np.maximum(2 * (self.before.lower - self.after.upper), 0)

    @property
    def has_exact_loss(self) -> Flags:
        return self.before.is_exact & self.after.is_exact

    @property
    def changes_the_outcome(self) -> Flags:
        return self.before.worst_outcome > self.after.best_outcome


def judge(
    own: Scores, of_the_move: Scores, to_move: NDArray[Any], player: NDArray[Any], is_followed: Flags
) -> Judged:
    """Judge the move played in each row, by that first move's own bounds and by those of the game's next row.

    `own` and `of_the_move` are the counted player's scores, as in `positions` and `moves`.
    """
    before, after = (each.for_the_other_side(player != to_move) for each in (own, of_the_move))
    following = Scores(np.roll(own.lower, -1), np.roll(own.upper, -1))
    following = following.for_the_other_side(np.roll(player, -1) != to_move)
    lower = np.where(is_followed, np.maximum(after.lower, following.lower), after.lower)
    upper = np.where(is_followed, np.minimum(after.upper, following.upper), after.upper)
    return Judged(before, Scores(lower, upper))


class Verdicts(NamedTuple):
    """The columns of these names in `games`, with NO_PLY for null."""

    turning_ply: Numbers
    proved_from: Numbers

    def counts(self) -> Counter[str]:
        """Count the games of each sort."""
        turned = self.turning_ply != NO_PLY
        decided = ~turned & (self.proved_from != NO_PLY)
        sorts = {"turned": turned, "decided": decided, "no_verdict": ~turned & ~decided}
        return Counter({sort: int(games.sum()) for sort, games in sorts.items()})


def verdicts(last_plies: Numbers, game: Numbers, ply: Numbers, has_outcome: Flags, turns: Flags) -> Verdicts:
    """Return the verdict of each game. The arguments after the first describe the rows of those games."""
    turning_ply = np.full(len(last_plies), NO_PLY)
    np.maximum.at(turning_ply, game[turns], ply[turns])
    # The columns count back from each game's end, and the last is never set.
    is_proved = np.zeros((len(last_plies), last_plies.max(initial=0) + 2), bool)
    is_proved[game[has_outcome], (last_plies[game] - ply)[has_outcome]] = True
    proved = is_proved.argmin(axis=1)
    return Verdicts(turning_ply, np.where(proved > 0, last_plies - proved + 1, NO_PLY))
