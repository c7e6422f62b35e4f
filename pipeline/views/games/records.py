"""Read `positions` and `games` side by side, in batches that each have whole records."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ....solver.rules.notation import SIDES
from ...support.arrays import with_columns
from ...support.errors import Refused
from ...tables.folder import Folder
from ...tables.game_facts import RECORD, game_of_each_row
from ...tables.row_choice import RowChoice
from ...tables.schema import SCHEMAS, as_frame
from .names import best_fitting


class Records(NamedTuple):
    """Some consecutive records. A game may have no row, and a plain position has no game.

    `games` has two more columns, `black_is_named` and `white_is_named`, which are true unless `--name` rules
    that player out. `rows` has one, `game`: an index into `games`, or -1.
    """

    games: pa.Table
    rows: pa.Table

    def frames(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        return as_frame(self.games, "games"), as_frame(self.rows, "positions")


def kept_key(number: int) -> str:
    """Return the name that a kept column has in `Records`, since its own might be one that a view adds."""
    return f"kept {number}"


def read_records(
    folder: Folder, choice: RowChoice | None = None, name: str | None = None, with_kept: bool = False
) -> Iterator[Records]:
    """Yield at least one batch. A chosen record comes with all its rows, whatever the choice's ply and N."""
    wanted = (choice or RowChoice()).values_in(folder)
    of_records = {column: values for column, values in wanted.items() if column in RECORD}
    games, rows = (_batches(folder, table, of_records, with_kept) for table in ("games", "positions"))
    players = None if name is None else best_fitting(_names_in(folder), name)
    no_games, no_rows, found_any = next(games), next(rows), False
    for own_games, own_rows in _side_by_side(games, _whole_records(rows), no_games, no_rows):
        named = {side: _are_among(own_games[side], players) for side in SIDES}
        own_games = with_columns(own_games, **{f"{side}_is_named": named[side] for side in SIDES})
        own_games = own_games.filter(named["black"] | named["white"])
        own_rows = with_columns(own_rows, game=game_of_each_row(own_games, own_rows))
        found_any |= len(own_games) > 0
        yield Records(own_games, own_rows if name is None else own_rows.filter(pc.field("game") >= 0))
    if name is not None and not found_any:
        raise Refused(f"no row of {folder.place} is from a game of a player named {name}")


def are_chosen(rows: pa.Table, choice: RowChoice) -> np.ndarray:
    """Say which rows have the choice's ply and N."""
    fits = np.ones(len(rows), bool)
    for column, value in (("ply", choice.ply), ("n", choice.n)):
        if value is not None:
            fits &= rows[column].fill_null(-1).to_numpy() == value if value >= 0 else False
    return fits


def mover_is_named(games: pd.DataFrame, rows: pd.DataFrame) -> np.ndarray:
    """Say in which rows the side to move is a player whom `--name` allows."""
    black, white = (np.append(games[f"{side}_is_named"], True)[rows.game] for side in SIDES)
    return np.where(rows.to_move == "black", black, white)


def named_players(games: pa.Table) -> set[str]:
    """Return the players of these games whom `--name` has found."""
    return {name for side in SIDES for name in games[side].filter(games[f"{side}_is_named"]).to_pylist()}


def _names_in(folder: Folder) -> Iterator[str]:
    for games in folder.batches("games", list(SIDES)):
        for side in SIDES:
            yield from games[side].drop_null().unique().to_pylist()


def _are_among(names: pa.ChunkedArray, players: set[str] | None) -> np.ndarray:
    if players is None:
        return np.ones(len(names), bool)
    return np.asarray(pc.is_in(names, pa.array(players, names.type)), bool)


def _batches(
    folder: Folder, table: str, wanted: Mapping[str, Sequence[object]], with_kept: bool
) -> Iterator[pa.Table]:
    """Yield an empty batch, and then the table's wanted rows. Kept columns come as text."""
    kept = folder.kept_columns(table) if with_kept else []
    keys = [(kept_key(number), pa.string()) for number in range(len(kept))]
    schema = pa.schema([*SCHEMAS[table], *keys])
    yield schema.empty_table()
    for rows in folder.batches(table, [*SCHEMAS[table].names, *kept]):
        for column, values in wanted.items():
            rows = rows.filter(pc.is_in(rows[column], pa.array(values, rows[column].type)))
        if len(rows):
            yield rows.rename_columns(schema.names).cast(schema)


def _first_index_of(record: pa.Table, rows: pa.Table) -> int:
    """Return where the record of this one row first comes in `rows`, or -1."""
    is_the_same = pc.and_(*(pc.equal(rows[column], record[column][0]) for column in RECORD))
    return int(pc.index(is_the_same, True).as_py())


def _whole_records(batches: Iterable[pa.Table]) -> Iterator[pa.Table]:
    """Hold each batch's last record back, since it may go on in the next."""
    held: list[pa.Table] = []
    for batch in batches:
        rows = pa.concat_tables([*held, batch])
        start = _first_index_of(rows[-1:], rows)
        held = [rows[start:]]
        yield rows[:start]
    yield from held


def _side_by_side(
    games: Iterator[pa.Table], batches: Iterable[pa.Table], waiting: pa.Table, no_rows: pa.Table
) -> Iterator[tuple[pa.Table, pa.Table]]:
    """Give each batch of rows the games up to its last. Both tables are in the input's order."""
    for rows in batches:
        last_game, count = rows.select([*RECORD, "ply"]).drop_null()[-1:], 0
        while len(last_game) and not (count := _first_index_of(last_game, waiting) + 1):
            if (more := next(games, None)) is None:
                break
            waiting = pa.concat_tables([waiting, more])
        yield waiting[:count], rows
        waiting = waiting[count:]
    yield waiting, no_rows
    yield from ((each, no_rows) for each in games)
