"""The store of answers: a folder of block files called segments, each sorted by hash and never changed.

What is known of a question is the merge of its rows in all segments, in any order. So any process may add a
segment at any time, and one is deleted only after others hold all that it held.
"""

import re
import secrets
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from ..files import StoragePath, at_once
from ..support.arrays import joined, values
from .block_file import BLOCK_ROWS, SortedBlockFile, encode_blocks
from .keys import Hashes
from .schema import ANSWER, SEGMENT_VERSION, check_version

# Before `.segment` comes a tag: the format, or for checkpoints the search's digest. It may be missing.
_NAME = re.compile(r"([0-9a-f]{16})-([0-9a-f]{16})-([0-9]{1,9})-[0-9a-f]{12}(?:\.(\w+))?\.segment")
CURRENT = f"v{SEGMENT_VERSION}"


class Segment(NamedTuple):
    place: StoragePath
    first: int  # the lowest hash
    last: int  # the highest
    rows: int
    tag: str | None

    def open(self, schema: pa.Schema = ANSWER, whole: bool = False) -> SortedBlockFile:
        return SortedBlockFile(self.place, schema, "hash", whole)

    def is_intact(self) -> bool:
        return self.open(whole=True).is_intact()

    def lies_within(self, bucket: range) -> bool:
        return self.first in bucket and self.last in bucket


def segments_in(folder: StoragePath) -> list[Segment]:
    """List the segments of every format. A newer format than ours is refused."""
    names = (_NAME.fullmatch(entry.name) for entry in folder.entries())
    segments = [
        Segment(folder / each[0], int(each[1], 16), int(each[2], 16), int(each[3]), each[4])
        for each in names
        if each
    ]
    for segment in segments:
        if version := re.fullmatch("v([0-9]+)", segment.tag or ""):
            check_version(segment.place, int(version[1]))
    return segments


def current(segments: Sequence[Segment]) -> list[Segment]:
    """Keep the segments of answers that are in today's format. A migration copies the others into it."""
    return [segment for segment in segments if segment.tag == CURRENT]


def by_bucket(segments: Sequence[Segment], buckets: Sequence[range]) -> list[list[Segment]]:
    width, found = buckets[0].stop, [list[Segment]() for _ in buckets]
    for segment in segments:
        for overlapping in found[segment.first // width : segment.last // width + 1]:
            overlapping.append(segment)
    return found


def add_segment(
    folder: StoragePath, rows: pa.Table, tag: str = CURRENT, block_rows: int = BLOCK_ROWS
) -> str | None:
    """Write the rows as a new segment, sorted by hash. Return its name, or None if there are no rows."""
    if not len(rows):
        return None
    hashes = values(rows, "hash")
    if (hashes[1:] < hashes[:-1]).any():
        rows = rows.sort_by("hash")
    first, last = (rows["hash"][at].as_py() for at in (0, -1))
    name = f"{first:016x}-{last:016x}-{len(rows)}-{secrets.token_hex(6)}.{tag}.segment"
    (folder / name).write(encode_blocks(rows, "hash", block_rows))
    return name


def read_segments(
    segments: Sequence[Segment], bucket: range, schema: pa.Schema = ANSWER
) -> tuple[pa.Table, list[StoragePath]]:
    """Return the sound rows of a bucket, not yet merged, and the segments that are damaged."""

    def read(file: SortedBlockFile) -> pa.Table:
        file.check_last_index()
        return file.read(bucket)

    return _from_each([each.open(schema, whole=each.lies_within(bucket)) for each in segments], read, schema)


def probe_segments(
    segments: Sequence[Segment], hashes: Hashes, schema: pa.Schema = ANSWER
) -> tuple[pa.Table, list[StoragePath]]:
    """Like `read_segments`, but return only the rows with these hashes, which are sorted."""
    files = [
        each.open(schema)
        for each in segments
        if hashes.searchsorted(np.uint64(each.first)) < hashes.searchsorted(np.uint64(each.last), "right")
    ]
    return _from_each(files, lambda file: file.read_matching(hashes), schema)


def _from_each(
    files: Sequence[SortedBlockFile], read: Callable[[SortedBlockFile], pa.Table], schema: pa.Schema
) -> tuple[pa.Table, list[StoragePath]]:
    def read_if_there(file: SortedBlockFile) -> pa.Table:
        try:
            return read(file)
        except FileNotFoundError:
            file.damaged = True
            return schema.empty_table()

    found = at_once(read_if_there, files, files[0].place) if files else []
    return joined(found, schema), [file.place for file in files if file.damaged]


def unpacked_bytes(segments: Sequence[Segment], bucket: range) -> int:
    """Return the memory that reading this bucket would take, according to the segments' indexes."""

    def of_one(segment: Segment) -> int:
        try:
            return segment.open().unpacked_bytes(bucket)
        except FileNotFoundError:
            return 0  # Reading it will name it as damaged.

    return sum(at_once(of_one, segments, segments[0].place)) if segments else 0
