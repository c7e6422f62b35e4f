"""Look the questions up in the store, bucket by bucket, and list those that need search.

A bucket is a range of hashes, so its task sees every repeat of a question, all that is known of it, and its
rows in the old tables.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from ..files import StoragePath
from ..options.table import QUESTION_COLUMNS
from ..repair import format_1_stores, repair_store
from ..store.answers import facts_in, known_of, merged
from ..store.checkpoints import usable, with_checkpoints
from ..store.keys import distinct, look_up
from ..store.segments import Segment, by_bucket, read_segments, segments_in
from ..store.shuffle import ScratchFiles, Spilled, buckets
from ..support.arrays import extended, united, values, with_columns
from ..tables.folder import Folder
from ..tables.parse_rows import keys_of_rows
from ..tables.parts import Part, is_intact
from ..tables.schema import ANSWER, KEY
from ..tables.state import FolderState
from .context import Job, TaskContext
from .read import CHUNK_KEYS, Reading
from .scheduler import RowRange

_OLD_KEYS = ScratchFiles("old", extended(KEY, source=pa.string(), ply=pa.int64(), rows=pa.int64()), "hash")
# For each bucket: every chunk's questions, and those that need search, with the `seconds` at which to stop.
ASKED = ScratchFiles("asked", CHUNK_KEYS.schema, block_rows=2**20)
TO_SEARCH = ScratchFiles(
    "search", extended(ANSWER, until=pa.float64(), also_prove=pa.uint64(), checkpoint=pa.binary())
)


@dataclass
class Unasked:
    """The rows of the old tables whose questions are no longer asked."""

    rows: int = 0
    sources: set[str] = field(default_factory=set)
    n: set[int] = field(default_factory=set)
    plies: set[int] = field(default_factory=set)

    def add(self, other: "Unasked") -> None:
        self.rows += other.rows
        self.sources |= other.sources
        self.n |= other.n
        self.plies |= other.plies


class ToSearch(NamedTuple):
    unseen: list[RowRange]  # these have no row yet, so they go first
    bounded: list[RowRange]  # these ran out of time before
    most_turns: int  # the largest N among them


@dataclass(frozen=True)
class JobPlan:
    reading: Reading
    buckets: list[range]
    questions: int  # distinct ones
    to_search: ToSearch
    old_rows: int  # that could be read
    old_sources: set[str]
    unasked: Unasked
    store_needs_repair: bool
    damaged: set[StoragePath]
    warnings: list[str]

    @property
    def dropped_rows(self) -> int:
        return max(self.unasked.rows, self.old_rows - self.reading.rows)


class _Found(NamedTuple):
    """In one bucket."""

    questions: int
    to_search: ToSearch
    unasked: Unasked
    damaged: list[StoragePath]


def look_up_answers(job: Job, state: FolderState, reading: Reading) -> JobPlan:
    folder = job.request.folder
    scans = job.map("scan", _scan_old_part, [(folder, *each) for each in enumerate(state.parts)])
    stored = sum(segment.rows for segment in segments_in(folder.answers))
    ranges = buckets(max(reading.rows, state.rows, stored), job.context.sizes.bucket)
    found = _look_up(job, reading, [name for keys, _ in scans for name in keys.files], ranges)
    unasked = Unasked()
    for bucket in found:
        unasked.add(bucket.unasked)
    damaged = [part.place for part, (keys, _) in zip(state.parts, scans, strict=True) if keys.damaged]
    damaged += [place for bucket in found for place in bucket.damaged]
    store_is_damaged = any(place.parent == folder.answers for place in damaged)
    return JobPlan(
        reading,
        ranges,
        questions=sum(bucket.questions for bucket in found),
        to_search=_all_to_search(found),
        old_rows=sum(keys.rows for keys, _ in scans),
        old_sources={source for _, sources in scans for source in sources},
        unasked=unasked,
        store_needs_repair=store_is_damaged
        or not state.store_backs_the_tables
        or bool(format_1_stores(folder)),
        damaged=set(damaged),
        warnings=[*state.warnings, *(f"{place} is damaged" for place in damaged)],
    )


def repair_and_look_up_again(job: Job, state: FolderState, plan: JobPlan) -> JobPlan:
    """The store must know all that the old tables do, or a proved row could give way to a weaker one."""
    context = job.context
    warnings = repair_store(
        job.request.folder, state, job.pool, context.scratch, context.store, context.sizes.bucket
    )
    to_search = _all_to_search(_look_up(job, plan.reading, [], plan.buckets))
    return replace(plan, to_search=to_search, warnings=plan.warnings + warnings)


def _all_to_search(found: Sequence[_Found]) -> ToSearch:
    unseen = [rows for bucket in found for rows in bucket.to_search.unseen]
    bounded = [rows for bucket in found for rows in bucket.to_search.bounded]
    return ToSearch(unseen, bounded, max(bucket.to_search.most_turns for bucket in found))


def _look_up(job: Job, reading: Reading, old_files: list[str], ranges: list[range]) -> list[_Found]:
    stores = {job.request.folder.answers, job.context.store}  # they differ for an estimate
    segments = by_bucket([segment for store in stores for segment in segments_in(store)], ranges)
    checkpoints = by_bucket(usable(segments_in(job.request.folder.checkpoints)), ranges)
    asked = job.gathered(CHUNK_KEYS, [chunk.name for chunk in reading.chunks], ranges)
    calls = zip(count(), ranges, asked, job.gathered(_OLD_KEYS, old_files, ranges), segments, checkpoints)
    return job.map("lookup", _look_up_bucket, calls)


def _look_up_bucket(
    context: TaskContext,
    number: int,
    bucket: range,
    key_files: Sequence[object],
    old_files: Sequence[object],
    segments: Sequence[Segment],
    checkpoints: Sequence[Segment],
) -> _Found:
    asked = CHUNK_KEYS.read_all(context.scratch, key_files, bucket)
    ASKED.write(context.scratch, number, asked)
    old = _OLD_KEYS.read_all(context.scratch, old_files, bucket)
    stored, damaged = read_segments(segments, bucket)
    stored = merged(stored)

    numbers, firsts = distinct(asked)
    known, also_prove = (
        known_of(asked.take(firsts), stored),
        united(values(asked, "also_prove"), numbers, len(firsts)),
    )
    until = values(known, "seconds") + (context.settings.time_limit or np.inf)
    is_solved = facts_in(known).meet(context.settings.goal, also_prove)
    unsolved = with_columns(known, until=until, also_prove=also_prove).filter(~is_solved)
    timed_out = values(unsolved, "timed_out")

    def listed(name: str, questions: pa.Table) -> list[RowRange]:
        ranges: list[RowRange] = []
        for rows in with_checkpoints(questions, checkpoints, bucket, damaged):
            ranges.append(RowRange(f"{number}-{name}-{len(ranges)}", range(len(rows))))
            TO_SEARCH.write(context.scratch, ranges[-1].file, rows)
        return ranges

    to_search = ToSearch(
        listed("unseen", unsolved.filter(~timed_out)),
        listed("bounded", unsolved.filter(timed_out)),
        int(values(unsolved, "n").max(initial=0)),
    )
    return _Found(len(known), to_search, _unasked(old, known), damaged)


def _unasked(old: pa.Table, asked: pa.Table) -> Unasked:
    if not len(old):
        return Unasked()
    gone = old.filter(look_up(old, asked) < 0)
    sources, n, plies = (set(gone[name].unique().drop_null().to_pylist()) for name in ("source", "n", "ply"))
    return Unasked(int(values(gone, "rows").sum()), sources, n, plies)


def _scan_old_part(context: TaskContext, folder: Folder, number: int, part: Part) -> tuple[Spilled, set[str]]:
    """Which questions its rows ask, and from which sources. A part of another table is only checked."""
    sources = set[str]()
    if part.table != "positions":
        return Spilled([], 0, not is_intact(part)), sources

    def with_keys(rows: pa.Table) -> pa.Table:
        rows, keys = keys_of_rows(rows)
        sources.update(rows["source"].unique().drop_null().to_pylist())
        columns = {name: keys[name] for name in KEY.names} | {name: rows[name] for name in ("source", "ply")}
        return pa.table(columns | {"rows": np.ones(len(rows), int)}, _OLD_KEYS.schema)

    batches = map(with_keys, folder.read(part, ["source", "ply", *QUESTION_COLUMNS]))
    return _OLD_KEYS.spill(context.scratch, number, batches, context.sizes.chunk, _fold_repeats), sources


def _fold_repeats(rows: pa.Table) -> pa.Table:
    """So that one common question cannot swell its bucket."""
    hashes = np.sort(values(rows, "hash"))
    if not (hashes[1:] == hashes[:-1]).any():
        return rows
    groups = rows.group_by([*KEY.names, "source", "ply"], use_threads=False)
    return groups.aggregate([("rows", "sum")]).rename_columns(_OLD_KEYS.schema.names)
