"""Rows that wait on disk, and come back in groups small enough for memory, with equal keys together."""

from collections.abc import Iterator, Sequence

import pandas as pd
import pyarrow as pa

from ..files import StoragePath
from ..support.arrays import extended, joined, with_columns
from .shuffle import ScratchFiles, buckets

GROUP_ROWS = 2**17
_HASH = "hash"


class Spill:
    def __init__(self, place: StoragePath, schema: pa.Schema, key: Sequence[str]) -> None:
        self._place, self._schema, self._key = place, schema, list(key)
        self._waiting: list[pa.Table] = []
        self._files = ScratchFiles("rows", extended(schema, **{_HASH: pa.uint64()}), _HASH)
        self._written = 0
        self.rows = 0

    def add(self, frame: pd.DataFrame) -> None:
        rows = pa.Table.from_pandas(frame, self._schema, preserve_index=False).replace_schema_metadata()
        hashes = pd.util.hash_pandas_object(_frame(rows.select(self._key)), index=False).to_numpy()
        self._waiting.append(with_columns(rows, **{_HASH: hashes}))
        self.rows += len(rows)
        if sum(map(len, self._waiting)) >= GROUP_ROWS:
            self._write()

    def _write(self) -> None:
        if self._waiting:
            self._files.write(self._place, self._written, joined(self._waiting, self._files.schema))
            self._waiting, self._written = [], self._written + 1

    def group(self, bucket: range) -> pd.DataFrame:
        self._write()
        return _frame(self._files.read_all(self._place, range(self._written), bucket).drop_columns(_HASH))


def _frame(rows: pa.Table) -> pd.DataFrame:
    frame: pd.DataFrame = rows.to_pandas(
        types_mapper={
            pa.int64(): pd.Int64Dtype(),
            pa.uint64(): pd.UInt64Dtype(),
            pa.bool_(): pd.BooleanDtype(),
        }.get
    )
    return frame


def in_groups(*spills: Spill) -> Iterator[list[pd.DataFrame]]:
    """Yield, for one share of the keys after another, each spill's rows with those keys."""
    for bucket in buckets(max(spill.rows for spill in spills), GROUP_ROWS):
        yield [spill.group(bucket) for spill in spills]
