"""Where the search of each unfinished question stopped, so that the next run can go on from there.

A checkpoint may be hundreds of times the size of an answer, so they have segments of their own, which are
read in pieces. Losing one costs only time.
"""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...solver.jit import SOURCE_DIGEST
from ..files import StoragePath
from ..support.arrays import joined, values, with_columns
from .keys import distinct, look_up
from .schema import CHECKPOINT
from .segments import Segment, add_segment, read_segments, unpacked_bytes

_BYTES_AT_ONCE = 2**23
CHECKPOINT_BLOCK_ROWS = 64
_SEGMENTS_AT_ONCE = 64


def usable(segments: Sequence[Segment]) -> list[Segment]:
    """Keep the segments that this version of the search wrote, since it would misread any others."""
    return [segment for segment in segments if segment.tag == SOURCE_DIGEST]


def checkpoint_rows(answers: pa.Table, checkpoints: Mapping[int, bytes]) -> pa.Table:
    """Return a row for each checkpoint that is not empty. `checkpoints` are keyed by row of `answers`."""
    saved = {at: each for at, each in checkpoints.items() if each}
    rows = answers.take(np.array(list(saved), np.int64))
    return with_columns(rows, checkpoint=pa.array(saved.values(), pa.binary())).select(CHECKPOINT.names)


def add_checkpoints(folder: StoragePath, rows: pa.Table) -> None:
    """Store checkpoints. Call this before storing their answers, which make the older checkpoints stale."""
    add_segment(folder, rows.select(CHECKPOINT.names), SOURCE_DIGEST, CHECKPOINT_BLOCK_ROWS)


def with_checkpoints(
    answers: pa.Table, segments: Sequence[Segment], bucket: range, damaged: list[StoragePath]
) -> Iterator[pa.Table]:
    """Yield a bucket's answers, which are sorted by hash, in pieces and with a column `checkpoint`.

    That is null unless there is one that no later search has overtaken. So it is null for a solved question.
    Any segments that are damaged are added to `damaged`.
    """
    if not values(answers, "nodes").any():  # A question that was never searched has no checkpoint.
        segments = ()
    shares = 1 + unpacked_bytes(segments, bucket) // _BYTES_AT_ONCE
    edges = [bucket.start + (bucket.stop - bucket.start) * share // shares for share in range(shares + 1)]
    cuts = values(answers, "hash").searchsorted(np.array(edges[:-1], np.uint64)).tolist()
    for share, (start, stop) in enumerate(zip(cuts, [*cuts[1:], len(answers)], strict=True)):
        rows = answers[start:stop]
        hashes = range(edges[share], edges[share + 1])
        saved = _latest(segments if values(rows, "nodes").any() else (), hashes, damaged)
        found = look_up(rows, saved) if len(saved) else np.full(len(rows), -1)
        nodes_then = np.append(values(saved, "nodes"), -1)[found]  # -1 where there is none
        is_overtaken = nodes_then < values(rows, "nodes")
        if len(rows):
            yield rows.append_column(
                "checkpoint", saved["checkpoint"].take(pa.array(found, mask=is_overtaken))
            )


def _latest(segments: Sequence[Segment], hashes: range, damaged: list[StoragePath]) -> pa.Table:
    """Return each question's latest checkpoint. A long search saves one every few seconds."""
    latest = CHECKPOINT.empty_table()
    segments = [each for each in segments if each.first < hashes.stop and each.last >= hashes.start]
    for start in range(0, len(segments), _SEGMENTS_AT_ONCE):
        rows, unsound = read_segments(segments[start : start + _SEGMENTS_AT_ONCE], hashes, CHECKPOINT)
        damaged += unsound
        rows = joined([latest, rows], CHECKPOINT).sort_by([("nodes", "descending")])
        latest = rows.take(distinct(rows).firsts)
    return latest


def compact_checkpoints(
    folder: StoragePath, answers: pa.Table, segments: Sequence[Segment], bucket: range
) -> list[StoragePath]:
    """Copy a bucket's checkpoints that are still of use, so that `segments` can go.

    Return the segments that are damaged.
    """
    damaged: list[StoragePath] = []
    if not segments:
        return damaged
    for rows in with_checkpoints(answers, segments, bucket, damaged):
        add_checkpoints(folder, rows.filter(pc.is_valid(rows["checkpoint"])))
    return damaged
