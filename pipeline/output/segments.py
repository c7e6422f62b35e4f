"""The store of answers: a folder of block files called segments, each sorted by hash and never changed.

What is known of a question is the merge of its rows in all segments, in any order. So any process may add a
segment at any time, and one is deleted only after others hold all that it held.
"""

import re
import secrets
from collections.abc import Sequence
from typing import NamedTuple

import pyarrow as pa

from pipeline.arrays import joined
from pipeline.output.block_file import SortedBlockFile, encode_blocks
from pipeline.output.schema import ANSWER
from pipeline.storage import StoragePath, at_once

_NAME = re.compile(r"([0-9a-f]{16})-([0-9a-f]{16})-([0-9]{1,9})-[0-9a-f]{12}\.segment")


class Segment(NamedTuple):
    place: StoragePath
    first: int  # hashes
    last: int
    rows: int

    def lies_within(self, bucket: range) -> bool:
        return self.first in bucket and self.last in bucket


def segments_in(folder: StoragePath) -> list[Segment]:
    names = (_NAME.fullmatch(entry.name) for entry in folder.entries())
    return [
        Segment(folder / each[0], int(each[1], 16), int(each[2], 16), int(each[3])) for each in names if each
    ]


def by_bucket(segments: Sequence[Segment], buckets: Sequence[range]) -> list[list[Segment]]:
    width, found = buckets[0].stop, [list[Segment]() for _ in buckets]
    for segment in segments:
        for overlapping in found[segment.first // width : segment.last // width + 1]:
            overlapping.append(segment)
    return found


def add_segment(folder: StoragePath, rows: pa.Table) -> str | None:
    """`rows` are sorted by hash. Returns the segment's name, or None if there are no rows."""
    if not len(rows):
        return None
    first, last = (rows["hash"][at].as_py() for at in (0, -1))
    name = f"{first:016x}-{last:016x}-{len(rows)}-{secrets.token_hex(6)}.segment"
    (folder / name).write(encode_blocks(rows, "hash"))
    return name


def read_segments(segments: Sequence[Segment], bucket: range) -> tuple[pa.Table, list[StoragePath]]:
    """The sound rows of a bucket, not yet merged, and the segments that are damaged."""

    def read(file: SortedBlockFile) -> pa.Table:
        try:
            file.check_last_index()
            return file.read(bucket)
        except FileNotFoundError:
            file.damaged = True
            return ANSWER.empty_table()

    files = [SortedBlockFile(segment.place, ANSWER, "hash") for segment in segments]
    tables = at_once(read, files, files[0].place) if files else []
    return joined(tables, ANSWER), [file.place for file in files if file.damaged]
