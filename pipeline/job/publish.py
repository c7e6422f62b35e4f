"""Write the tables anew from the questions and the store, and put them in the place of the old ones."""

import secrets
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import count, cycle
from typing import NamedTuple

import numpy as np

from ..files import Lock, StoragePath, at_once
from ..inputs.reading import ErrorRow
from ..migrations import delete_old_files
from ..store.answers import known_of, merged
from ..store.checkpoints import compact_checkpoints, usable
from ..store.keys import distinct
from ..store.segments import Segment, add_segment, by_bucket, current, read_segments, segments_in
from ..support.arrays import with_columns
from ..support.errors import Failed, Refused
from ..tables.commit import commit, refuse_changed_parts
from ..tables.parts import part_name
from .context import Job, TaskContext
from .lookup import ASKED, JobPlan
from .read import Chunk
from .search import Search
from .write import ANSWERED, TABLES, name_range, write_parts

SECONDS_BETWEEN_TABLES = 60.0  # at least
_PAUSE_PER_SECOND_OF_WRITING = 20  # Writing the tables then takes a twentieth of the time at most.
DRAFT_FOLDERS = 16
_SECONDS_PER_ROW = 5e-6  # This guess at one worker's speed of writing serves until that has been timed.


class Publisher:
    def __init__(self, job: Job, plan: JobPlan, lock: Lock) -> None:
        self._job, self._plan, self._lock = job, plan, lock
        self._due_at: float | None = None
        # None of these may vanish before the tables are written.
        self._segments = {each.place.name for each in current(segments_in(job.context.store))}
        # Only a finished run may drop rows.
        self.may_publish_early = not job.request.is_temporary and plan.keeps_every_row
        # This counts the rows that were last written: those of `positions` by status, and those of `errors`.
        self.counts = Counter(errors=plan.reading.errors)
        self.search_errors: list[ErrorRow] = []  # the first few

    @property
    def is_due(self) -> bool:
        if self._due_at is None:
            self._schedule(self._plan.reading.rows * _SECONDS_PER_ROW / self._job.pool.executor.workers)
        return time.monotonic() >= (self._due_at or 0)

    def _schedule(self, seconds_it_takes: float) -> None:
        self._due_at = time.monotonic() + max(
            SECONDS_BETWEEN_TABLES, _PAUSE_PER_SECOND_OF_WRITING * seconds_it_takes
        )

    def publish_early(self, search: Search) -> bool:
        """Write the tables with the questions that are done so far, and return whether they were replaced.

        If they may not be, only the store's many small segments are merged.
        """
        started = time.monotonic()
        try:
            self.publish(search, with_tables=self.may_publish_early)
        except Refused as error:  # Somebody changed a part meanwhile, which need not end the search.
            self._job.warn([str(error)])
            return False
        finally:
            self._schedule(time.monotonic() - started)
        return self.may_publish_early

    def publish(self, search: Search, with_tables: bool = True) -> None:
        job, buckets, folder = self._job, self._plan.buckets, self._job.request.folder
        search.save()
        refuse_changed_parts({name: folder.table(name) for name in TABLES})  # before any work is spent
        segments, checkpoints = current(segments_in(folder.answers)), segments_in(folder.checkpoints)
        calls = zip(count(), buckets, by_bucket(segments, buckets), by_bucket(usable(checkpoints), buckets))
        compacted = job.map("compact", _compact_and_route, calls)
        kept = {each.segment for each in compacted if each.segment}
        job.warn([f"{place} is damaged" for each in compacted for place in each.damaged])
        # The old tables may now be the only copy of some answers, from which the next run repairs the store.
        damaged = {place for each in compacted for place in each.damaged if place.parent == folder.answers}
        if damaged - self._plan.damaged or self._segments - {each.place.name for each in segments}:
            raise _damaged(folder.answers)
        if with_tables:
            self._write_tables(search, sorted(kept))

        self._lock.check()
        folder.answers.delete_files(each.place.name for each in segments if each.place.name not in kept)
        folder.checkpoints.delete_files(each.place.name for each in checkpoints)
        folder.checkpoints.delete_if_empty()
        self._segments = kept
        if with_tables:
            delete_old_files(folder)

    def _write_tables(self, search: Search, segments: list[str]) -> None:
        job, generation, given_up = self._job, secrets.token_hex(4), search.given_up()
        groups = list(_grouped(self._plan.reading.chunks, job.context.sizes.chunk))
        files = job.gathered(ANSWERED, range(len(self._plan.buckets)), list(map(name_range, groups)))
        # S3 limits the writes to each prefix, so the drafts go in folders that begin with 00, 10, ... f0.
        drafts = [job.context.scratch / f"{at:x}0-tables-{generation}" for at in range(DRAFT_FOLDERS)]
        calls = [
            (folder, part_name(generation, number, len(groups)), number == 0, group, files[number], given_up)
            for number, group, folder in zip(count(), groups, cycle(drafts))
        ]
        try:
            written = job.map("write", write_parts, calls)
            if search.is_finished and any(each.missing for each in written):
                raise _damaged(job.context.store)
            parts = {
                table: [each.parts[table] for each in written if table in each.parts] for table in TABLES
            }
            commit(job.request.folder, self._lock, parts, segments, partial(job.pool.map, "commit"))
        finally:
            at_once(StoragePath.delete_tree, drafts[: len(groups)], job.context.scratch)
        self.counts = sum((each.counts for each in written), Counter[str]())
        self.search_errors = [error for each in written for error in each.search_errors]


def _damaged(store: StoragePath) -> Failed:
    return Failed(f"{store} was damaged during the run. Run the same command again")


class _Compacted(NamedTuple):
    segment: str | None  # It holds all that is known in this bucket.
    damaged: list[StoragePath]


def _compact_and_route(
    context: TaskContext,
    number: int,
    bucket: range,
    segments: Sequence[Segment],
    checkpoints: Sequence[Segment],
) -> _Compacted:
    """Merge one bucket's segments into one, and sort its answers by the chunks that asked for them."""
    asked = ASKED.read(context.scratch, number)
    is_compact = len(segments) == 1 and segments[0].lies_within(bucket)
    needs_reading = not is_compact or len(asked) or checkpoints
    stored, damaged = read_segments(segments if needs_reading else (), bucket)
    stored = merged(stored)
    segment = segments[0].place.name if is_compact and not damaged else add_segment(context.store, stored)
    damaged += compact_checkpoints(context.checkpoints, stored, checkpoints, bucket)

    is_first = np.zeros(len(asked), bool)
    is_first[distinct(asked).firsts] = True
    routes = {name: asked[name].combine_chunks() for name in ("slot", "chunk")}
    ANSWERED.write(
        context.scratch, number, with_columns(known_of(asked, stored), **routes, is_first=is_first)
    )
    return _Compacted(segment, damaged)


def _grouped(chunks: Sequence[Chunk], rows: int) -> Iterator[Sequence[Chunk]]:
    """Yield the chunks of each part. There is always at least one part."""
    start = weight = 0
    for at, chunk in enumerate(chunks):
        if at > start and weight + chunk.weight > rows:
            yield chunks[start:at]
            start, weight = at, 0
        weight += chunk.weight
    yield chunks[start:]
