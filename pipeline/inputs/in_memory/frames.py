"""Read many boards in memory. Every form is first made into a DataFrame."""

from collections.abc import Iterable, Iterator, Mapping, Set
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ....solver.questions.columns import Keys
from ...options.reading_choices import Choices
from ...options.settings import Settings
from ...support.errors import Refused
from ..batch import Batch
from ..symbols.digits import ARRAY_SHAPES, discs_in, is_boards
from ..tables.arrays import board_column, flattened, without_views
from ..tables.bitboards import BITS
from ..tables.cells import cell_text
from ..tables.columns import SAMPLE_ROWS, find_layout
from ..tables.rows import TableReader
from .asked import FORMS, Asked, asked_by, refusing_bad_boards
from .cells import board_as_text, cells_of, has_named_cells, holds_numbers, is_null

_ROWS_AT_ONCE = 65_536


def index_of(boards: Any) -> "pd.Index[Any]":
    return boards.index if isinstance(boards, pd.DataFrame | pd.Series) else pd.RangeIndex(len(boards))


def listed(boards: Any) -> Any:
    """Return the boards as something that has a length, and one board in each place."""
    if isinstance(boards, pd.DataFrame | pd.Series):
        return boards
    if hasattr(boards, "__arrow_c_stream__") or hasattr(boards, "__arrow_c_array__"):
        return _from_arrow(pa.chunked_array(boards))
    if isinstance(boards, str | bytes | Mapping | Set) or not np.iterable(boards):
        raise Refused(
            f"the boards are a DataFrame, Series, list or array, not a {type(boards).__name__}. {FORMS}"
        )
    if isinstance(boards, np.ndarray):
        if holds_numbers(boards) and not is_boards(boards.shape) and boards.shape[1:] != (2,) and boards.size:
            raise Refused(f"an array of boards has the shape {ARRAY_SHAPES}, not {boards.shape}. {FORMS}")
        return np.asarray(boards)
    boards = [board.as_py() if isinstance(board, pa.Scalar) else board for board in boards]
    is_rows = bool(boards) and all(map(_is_a_row, boards))
    return pd.DataFrame([cells_of(row) for row in boards], dtype=object) if is_rows else boards


def _from_arrow(items: pa.ChunkedArray) -> Any:
    if pa.types.is_struct(items.type):  # as the rows of a table are
        table = pa.table(items.flatten(), [field.name for field in items.type])
        return without_views(flattened(table)).to_pandas(types_mapper=pd.ArrowDtype)
    return without_views(pa.table({"board": items})).to_pandas(types_mapper=pd.ArrowDtype).board


def _is_a_row(board: Any) -> bool:
    is_a_named_series = isinstance(board, pd.Series) and not pd.api.types.is_integer_dtype(board.index)
    return has_named_cells(board) or is_a_named_series


def _table_of(boards: Any, symbols: tuple[str, ...], board_name: str) -> pd.DataFrame:
    if holds_numbers(boards) and is_boards(boards.shape):
        return pd.DataFrame(
            {"board": pd.arrays.ArrowExtensionArray(board_column(*discs_in(boards, symbols)))}
        )
    if isinstance(boards, np.ndarray) and boards.dtype.kind in "iu":
        return pd.DataFrame(boards, columns=list(BITS))
    if isinstance(boards, pd.DataFrame):
        table = boards.copy(deep=False)
    else:
        table = pd.DataFrame(
            {"board": boards if isinstance(boards, pd.Series) else pd.Series(list(boards), dtype=object)}
        )
    for at, name in enumerate(table.columns):
        if (
            str(name).lower() == board_name.lower()
            and pd.api.types.infer_dtype(table.iloc[:, at], skipna=False) != "string"
        ):
            cells = enumerate(table.iloc[:, at])
            table.isetitem(at, [board_as_text(index, cell, symbols) for index, cell in cells])
    for level in index_of(boards).names:  # as a file would have them
        if isinstance(level, str) and level not in table.columns:
            table[level] = table.index.get_level_values(level)
    return table


def _with_sides(table: pd.DataFrame, sides: Any) -> pd.DataFrame:
    if isinstance(sides, pd.Series) and not sides.index.equals(table.index):
        if not sides.index.is_unique or not table.index.isin(sides.index).all():
            raise Refused("to_move is a Series, which is matched by its index, and that is not the boards'")
        sides = sides.reindex(table.index)
    sides = sides.to_pylist() if isinstance(sides, pa.Array | pa.ChunkedArray) else sides
    if len(sides := list(sides)) != len(table):
        raise Refused(
            f"to_move is one side, or one for each of the {len(table):,} boards, not {len(sides):,}"
        )
    return table.loc[:, table.columns != "to_move"].assign(to_move=sides)


def _texts(column: "pd.Series[Any]") -> list[str]:
    is_typed_text = column.dtype != object and pd.api.types.is_string_dtype(column.dtype)
    if is_typed_text or pd.api.types.is_integer_dtype(column):
        cells = pa.array(column)
    else:
        cells = pa.array([None if is_null(cell) else cell_text(cell) for cell in column], pa.string())
    texts = pa.chunked_array(cells).combine_chunks().cast(pa.string())
    return list(pc.utf8_trim_whitespace(texts.fill_null("")).to_numpy(zero_copy_only=False))


def _batches(table: pd.DataFrame, choices: Choices) -> Iterator[Batch]:
    sample = [_texts(table.iloc[:SAMPLE_ROWS, at]) for at in range(table.shape[1])]
    layout = find_layout([str(name) for name in table.columns], list(zip(*sample, strict=True)), choices)
    reader = TableReader(layout)
    for start in range(0, len(table), _ROWS_AT_ONCE):
        columns = {at: _texts(table.iloc[start : start + _ROWS_AT_ONCE, at]) for at in layout.used}
        yield from reader.read(columns).until_the_doubt()


def read_one(board: Any, settings: Settings) -> Keys:
    is_one_row = isinstance(board, pd.DataFrame) and len(board) == 1
    return read_boards(board if is_one_row else listed([board]), None, settings).keys


def read_boards(boards: Any, sides: Iterable[Any] | None, settings: Settings) -> Asked:
    """`boards` come from `listed`, and are not empty. `sides` take the place of any column for the side."""
    columns, symbols = settings.choices.columns, settings.choices.symbols
    with refusing_bad_boards():
        name = columns.get("board", "board") if isinstance(boards, pd.DataFrame) else "board"
        table = _table_of(boards, symbols, name).set_axis(index_of(boards))
        if not isinstance(boards, pd.DataFrame) and "board" in table:
            columns = {**columns, "board": "board"}
        if sides is not None:
            table, columns = _with_sides(table, sides), {**columns, "to_move": "to_move"}
        return asked_by(_batches(table, Choices(columns, symbols)), settings)
