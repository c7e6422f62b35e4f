"""Helpers for tables that are in memory as Arrow's arrays."""

import pyarrow as pa

from ....solver.rules.notation import Boards, format_boards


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
