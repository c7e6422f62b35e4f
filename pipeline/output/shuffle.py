"""The shuffle: one set of tasks writes sorted rows to scratch files, and the next reads a range of them all.

That brings together rows that belong together, in a job that is too large for any one process.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from pipeline.arrays import joined, values
from pipeline.output.block_file import BLOCK_ROWS, EVERYTHING, SortedBlockFile, encode_blocks
from pipeline.output.parts import Damaged
from pipeline.storage import StoragePath, at_once


class Spilled(NamedTuple):
    files: list[str]
    rows: int
    damaged: bool  # the rows broke off


class ScratchFiles(NamedTuple):
    """One sort of file in a scratch folder."""

    prefix: str
    schema: pa.Schema
    sorted_by: str | None = None  # without it, a range is of row numbers
    block_rows: int = BLOCK_ROWS

    def write(self, scratch: StoragePath, name: object, rows: pa.Table) -> None:
        if self.sorted_by and ((order := values(rows, self.sorted_by))[1:] < order[:-1]).any():
            rows = rows.take(np.argsort(order, kind="stable"))
        data = encode_blocks(rows, self.sorted_by, self.block_rows)
        (scratch / f"{self.prefix}-{name}").write(data, durable=False)

    def spill(
        self,
        scratch: StoragePath,
        name: object,
        batches: Iterable[pa.Table],
        rows_per_file: int,
        fold: Callable[[pa.Table], pa.Table] = lambda rows: rows,
    ) -> Spilled:
        """Write any number of rows, up to any damage in `batches`. Each file's rows go through `fold`."""
        files, waiting, total, damaged = list[str](), list[pa.Table](), 0, False

        def flush() -> None:
            if waiting:
                files.append(f"{name}-{len(files)}")
                self.write(scratch, files[-1], fold(pa.concat_tables(waiting)))
                waiting.clear()

        try:
            for batch in batches:
                waiting.append(batch)
                total += len(batch)
                if sum(map(len, waiting)) >= rows_per_file:
                    flush()
        except Damaged:
            damaged = True
        flush()
        return Spilled(files, total, damaged)

    def read(self, scratch: StoragePath, name: object, wanted: range = EVERYTHING) -> pa.Table:
        return SortedBlockFile(scratch / f"{self.prefix}-{name}", self.schema, self.sorted_by).read_intact(
            wanted
        )

    def read_each(
        self, scratch: StoragePath, names: Sequence[object], wanted: range = EVERYTHING
    ) -> list[pa.Table]:
        return at_once(lambda name: self.read(scratch, name, wanted), names, scratch)

    def read_all(self, scratch: StoragePath, names: Sequence[object], wanted: range = EVERYTHING) -> pa.Table:
        return joined(self.read_each(scratch, names, wanted), self.schema)


def buckets(rows: int, most: int) -> list[range]:
    """Equal ranges of hashes, a power of two of them, each with about `most` of `rows` or fewer."""
    width = 2**64 >> ((max(rows, 1) - 1) // most).bit_length()
    return [range(start, start + width) for start in range(0, 2**64, width)]
