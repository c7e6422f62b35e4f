"""The report's review of the moves that were really played, against perfect play."""

from dataclasses import dataclass
from itertools import chain
from typing import Any, cast

import numpy as np
import pandas as pd

from ...tables.folder import Folder
from ...tables.losses import count_without_loss
from ...tables.schema import SCHEMAS, as_frame
from ..drawing import one_move
from ..games import RECORD, credit
from ..result import Result, with_none_for_null

MISTAKES_SHOWN, MOST_PLAYERS = 6, 1000
_SIDE_IN_A_GAME = [*RECORD, "to_move"]
_SUMMED = ["moves", "loss", "perfect", "gave_up_a_win"]


@dataclass(frozen=True)
class Review:
    by_empties: list[dict[Any, Any]]
    without_loss: int
    players: int
    by_player: list[dict[Any, Any]]  # those with most moves, the most accurate first
    mistakes: list[dict[str, Any]]


def review(folder: Folder, source_names: dict[str, str]) -> Review:
    # Both frames sum up the batches so far. They start as None, which `pd.concat` leaves out.
    by_empties = worst = cast(pd.DataFrame, None)
    sides = []
    without_loss = 0
    for batch in chain([SCHEMAS["positions"].empty_table()], folder.batches("positions")):
        without_loss += count_without_loss(batch)
        rows = _for_the_mover(as_frame(batch, "positions").dropna(subset="margin"))
        counts = rows[["empties", "wins", "draws", "loses", "moves", "loss"]]
        by_empties = pd.concat([by_empties, counts]).groupby("empties", as_index=False).sum()
        sides.append(rows[rows.moves > 0].groupby(_SIDE_IN_A_GAME, as_index=False)[_SUMMED].sum())
        ranked = pd.concat([worst, rows[rows.loss > 0]]).sort_values("loss", ascending=False, kind="stable")
        worst = ranked[:MISTAKES_SHOWN]
    games = pd.concat(
        as_frame(each, "games").drop(columns=["moves", "played_line"])
        for each in chain([SCHEMAS["games"].empty_table()], folder.batches("games"))
    )
    players = _by_player(
        pd.concat(sides).groupby(_SIDE_IN_A_GAME, as_index=False).sum().merge(games, on=RECORD)
    )
    shown = players.nlargest(MOST_PLAYERS, "moves").sort_values(["mean_loss", "name"])
    mistakes = worst.merge(games, "left", RECORD)
    mistakes["source"] = mistakes.source.map(source_names)
    return Review(
        by_empties.to_dict("records"),
        without_loss,
        len(players),
        shown.to_dict("records"),
        [_mistake(row) for row in with_none_for_null(mistakes)],
    )


def _for_the_mover(rows: pd.DataFrame) -> pd.DataFrame:
    """Add the lead of the side to move, and columns of 0 and 1 whose sums the report shows."""
    lead = rows.margin.where(rows.player == rows.to_move, -rows.margin)
    flags = {
        "wins": lead > 0,
        "draws": lead == 0,
        "loses": lead < 0,
        "moves": rows.loss.notna(),
        "perfect": rows.loss == 0,
        "gave_up_a_win": (lead > 0) & (lead <= rows.loss),
    }
    return rows.assign(
        lead=lead,
        loss=rows.loss.fillna(0),
        **{name: each.fillna(False).astype(int) for name, each in flags.items()},
    )


def _by_player(sides: pd.DataFrame) -> pd.DataFrame:
    """Sum up each player's games. `sides` has a row for each side of each game."""
    is_black = sides.to_move == "black"
    name = sides.black.where(is_black, sides.white).fillna(sides.to_move.str.title() + ", unnamed")
    won = sides.finished & (np.where(is_black, 1, -1) * (sides.black_discs - sides.white_discs) > 0)
    sides = sides.assign(name=name, games=1, thrown_away=(sides.gave_up_a_win > 0) & ~won)
    players = sides.groupby("name", as_index=False)[
        ["games", "moves", "loss", "perfect", "thrown_away"]
    ].sum()
    return players.assign(
        mean_loss=players.loss / players.moves, perfect=100 * players.perfect / players.moves
    )


def _mistake(row: dict[Any, Any]) -> dict[str, Any]:
    board, side, lead = row["board"], row["to_move"], row["lead"]
    return {
        "loss": row["loss"],
        "game": credit(row | {"year": row["date"]}),
        "result": Result.of(row),
        "boards": [
            one_move(f"Played: {row['played']}, {lead - row['loss']:+d}", board, side, row["played"], "?"),
            one_move(f"Best: {row['best_move']}, {lead:+d}", board, side, row["best_move"], "!"),
        ],
    }
