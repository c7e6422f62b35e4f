"""The report's review of the moves that were really played, against perfect play."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, cast

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from ...kinds.perfect.judging import Verdicts
from ...kinds.perfect.words import about_verdicts
from ...tables.folder import Folder
from ..drawing import one_move
from ..games.copies import Copies
from ..games.judgement import reviewed
from ..games.names import credit
from ..games.records import Records, mover_is_named
from ..games.results import results_in_words
from ..result import Result, with_none_for_null
from .players import Players, sums_by_player

MISTAKES_SHOWN, GAMES_LISTED = 6, 200
_OF_A_GAME = ["black", "white", "event", "date", "year", "result", "winner"]


class Listing:
    """The first few of any number of rows."""

    def __init__(self) -> None:
        self.rows: list[dict[Any, Any]] = []
        self.count = 0

    def add(self, rows: pd.DataFrame) -> None:
        self.rows += with_none_for_null(rows[: GAMES_LISTED - len(self.rows)])
        self.count += len(rows)


@dataclass(frozen=True)
class Review:
    verdicts: list[str]  # sentences
    copies: int
    games: Listing
    mistakes: list[dict[str, Any]]
    thrown_away: Listing  # the moves that threw a won game away for good
    players: Players
    by_empties: list[dict[Any, Any]]


def review(folder: Folder, batches: Iterable[Records], source_names: dict[str, str]) -> Review:
    # These frames sum up the batches so far. They start as None, which `pd.concat` leaves out.
    by_empties = by_player = worst = cast(pd.DataFrame, None)
    copies, counts, all_games, thrown_away = Copies(folder), Counter[str](), Listing(), Listing()
    too_deep = _fewest_empties_of_an_outcome(folder)
    for records in batches:
        games, rows = reviewed(folder, records)
        is_copy = copies.among(games)
        games = games.assign(result=results_in_words(games), source=games.source.map(source_names))
        rows = rows[~np.append(is_copy, False)[rows.game] & mover_is_named(games, rows)]
        rows = _with_measures(rows.join(games[_OF_A_GAME], "game"), too_deep)
        rows["source"], games = rows.source.map(source_names), games[~is_copy]

        counts += Verdicts(games.turning_ply.to_numpy(), games.proved_from.to_numpy()).counts()
        counts["copies"] += int(is_copy.sum())
        all_games.add(games)
        thrown_away.add(rows[rows.thrown_away])
        sums = rows[["empties", "wins", "draws", "loses", "choices", "loss"]]
        by_empties = pd.concat([by_empties, sums]).groupby("empties", as_index=False).sum()
        by_player = (
            pd.concat([by_player, sums_by_player(rows)]).groupby(["name", "is_named"], as_index=False).sum()
        )
        mistakes = pd.concat([worst, rows[rows.is_exact & (rows.least_loss > 0)]])
        worst = mistakes.sort_values("least_loss", ascending=False, kind="stable")[:MISTAKES_SHOWN]
    return Review(
        about_verdicts(counts),
        counts["copies"],
        all_games,
        [_mistake(row) for row in with_none_for_null(worst)],
        thrown_away,
        Players.of(by_player),
        by_empties[by_empties[["wins", "draws", "loses"]].any(axis=1)].to_dict("records"),
    )


def _fewest_empties_of_an_outcome(folder: Folder) -> int:
    """Return the depth from which a run asked only who wins.

    The only exact rows there are draws, so their losses would flatter the players.
    """
    batches = folder.batches("positions", ["status", "empties"])
    found = (pc.min(rows.filter(pc.field("status") == "outcome")["empties"]).as_py() for rows in batches)
    return min((empties for empties in found if empties is not None), default=64)


def _with_measures(rows: pd.DataFrame, too_deep: int) -> pd.DataFrame:
    """Add the columns whose sums the report shows. A *choice* is an unforced move with an exact loss."""
    is_choice = rows.is_exact & ~rows.is_forced & (rows.empties < too_deep)
    did_not_win = rows.winner.notna() & (rows.winner != rows.to_move)
    gave_up = rows[rows.turns & (rows.outcome_before == 1) & did_not_win]
    return rows.assign(
        wins=rows.outcome_before == 1,
        draws=rows.outcome_before == 0,
        loses=rows.outcome_before == -1,
        choices=is_choice,
        loss=rows.least_loss.where(is_choice, 0),
        perfect=is_choice & (rows.least_loss == 0),
        thrown_away=rows.index.isin(gave_up.drop_duplicates(["game", "to_move"], keep="last").index),
    )


def _mistake(row: dict[Any, Any]) -> dict[str, Any]:
    board, side, after = row["board"], row["to_move"], row["margin_after"]
    return {
        "loss": row["least_loss"],
        "number": row["ply"] + 1,
        "game": credit(row),
        "origin": f"{row['source']}, record {row['record']}",
        "result": Result.of(row | {"loss": row["least_loss"]}),
        "boards": [
            one_move(f"Played: {row['played']}, {after:+d}", board, side, row["played"], "?"),
            one_move(
                f"Best: {row['best_move']}, {after + row['least_loss']:+d}",
                board,
                side,
                row["best_move"],
                "!",
            ),
        ],
    }
