"""Write the new volumes from their questions and the store, and put them in the place of the old parts."""

import secrets
import time
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import chain, count, cycle, repeat
from typing import NamedTuple

from ..files import Lock, StoragePath, at_once
from ..inputs.reading import ErrorRow
from ..migrations import delete_old_files
from ..store.answers import known_of, merged
from ..store.checkpoints import compact_checkpoints, usable
from ..store.segments import Segment, add_segment, by_bucket, current, read_segments, segments_in
from ..support.arrays import with_columns
from ..support.errors import Failed, Refused
from ..support.terminal import path_text
from ..tables.commit import commit, refuse_changed_parts
from ..tables.manifest import Manifest, Volume
from ..tables.part_names import ONLY_PART, part_name
from .context import ERRORS_SHOWN, Job, TaskContext
from .lookup import ASKED, JobPlan, with_probed
from .read import NewVolume
from .search import Search
from .write import ANSWERED, TABLES, Written, name_ranges, write_parts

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
            self._schedule(self._plan.reading.rows_read * _SECONDS_PER_ROW / self._job.pool.executor.workers)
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
        unchanged = self._plan.input.unchanged
        stored = unchanged.other_segments(segments), unchanged.segments, usable(checkpoints)
        calls = zip(count(), buckets, *(by_bucket(each, buckets) for each in stored))
        compacted = job.map("compact", _compact_and_route, calls)
        kept = {each.segment for each in compacted if each.segment}
        kept |= {each.place.name for each in unchanged.segments}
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
        job, unchanged, folder = self._job, self._plan.input.unchanged, self._job.request.folder
        generation, given_up = secrets.token_hex(4), search.given_up()
        new_volumes = [each for each in self._plan.input.volumes if isinstance(each, NewVolume)]
        chunks = {rank: each for volume in new_volumes for rank, each in volume.parts.items()}
        is_only_part = len(chunks) == 1 and not unchanged.volumes
        names = {rank: ONLY_PART if is_only_part else part_name(rank, generation) for rank in chunks}
        staying = {
            table: {part.place.name: part.checksum for part in unchanged.parts if part.table == table}
            for table in TABLES
        }
        # Every table needs a part, so the first task writes one for any table that has none.
        even_if_empty = chain([[table for table in TABLES if not staying[table]]], repeat(()))
        files = job.gathered(ANSWERED, range(len(self._plan.buckets)), name_ranges(chunks.values()))
        # S3 limits the writes to each prefix, so the drafts go in folders that begin with 00, 10, ... f0.
        drafts = [job.context.scratch / f"{at:x}0-tables-{generation}" for at in range(DRAFT_FOLDERS)]
        calls = zip(cycle(drafts), names.values(), even_if_empty, chunks.values(), files, repeat(given_up))
        try:
            written = job.map("write", write_parts, calls)
            if search.is_finished and any(each.missing for each in written):
                raise _damaged(job.context.store)
            parts = {
                table: [each.parts[table] for each in written if table in each.parts] for table in TABLES
            }
            volumes = list(self._final_volumes(names, dict(zip(names, written, strict=True))))
            manifest = Manifest(staying, segments, volumes, unchanged.etags)
            commit(folder, self._lock, parts, manifest, partial(job.pool.map, "commit"))
        finally:
            at_once(StoragePath.delete_tree, drafts[: len(chunks)], job.context.scratch)
        index = {name for volume in volumes for name in volume.index_segments}
        folder.index.delete_files({each.place.name for each in segments_in(folder.index)} - index)
        folder.index.delete_if_empty()
        self.counts = sum((each.counts for each in written), unchanged.counts)
        self.search_errors = [error for each in written for error in each.search_errors]
        job.warn(list(map(str, self.search_errors[:ERRORS_SHOWN])))

    def _final_volumes(self, names: Mapping[str, str], written: Mapping[str, Written]) -> Iterator[Volume]:
        """Yield the volumes that the next run may leave as they are. Both arguments are by a part's rank."""
        files = self._plan.input.files
        for volume in self._plan.input.volumes:
            if isinstance(volume, Volume):
                yield volume
                continue
            own, digest = [written[rank] for rank in volume.parts], files.digest(volume.sources)
            is_final = (
                all(each.index_segments is not None for each in own) and not volume.reading.tally.unreadable
            )
            if volume.sources and digest and is_final:
                yield Volume(
                    first_source=path_text(files.sources[volume.sources.start].name),
                    sources=len(volume.sources),
                    digest=digest,
                    parts=[names[rank] for rank in volume.parts],
                    index_segments=[name for each in own for name in each.index_segments or ()],
                    weight=volume.reading.weight,
                    counts=sum((each.counts for each in own), Counter[str]()),
                    reading=volume.reading.as_json(),
                )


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
    unchanged_segments: Sequence[Segment],
    checkpoints: Sequence[Segment],
) -> _Compacted:
    """Merge one bucket's segments into one, and sort its answers by the chunks that asked for them."""
    asked = ASKED.read(context.scratch, number)
    is_compact = len(segments) == 1 and segments[0].lies_within(bucket)
    needs_reading = not is_compact or len(asked) or checkpoints
    stored, damaged = read_segments(segments if needs_reading else (), bucket)
    stored = merged(stored)
    segment = segments[0].place.name if is_compact and not damaged else add_segment(context.store, stored)
    stored = with_probed(stored, unchanged_segments, asked, damaged)
    damaged += compact_checkpoints(context.checkpoints, stored, checkpoints, bucket)
    routes = {name: asked[name].combine_chunks() for name in ("slot", "chunk", "is_first")}
    ANSWERED.write(context.scratch, number, with_columns(known_of(asked, stored), **routes))
    return _Compacted(segment, damaged)
