"""The store of answers: a folder of packs called segments, each sorted by hash and never changed.

What is known of a question is the merge of its rows in all segments, in any order. So any process may add a
segment at any time, and one is deleted only after others hold all that it held.
"""

import re
import secrets
from collections.abc import Sequence
from typing import NamedTuple

import pyarrow as pa

from pipeline.arrays import joined
from pipeline.storage import Place, at_once
from pipeline.store.pack import Pack, packed
from pipeline.store.schema import ANSWER

_NAME = re.compile(r"([0-9a-f]{16})-([0-9a-f]{16})-([0-9]{1,9})-[0-9a-f]{12}\.segment")


class Segment(NamedTuple):
    place: Place
    first: int  # hashes
    last: int
    rows: int

    def lies_within(self, bucket: range) -> bool:
        return self.first in bucket and self.last in bucket


def segments_in(folder: Place) -> list[Segment]:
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


def add_segment(folder: Place, rows: pa.Table, durable: bool = True) -> str | None:
    """`rows` are sorted by hash. Returns the segment's name, or None if there are no rows."""
    if not len(rows):
        return None
    first, last = (rows["hash"][at].as_py() for at in (0, -1))
    name = f"{first:016x}-{last:016x}-{len(rows)}-{secrets.token_hex(6)}.segment"
    (folder / name).write(packed(rows, "hash"), durable)
    return name


def read_segments(segments: Sequence[Segment], bucket: range) -> tuple[pa.Table, list[Place]]:
    """The sound rows of a bucket, not yet merged, and the segments that are damaged."""

    def read(pack: Pack) -> pa.Table:
        try:
            pack.check_last_index()
            return pack.read(bucket)
        except FileNotFoundError:
            pack.damaged = True
            return ANSWER.empty_table()

    packs = [Pack(segment.place, ANSWER, "hash") for segment in segments]
    tables = at_once(read, packs, packs[0].place) if packs else []
    return joined(tables, ANSWER), [pack.place for pack in packs if pack.damaged]
