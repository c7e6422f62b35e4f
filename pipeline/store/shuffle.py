"""The shuffle: one set of tasks writes sorted rows to scratch files, and the next reads a range of them all.

That brings together rows that belong together, in a job that is too large for any one process. Where there
are many files, their pieces are first merged in rounds, or the reads would grow with the square of the job.
"""

import math
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from ..files import StoragePath, at_once
from ..support.arrays import joined, values
from ..support.errors import Damaged
from .block_file import BLOCK_ROWS, EVERYTHING, SortedBlockFile, encode_blocks

FAN_IN = 16  # the files that one task merges
# More files than these are merged first. A read from a disk costs far less than one from S3.
MOST_FILES, MOST_FILES_IN_S3 = 512, 32

MapTasks = Callable[[Callable[..., Any], list[tuple[Any, ...]]], list[Any]]


class Spilled(NamedTuple):
    files: list[str]
    rows: int
    damaged: bool  # The rows broke off before their end.


class ScratchFiles(NamedTuple):
    """One sort of file in a scratch folder."""

    prefix: str
    schema: pa.Schema
    sorted_by: str | None = None  # Without it, a range is of row numbers.
    block_rows: int = BLOCK_ROWS

    def write(self, scratch: StoragePath, name: object, rows: pa.Table) -> None:
        if self.sorted_by and ((order := values(rows, self.sorted_by))[1:] < order[:-1]).any():
            rows = rows.take(np.argsort(order, kind="stable"))
        data = encode_blocks(rows, self.sorted_by, self.block_rows)
        self._place(scratch, name).write(data, durable=False)

    def _place(self, scratch: StoragePath, name: object) -> StoragePath:
        """Return a file's path. The names begin in 256 ways, since S3 limits the requests to each prefix."""
        return scratch / f"{zlib.crc32(str(name).encode()) % 256:02x}-{self.prefix}-{name}"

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
        file = SortedBlockFile(self._place(scratch, name), self.schema, self.sorted_by, wanted == EVERYTHING)
        return file.read_intact(wanted)

    def read_each(
        self, scratch: StoragePath, names: Sequence[object], wanted: range = EVERYTHING
    ) -> list[pa.Table]:
        return at_once(lambda name: self.read(scratch, name, wanted), names, scratch)

    def read_all(self, scratch: StoragePath, names: Sequence[object], wanted: range = EVERYTHING) -> pa.Table:
        return joined(self.read_each(scratch, names, wanted), self.schema)

    def gathered(
        self, scratch: StoragePath, names: Sequence[object], wanted: Sequence[range], map_tasks: MapTasks
    ) -> list[Sequence[object]]:
        """Return, for each of the `wanted` ranges, a few files that have its rows in their order.

        The ranges must be in order. If there are too many files, `map_tasks` merges them first.
        """
        shares, most = [(wanted, names)], MOST_FILES_IN_S3 if scratch.in_s3 else MOST_FILES
        while any(len(ranges) > 1 and len(files) > most for ranges, files in shares):
            merges: list[tuple[Any, ...]] = []
            shares = [new for share in shares for new in _after_one_round(*share, merges)]
            map_tasks(self._merge, [(scratch, *merge) for merge in merges])
        return [files for ranges, files in shares for _ in ranges]

    def _merge(self, scratch: StoragePath, names: Sequence[object], wanted: range, merged: str) -> None:
        self.write(scratch, merged, self.read_all(scratch, names, wanted))


def _after_one_round(
    ranges: Sequence[range], files: Sequence[object], merges: list[tuple[Any, ...]]
) -> Iterator[tuple[Sequence[range], Sequence[object]]]:
    """Cut the ranges into FAN_IN shares, each with FAN_IN times fewer files. Add the work to `merges`."""
    groups = [files[start : start + FAN_IN] for start in range(0, len(files), FAN_IN)]
    step = math.ceil(len(ranges) / FAN_IN)
    for share in (ranges[start : start + step] for start in range(0, len(ranges), step)):
        span = range(share[0].start, share[-1].stop)
        names = [f"merged-{len(files)}-{span.start:x}-{number}" for number in range(len(groups))]
        merges += [(group, span, name) for group, name in zip(groups, names, strict=True)]
        yield share, names


def buckets(rows: int, most: int) -> list[range]:
    """Cut the hashes into a power of two of equal ranges, so that each has about `most` rows or fewer."""
    width = 2**64 >> ((max(rows, 1) - 1) // most).bit_length()
    return [range(start, start + width) for start in range(0, 2**64, width)]
