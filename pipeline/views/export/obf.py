"""Positions in OBF, with their proved first moves as Edax's problem files have them."""

from collections.abc import Iterable, Iterator
from itertools import chain, count

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...files import StoragePath
from ...kinds.kind import Kind
from ...plain_rules import DISC
from ...store.shuffle import ScratchFiles
from ...store.spill import GROUP_ROWS, Spill, in_groups
from ...support.terminal import printable
from ...tables.folder import Folder
from ...tables.game_facts import RECORD
from ...tables.row_choice import RowChoice
from ...tables.schema import as_frame
from ..games.names import credit
from ..games.records import Records, are_chosen
from ..result import with_none_for_null

_POSITION = ["board", "to_move"]
_OF_MOVES = [*_POSITION, "player", "move", "margin"]
_POSITIONS = pa.schema(
    {"number": pa.int64(), "is_exact": pa.bool_(), **dict.fromkeys([*_POSITION, "heading"], pa.string())}
)
_VALUES = pa.schema({**dict.fromkeys([*_POSITION, "move"], pa.string()), "margin": pa.int64()})
_LINES = ScratchFiles("lines", pa.schema({"number": pa.uint64(), "text": pa.string()}), "number")


def write(
    folder: Folder, kind: Kind, batches: Iterable[Records], choice: RowChoice, scratch: StoragePath
) -> Iterator[str]:
    """Yield each position's text, in input order."""
    positions = (_positions(records, choice) for records in batches)
    if kind.has_margin:
        return _with_values(folder, positions, scratch)
    return chain.from_iterable(_texts(each, "") for each in positions)


def _positions(records: Records, choice: RowChoice) -> pd.DataFrame:
    """Return one row for each position, whatever its N. A game, or a labelled position, gets a heading."""
    games, rows = records._replace(rows=records.rows.filter(are_chosen(records.rows, choice))).frames()
    rows = rows.drop_duplicates([*RECORD, "ply"])
    firsts = rows[~rows.duplicated(RECORD) & ((rows.game >= 0) | rows.label.notna())]
    firsts = firsts[["record", "label", "game"]].join(games[["black", "white", "event", "year"]], "game")
    titles = (row["label"] or credit(row) or f"Game {row['record']}" for row in with_none_for_null(firsts))
    headings = pd.Series([f"% {printable(title)}\n" for title in titles], firsts.index, "str")
    return rows[_POSITION].assign(
        is_exact=rows.status == "exact", heading=headings.reindex(rows.index, fill_value="")
    )


def _texts(positions: pd.DataFrame, values: "pd.Series[str] | str") -> list[str]:
    lines = positions.heading + positions.board + " " + positions.to_move.replace(DISC) + ";" + values + "\n"
    return lines.tolist()


def _with_values(folder: Folder, batches: Iterable[pd.DataFrame], scratch: StoragePath) -> Iterator[str]:
    """Join the positions to their moves on disk, since either may be too many for memory."""
    positions, values = (
        Spill(scratch / "positions", _POSITIONS, _POSITION),
        Spill(scratch / "values", _VALUES, _POSITION),
    )
    few_boards: list[str] = []
    for batch in batches:
        positions.add(batch.assign(number=positions.rows + np.arange(len(batch))))
        few_boards += batch.board[: GROUP_ROWS - len(few_boards)].tolist()
    all_moves = (as_frame(each, "moves") for each in folder.batches("moves", _OF_MOVES))
    for moves in [folder.moves_of(few_boards)] if len(few_boards) == positions.rows else all_moves:
        moves = moves.dropna(subset="margin")
        values.add(moves.assign(margin=moves.margin.where(moves.player == moves.to_move, -moves.margin)))
    files = []
    for file, (own_positions, own_values) in zip(count(), in_groups(positions, values)):
        joined = own_positions.merge(_best_first(own_values), "left", _POSITION)
        # Readers take the first move for the best, which is certain only if the score is proved.
        listed = joined["values"].where(joined.is_exact).fillna("")
        lines = {"number": joined.number, "text": _texts(joined, listed)}
        _LINES.write(scratch, file, pa.table(lines, _LINES.schema))
        files.append(file)
    for start in range(0, positions.rows, GROUP_ROWS):
        lines = _LINES.read_all(scratch, files, range(start, start + GROUP_ROWS))
        yield from lines.sort_by("number")["text"].to_pylist()


def _best_first(values: pd.DataFrame) -> pd.DataFrame:
    """Return each position with its moves as one text, such as " G8:+18; H1:+12;"."""
    values = values.sort_values(["margin", "move"], ascending=[False, True])
    margins = values.margin.map({margin: f":{margin:+d};" for margin in range(-64, 65)}).astype("str")
    items = values[_POSITION].assign(item=" " + values.move.replace("pass", "ps").str.upper() + margins)
    schema = pa.schema(dict.fromkeys(items.columns, pa.string()))
    lists = (
        pa.Table.from_pandas(items, schema)
        .group_by(_POSITION, use_threads=False)
        .aggregate([("item", "list")])
    )
    found: pd.DataFrame = (
        lists.select(_POSITION).append_column("values", pc.binary_join(lists["item_list"], "")).to_pandas()
    )
    return found
