"""The rows of a table that is in memory as columns: as arrays where they are plain, and otherwise singly."""

from collections.abc import Iterator, Mapping

import pyarrow as pa

from ....solver.rules.notation import Boards, format_boards
from ..records import Record
from ..text.bulk import read_columns, stretches, suits
from .layout import Layout

ONLY_BOARDS = Layout(["board"], {"board": 0})


def read_batch(layout: Layout, columns: Mapping[int, pa.Array]) -> Iterator[Record]:
    """The rows of a table that has no lines, from trimmed text for each column that the layout uses."""

    def singly(span: slice) -> Iterator[Record]:
        for row in zip(*(column[span].to_pylist() for column in columns.values()), strict=True):
            yield layout.read(None, dict(zip(columns, row, strict=True)))

    if not suits(layout):
        yield from singly(slice(None))
        return
    plain, positions = read_columns(layout, columns)
    for span, is_run in stretches(plain):
        yield from [positions.cut(span)] if is_run else singly(span)


def board_column(black: Boards, white: Boards) -> pa.Array:
    return pa.array(format_boards(black, white), pa.binary(64)).cast(pa.string())


def flattened(rows: pa.Table) -> pa.Table:
    """The fields of a struct count as columns, with names like meta.to_move."""
    while any(pa.types.is_struct(kind) for kind in rows.schema.types):
        rows = rows.flatten()
    return rows


def without_views(rows: pa.Table) -> pa.Table:
    """Polars has its text as views, which neither pandas nor Parquet knows."""
    for at, column in enumerate(rows.columns):
        if pa.types.is_dictionary(column.type) and column.type.value_type == pa.string_view():
            column = column.cast(pa.dictionary(column.type.index_type, pa.large_string()))
        elif column.type != pa.string_view():
            continue
        rows = rows.set_column(at, rows.column_names[at], column.cast(pa.large_string()))
    return rows
