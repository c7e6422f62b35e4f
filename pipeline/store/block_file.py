"""A file of sorted rows, any range of which can be read and checked without the rest.

It is an index, the blocks, and the index again. A block is an Arrow record batch, compressed with zstd.
The index gives each block's range and checksum, and has a checksum of its own.
"""

import hashlib
import struct
from collections.abc import Iterator
from functools import cached_property

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ..files import StoragePath
from ..support.arrays import values
from ..support.errors import Failed

EVERYTHING = range(2**64)
CHECKSUM_BYTES = 16
BLOCK_ROWS = 1024

_BLOCK = np.dtype(
    [
        ("first", "<u8"),
        ("last", "<u8"),
        ("start", "<i8"),  # from the end of the first index
        ("stop", "<i8"),
        ("unpacked", "<i8"),
        ("checksum", f"V{CHECKSUM_BYTES}"),
    ]
)
_LENGTH = struct.Struct("<I")
_FIRST_READ = 32_768  # enough for the index, as a rule
_CODEC = pa.Codec("zstd", 1)
Index = NDArray[np.void]


def checksum(*pieces: bytes | memoryview) -> bytes:
    digest = hashlib.sha256()
    for piece in pieces:
        digest.update(piece)
    return digest.digest()[:CHECKSUM_BYTES]


def encode_blocks(rows: pa.Table, by: str | None = None, block_rows: int = BLOCK_ROWS) -> bytes:
    """Return the file's bytes for rows that are sorted by the column `by`, or else indexed by row number."""
    order = values(rows, by) if by else np.arange(len(rows))
    batches = rows.combine_chunks().to_batches(block_rows)
    blocks, entries, row, at = [], [], 0, 0
    for batch in filter(len, batches):
        plain = batch.serialize()
        blocks.append(block := _CODEC.compress(plain, asbytes=True))
        entries.append(
            (order[row], order[row + len(batch) - 1], at, at + len(block), len(plain), checksum(block))
        )
        row, at = row + len(batch), at + len(block)
    index = np.array(entries, _BLOCK).tobytes()
    index += checksum(index)
    length = _LENGTH.pack(len(index))
    return b"".join([length, index, *blocks, index, length])


def _checked_index(data: bytes) -> Index | None:
    entries, stored = data[:-CHECKSUM_BYTES], data[-CHECKSUM_BYTES:]
    return np.frombuffer(entries, _BLOCK) if checksum(entries) == stored else None


class SortedBlockFile:
    """A reader of one block file. It leaves out the blocks that are damaged, and sets `damaged`."""

    def __init__(self, place: StoragePath, schema: pa.Schema, by: str | None, whole: bool = False) -> None:
        """Prepare to read. If `whole`, fetch the file in one request, for a caller that wants all of it."""
        self.place, self._schema, self._by, self._whole = place, schema, by, whole
        self.damaged = False

    @cached_property
    def _head(self) -> bytes:
        return self.place.read(0, None if self._whole else _FIRST_READ)

    def _bytes(self, start: int, stop: int) -> bytes:
        return self._head[start:stop] if stop <= len(self._head) else self.place.read(start, stop)

    def _first_index(self) -> Index | None:
        length = int.from_bytes(self._head[: _LENGTH.size], "little")
        if length > _FIRST_READ and length > getattr(self.place.examine(), "size", 0):
            return None
        return _checked_index(self._bytes(_LENGTH.size, _LENGTH.size + length))

    def _last_index(self) -> Index | None:
        tail = self._head if self._whole or len(self._head) < _FIRST_READ else self.place.read(-_FIRST_READ)
        length = int.from_bytes(tail[-_LENGTH.size :], "little") + _LENGTH.size
        if length > len(tail):
            tail = self.place.read(-length)
        return _checked_index(tail[-length : -_LENGTH.size])

    @cached_property
    def _index(self) -> Index:
        if (index := self._first_index()) is None:
            self.damaged, index = True, self._last_index()
        return np.zeros(0, _BLOCK) if index is None else index

    def check_last_index(self) -> None:
        self.damaged |= self._last_index() is None

    def _overlapping(self, wanted: range) -> Index:
        first, last = np.uint64(wanted.start), np.uint64(wanted.stop - 1)
        return self._index[(self._index["last"] >= first) & (self._index["first"] <= last)]

    def unpacked_bytes(self, wanted: range) -> int:
        return int(self._overlapping(wanted)["unpacked"].sum())

    def _blocks(self, wanted: range) -> Iterator[tuple[int, int, int, memoryview]]:
        """Yield each sound block that overlaps `wanted`: its range, its unpacked size and its bytes."""
        if not (blocks := self._overlapping(wanted).tolist()):
            return
        before, offset = _LENGTH.size + self._index.nbytes + CHECKSUM_BYTES, blocks[0][2]
        data = memoryview(self._bytes(before + offset, before + blocks[-1][3]))
        for lowest, highest, start, stop, unpacked, stored in blocks:
            if checksum(block := data[start - offset : stop - offset]) == stored:
                yield lowest, highest, unpacked, block
            else:
                self.damaged = True

    def is_intact(self) -> bool:
        self.check_last_index()
        return len(list(self._blocks(EVERYTHING))) == len(self._index) and not self.damaged

    def batches(self, wanted: range) -> Iterator[pa.RecordBatch]:
        first, last = np.uint64(wanted.start), np.uint64(wanted.stop - 1)
        for lowest, highest, unpacked, block in self._blocks(wanted):
            batch = pa.ipc.read_record_batch(_CODEC.decompress(block, unpacked), self._schema)
            if lowest not in wanted or highest not in wanted:
                order = batch[self._by].to_numpy() if self._by else np.arange(lowest, highest + 1)
                order = order.astype(np.uint64)
                batch = batch[order.searchsorted(first) : order.searchsorted(last, "right")]
            yield batch

    def read_matching(self, wanted: NDArray[np.uint64]) -> pa.Table:
        """Return the rows that are sorted under one of these values, which are sorted too.

        Only the blocks that could have them are read.
        """
        assert self._by
        firsts, lasts = self._index["first"], self._index["last"]
        is_needed = wanted.searchsorted(firsts) < wanted.searchsorted(lasts, "right")
        edges = np.flatnonzero(np.diff(is_needed, prepend=False, append=False)).reshape(-1, 2)
        found = []
        for start, stop in edges.tolist():
            for batch in self.batches(range(int(firsts[start]), int(lasts[stop - 1]) + 1)):
                order = batch[self._by].to_numpy()
                found.append(batch.filter(wanted.take(wanted.searchsorted(order), mode="clip") == order))
        return pa.Table.from_batches(found, self._schema)

    def read(self, wanted: range = EVERYTHING) -> pa.Table:
        return pa.Table.from_batches(self.batches(wanted), self._schema)

    def read_intact(self, wanted: range = EVERYTHING) -> pa.Table:
        """Read a file that this run wrote and cannot do without. Raise Failed if it is damaged."""
        rows = self.read(wanted)
        if self.damaged:
            raise Failed(f"{self.place} was damaged during the run. Run the same command again")
        return rows
