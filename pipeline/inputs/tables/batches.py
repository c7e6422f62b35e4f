"""Read a table that is in memory as columns: plain rows as arrays, and the others one by one."""

from collections.abc import Iterator, Mapping

import pyarrow as pa

from ....solver.rules.notation import Boards, format_boards
from ..records import Record
from ..text.bulk import read_columns, stretches, suits
from .layout import Layout

ONLY_BOARDS = Layout(["board"], {"board": 0})


def read_batch(layout: Layout, columns: Mapping[int, pa.Array]) -> Iterator[Record]:
    """Yield the records of rows without line numbers. `columns` has trimmed text for each used column."""

    def singly(span: slice) -> Iterator[Record]:
        for row in zip(*(column[span].to_pylist() for column in columns.values()), strict=True):
            yield layout.read(None, dict(zip(columns, row, strict=True)))

    if not suits(layout):
        yield from singly(slice(None))
        return
    plain, positions = read_columns(layout, columns)
    for span, is_run in stretches(plain):
        if is_run:
            yield positions.cut(span)
        else:
            yield from singly(span)


def board_column(black: Boards, white: Boards) -> pa.Array:
    return pa.array(format_boards(black, white), pa.binary(64)).cast(pa.string())


def flattened(rows: pa.Table) -> pa.Table:
    """Return the table with each field of a struct as a column, with a name like meta.to_move."""
    while any(pa.types.is_struct(column_type) for column_type in rows.schema.types):
        rows = rows.flatten()
    return rows


def without_views(rows: pa.Table) -> pa.Table:
    """Return the table with Polars' string views, which neither pandas nor Parquet knows, as plain text."""
    for at, column in enumerate(rows.columns):
        if pa.types.is_dictionary(column.type) and column.type.value_type == pa.string_view():
            column = column.cast(pa.dictionary(column.type.index_type, pa.large_string()))
        elif column.type != pa.string_view():
            continue
        rows = rows.set_column(at, rows.column_names[at], column.cast(pa.large_string()))
    return rows
