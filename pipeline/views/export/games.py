"""Each game as the writers of GGF and PGN need it."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from ....solver.rules.games import replay
from ....solver.rules.notation import MOVE_NAMES, SIDES, START, parse_boards
from ...kinds.kind import Kind
from ...support.errors import Refused
from ...tables.folder import Folder
from ...tables.row_choice import RowChoice
from ..games.judgement import Judgement, judged_if_needed, judgements_in
from ..games.records import Records, are_chosen
from ..games.results import blacks_scores
from ..result import with_none_for_null

_GAMES_AT_ONCE = 4096
_NUMBER_OF_MOVE = {name: number for number, name in enumerate(MOVE_NAMES)}


class Analysis(NamedTuple):
    judgement: Judgement
    margin: int | None  # the mover's after the move, if it is proved
    best_line: str  # It may be just one winning move, or empty.


class Ply(NamedTuple):
    side: str
    move: str  # or "pass"
    number: int  # as players count, for a move
    analysis: Analysis | None


class Game(NamedTuple):
    row: dict[Any, Any]  # of `games`
    start: str
    first_side: str
    plies: list[Ply]
    blacks_score: int | None  # if it was decided on the board


def games_in(folder: Folder, kind: Kind, batches: Iterable[Records], choice: RowChoice) -> Iterator[Game]:
    """With a ply in the choice, only the games that have its row come, and only that move is analysed."""
    for records in batches:
        fits = are_chosen(records.rows, choice)
        games, rows = judged_if_needed(folder, kind, records)
        rows = rows[fits & (rows.game >= 0)]
        if choice.ply is not None:
            games = games[games.index.isin(rows.game)]
        if games.played_line.isna().any():
            raise Refused(
                f"{folder.place} is of a format that has no whole games; `discmax resume` adds them"
            )
        analyses = _analyses(rows[rows.is_judged])
        for start in range(0, len(games), _GAMES_AT_ONCE):
            yield from _replayed(games[start : start + _GAMES_AT_ONCE], analyses)


def _analyses(rows: pd.DataFrame) -> dict[tuple[int, int], Analysis]:
    """Return what is known of each move played, by its game and its ply."""
    if rows.empty:
        return {}
    margins = pa.array(rows.margin_after).to_pylist()
    lines = rows.best_line.fillna(rows.best_move).fillna("").tolist()
    keys = zip(rows.game.tolist(), rows.ply.tolist(), strict=True)
    return dict(zip(keys, map(Analysis, judgements_in(rows), margins, lines), strict=True))


def _replayed(games: pd.DataFrame, analyses: dict[tuple[int, int], Analysis]) -> Iterator[Game]:
    """Replay the games, since `played_line` does not say who had to pass."""
    starts, lines = [], []
    for played_line in games.played_line:
        start, _, moves = played_line.rpartition(";")
        starts.append(start or f"{START} X")
        lines.append([moves[at : at + 2] for at in range(0, len(moves), 2)])
    replays = replay(
        *parse_boards([start[:64] for start in starts]),
        np.array([start[-1] == "O" for start in starts]),
        [bytes(map(_NUMBER_OF_MOVE.__getitem__, line)) for line in lines],
    )
    columns = (
        games.index,
        with_none_for_null(games),
        starts,
        lines,
        replays["to_move"].tolist(),
        blacks_scores(games),
    )
    for game, row, start, line, movers, score in zip(*columns, strict=True):
        plies = []
        for ply, move in enumerate(line):
            if ply and movers[ply] == movers[ply - 1]:
                plies.append(Ply(SIDES[1 - movers[ply]], "pass", ply, None))
            plies.append(Ply(SIDES[movers[ply]], move, ply + 1, analyses.get((game, ply))))
        yield Game(row, start[:64], SIDES[movers[0]], plies, score)
