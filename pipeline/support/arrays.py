"""Helpers for NumPy arrays and Arrow tables."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray


def values(rows: pa.Table, name: str) -> NDArray[Any]:
    column: NDArray[Any] = rows[name].to_numpy()
    return column


def joined(tables: Sequence[pa.Table], schema: pa.Schema) -> pa.Table:
    """Join the tables into one contiguous table, which is empty if there are none."""
    return pa.concat_tables(tables).combine_chunks() if tables else schema.empty_table()


def with_columns(rows: pa.Table, **columns: Any) -> pa.Table:
    for name, column in columns.items():
        rows = rows.append_column(name, column if isinstance(column, pa.Array) else pa.array(column))
    return rows


def extended(schema: pa.Schema, **types: pa.DataType) -> pa.Schema:
    return pa.schema([*schema, *types.items()])


def run_starts(ordered: NDArray[Any]) -> NDArray[np.bool_]:
    """Say for each value whether it differs from the one before it. The first always does."""
    starts = np.ones(len(ordered), bool)
    starts[1:] = ordered[1:] != ordered[:-1]
    return starts


def united(masks: NDArray[np.uint64], groups: NDArray[Any], count: int) -> NDArray[np.uint64]:
    """Return, for each of `count` groups, the bits that any of its masks has."""
    found, has_any = np.zeros(count, np.uint64), masks != 0
    np.bitwise_or.at(found, groups[has_any], masks[has_any])
    return found


def ranks(groups: NDArray[np.int64]) -> NDArray[np.int64]:
    """Return, for each item, how many of its group come before it."""
    order, found = np.argsort(groups, kind="stable"), np.empty(len(groups), np.int64)
    places = np.arange(len(groups))
    start_of_group = np.maximum.accumulate(np.where(run_starts(groups[order]), places, 0))
    found[order] = places - start_of_group
    return found
