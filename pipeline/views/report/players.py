"""The report's tables by player."""

from typing import Any, NamedTuple

import pandas as pd

# With fewer choices a mean says little: a player of one easy endgame would come first.
FEWEST_CHOICES = 50
MOST_PLAYERS = 1000  # in each table


def sums_by_player(rows: pd.DataFrame) -> pd.DataFrame:
    """Sum up the moves of a review's whole games. All unnamed players of one colour count as one."""
    rows = rows[rows.played.notna()]
    names = rows.black.where(rows.to_move == "black", rows.white)
    return rows[["choices", "loss", "perfect", "thrown_away"]].assign(
        name=names.fillna(rows.to_move.str.title() + ", unnamed"),
        is_named=names.notna(),
        games=~rows.duplicated(["game", "to_move"]),
    )


class Players(NamedTuple):
    ranked: list[dict[Any, Any]]  # the most accurate first
    others: list[dict[Any, Any]]  # by name
    left_out: int  # Neither table has room for them.
    fewest_choices: int

    @classmethod
    def of(cls, sums: pd.DataFrame) -> "Players":
        players = sums.assign(mean_loss=sums.loss / sums.choices, perfect=100 * sums.perfect / sums.choices)
        is_ranked = players.is_named & (players.choices >= FEWEST_CHOICES)
        ranked, others = (players[each].nlargest(MOST_PLAYERS, "choices") for each in (is_ranked, ~is_ranked))
        return cls(
            ranked.sort_values(["mean_loss", "name"]).to_dict("records"),
            others.sort_values("name").to_dict("records"),
            len(players) - len(ranked) - len(others),
            FEWEST_CHOICES,
        )
