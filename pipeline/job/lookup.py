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

from ...solver.questions.columns import Flags
from ...solver.questions.games import NO_TURN
from ..files import StoragePath
from ..migrations import migrate
from ..options.table import QUESTION_COLUMNS
from ..repair import repair_store
from ..repair.extract import Workspace
from ..store.answers import facts_in, known_of, merged
from ..store.checkpoints import usable, with_checkpoints
from ..store.keys import distinct, look_up
from ..store.schema import ANSWER, IDENTITY, KEY
from ..store.segments import Segment, by_bucket, current, probe_segments, read_segments, segments_in
from ..store.shuffle import ScratchFiles, Spilled, buckets
from ..support.arrays import extended, joined, united, values, with_columns
from ..tables.folder import Folder
from ..tables.parse_rows import keys_of_rows
from ..tables.parts import Part, is_intact
from ..tables.rows import has_a_row
from ..tables.state import FolderState
from .chunks import CHUNK_KEYS
from .context import Job, TaskContext
from .games import grouped_by_game
from .read import Input
from .reading import Reading
from .scheduler import History, RowRange
from .search_files import TO_GROUP, TO_SEARCH

_OLD_KEYS = ScratchFiles("old", extended(KEY, source=pa.string(), ply=pa.int64(), rows=pa.int64()), "hash")
# ASKED has a bucket's questions from every chunk. `is_first` marks the one chunk whose part is to have the
# question's `moves` and `seconds`: the earliest, or none if an unchanged part has them.
ASKED = ScratchFiles("asked", extended(CHUNK_KEYS.schema, is_first=pa.bool_()), block_rows=2**20)


@dataclass
class Unasked:
    """The rows of the old tables whose questions are no longer asked."""

    rows: int = 0
    sources: set[str] = field(default_factory=set)
    n: set[int] = field(default_factory=set)
    plies: set[int] = field(default_factory=set)
    empties: set[int] = field(default_factory=set)  # in the rows of games

    def add(self, other: "Unasked") -> None:
        self.rows += other.rows
        self.sources |= other.sources
        self.n |= other.n
        self.plies |= other.plies
        self.empties |= other.empties


class ToSearch(NamedTuple):
    ranges: list[RowRange]
    largest_n: int  # among the questions that need search


@dataclass(frozen=True)
class JobPlan:
    input: Input
    buckets: list[range]
    questions: int  # distinct ones
    to_search: ToSearch
    old_rows: int  # only those that could be read
    old_sources: set[str]  # This and the next two leave out the unchanged parts.
    old_n: set[int]  # the values of that column in the old rows
    old_keys: list[str]  # the scratch files with the old rows' questions
    unasked: Unasked
    rows_at_risk: int  # Tables that were written now would lack this many of the old rows.
    store_needs_repair: bool
    damaged: set[StoragePath]
    warnings: list[str]

    @property
    def reading(self) -> Reading:
        return self.input.reading

    @property
    def dropped_rows(self) -> int:
        return max(self.unasked.rows, self.old_rows - self.reading.rows)

    @property
    def keeps_every_row(self) -> bool:
        """Whether tables that are written before the search ends would have all the rows of the old ones."""
        return not (
            self.dropped_rows or self.rows_at_risk or self.old_sources - self.reading.sources_with_rows
        )


class _OldPart(NamedTuple):
    """What the rows of an old part ask."""

    keys: Spilled
    sources: set[str]
    n: set[int]


class _Found(NamedTuple):
    """What the lookup found in one bucket."""

    questions: int  # that no unchanged part has
    to_search: ToSearch
    to_group: int  # questions in the bucket's file of TO_GROUP, which are not in `to_search`
    unasked: Unasked
    rows_at_risk: int
    damaged: list[StoragePath]


def look_up_answers(job: Job, state: FolderState, found_in_input: Input) -> JobPlan:
    folder, unchanged = job.request.folder, found_in_input.unchanged
    parts = unchanged.other_parts(state)
    scans = job.map("scan", _scan_old_part, [(folder, *each) for each in enumerate(parts)])
    stored = sum(segment.rows for segment in unchanged.other_segments(segments_in(folder.answers)))
    most_rows = max(found_in_input.reading.rows_read, state.rows - unchanged.rows, stored)
    ranges = buckets(most_rows, job.context.sizes.bucket)
    old_keys = [name for scan in scans for name in scan.keys.files]
    found = _look_up(job, found_in_input, old_keys, ranges)
    unasked = Unasked()
    for bucket in found:
        unasked.add(bucket.unasked)
    damaged = [part.place for part, scan in zip(parts, scans, strict=True) if scan.keys.damaged]
    damaged += [place for bucket in found for place in bucket.damaged]
    store_is_damaged = any(place.parent == folder.answers for place in damaged)
    return JobPlan(
        found_in_input,
        ranges,
        questions=unchanged.counts["questions"] + sum(bucket.questions for bucket in found),
        to_search=_all_to_search(job, found),
        old_rows=unchanged.rows + sum(scan.keys.rows for scan in scans),
        old_sources={source for scan in scans for source in scan.sources},
        old_n={n for scan in scans for n in scan.n},
        old_keys=old_keys,
        unasked=unasked,
        rows_at_risk=sum(bucket.rows_at_risk for bucket in found),
        store_needs_repair=store_is_damaged or not state.store_backs_the_tables,
        damaged=set(damaged),
        warnings=[*state.warnings, *(f"{place} is damaged" for place in damaged)],
    )


def complete_the_store(job: Job, state: FolderState, plan: JobPlan) -> JobPlan:
    """Give the store all that the folder knows, or a proved row could give way to a weaker one.

    If that adds anything, the questions are looked up again.
    """
    folder, context = job.request.folder, job.context
    work = Workspace(job.pool, context.scratch, context.store, context.sizes.bucket)
    migration = migrate(folder, state, work)
    if not (migration or plan.store_needs_repair):
        return plan
    warnings, needs_repair = plan.warnings, plan.store_needs_repair
    if migration:
        warnings = [*warnings, *migration.warnings]
        needs_repair = (needs_repair or migration.met_damage) and not migration.has_copied_the_tables
    if needs_repair:
        warnings = [*warnings, *repair_store(folder, state, work)]
    if state.parts_of("positions", "moves") and (needs_repair or (migration and migration.had_only_tables)):
        warnings = [*warnings, f"All that the tables know was added to {folder.answers}"]
    return replace(looked_up_again(job, plan), warnings=warnings)


def looked_up_again(job: Job, plan: JobPlan) -> JobPlan:
    """Return the plan as it stands now that the store has more answers."""
    found = _look_up(job, plan.input, plan.old_keys, plan.buckets)
    rows_at_risk = sum(bucket.rows_at_risk for bucket in found)
    return replace(plan, to_search=_all_to_search(job, found), rows_at_risk=rows_at_risk)


def _all_to_search(job: Job, found: Sequence[_Found]) -> ToSearch:
    files = [number for number, bucket in enumerate(found) if bucket.to_group]
    ranges = [rows for bucket in found for rows in bucket.to_search.ranges]
    ranges += grouped_by_game(job, files, sum(bucket.to_group for bucket in found))
    return ToSearch(ranges, max(bucket.to_search.largest_n for bucket in found))


def _look_up(job: Job, found_in_input: Input, old_files: list[str], ranges: list[range]) -> list[_Found]:
    unchanged = found_in_input.unchanged
    stores = {job.request.folder.answers, job.context.store}  # They differ for an estimate.
    segments = unchanged.other_segments([each for store in stores for each in current(segments_in(store))])
    checkpoints = usable(segments_in(job.request.folder.checkpoints))
    stored = (
        by_bucket(each, ranges) for each in (segments, unchanged.segments, unchanged.index, checkpoints)
    )
    asked = job.gathered(CHUNK_KEYS, [chunk.name for chunk in found_in_input.reading.chunks], ranges)
    calls = zip(count(), ranges, asked, job.gathered(_OLD_KEYS, old_files, ranges), *stored)
    return job.map("lookup", _look_up_bucket, calls)


def with_probed(
    stored: pa.Table, segments: Sequence[Segment], asked: pa.Table, damaged: list[StoragePath]
) -> pa.Table:
    """Add what these segments know of the asked questions to the merged answers, and note any damage."""
    if not segments:
        return stored
    probed, unsound = probe_segments(segments, np.sort(values(asked, "hash")))
    damaged += unsound
    return merged(joined([stored, probed], ANSWER))


def _are_in_the_index(
    questions: pa.Table, index: Sequence[Segment], stored: pa.Table, damaged: list[StoragePath]
) -> Flags:
    """Say which questions an unchanged part has. Only those with a stored answer need be looked for."""
    if not index:
        return np.zeros(len(questions), bool)
    listed, unsound = probe_segments(
        index, values(questions, "hash")[look_up(questions, stored) >= 0], IDENTITY
    )
    damaged += unsound
    return look_up(questions, listed) >= 0


def _look_up_bucket(
    context: TaskContext,
    number: int,
    bucket: range,
    key_files: Sequence[object],
    old_files: Sequence[object],
    segments: Sequence[Segment],
    unchanged_segments: Sequence[Segment],
    index: Sequence[Segment],
    checkpoints: Sequence[Segment],
) -> _Found:
    asked = CHUNK_KEYS.read_all(context.scratch, key_files, bucket)
    old = _OLD_KEYS.read_all(context.scratch, old_files, bucket)
    stored, damaged = read_segments(segments, bucket)
    stored = with_probed(merged(stored), unchanged_segments, asked, damaged)

    numbers, firsts = distinct(asked)
    known = known_of(asked.take(firsts), stored)
    is_first = np.zeros(len(asked), bool)
    is_first[firsts] = ~_are_in_the_index(known, index, stored, damaged)
    ASKED.write(context.scratch, number, with_columns(asked, is_first=is_first))
    also_prove = united(values(asked, "also_prove"), numbers, len(firsts))
    until = values(known, "seconds") + (context.settings.time_limit or np.inf)
    is_solved = facts_in(known).meet(context.settings.goal, also_prove)
    unsolved = with_columns(known, until=until, also_prove=also_prove).filter(~is_solved)
    timed_out = values(unsolved, "timed_out")
    # A question that was searched before may have a checkpoint, and then goes on alone.
    turns = values(asked, "turn")[firsts][~is_solved]
    is_grouped = (turns != NO_TURN) & ~timed_out & ((values(unsolved, "nodes") == 0) | (not checkpoints))
    if to_group := int(is_grouped.sum()):
        rows = with_columns(
            unsolved.filter(is_grouped), checkpoint=pa.nulls(to_group, pa.binary()), turn=turns[is_grouped]
        )
        TO_GROUP.write(context.scratch, number, rows)

    def write_to_search(history: History, questions: pa.Table) -> list[RowRange]:
        ranges: list[RowRange] = []
        for rows in with_checkpoints(questions, checkpoints, bucket, damaged):
            file = f"{number}-{history.name.lower()}-{len(ranges)}"
            TO_SEARCH.write(context.scratch, file, rows)
            ranges.append(RowRange(file, range(len(rows)), history))
        return ranges

    to_search = ToSearch(
        write_to_search(History.UNSEEN, unsolved.filter(~timed_out & ~is_grouped))
        + write_to_search(History.BOUNDED, unsolved.filter(timed_out)),
        int(values(unsolved, "n").max(initial=0)),
    )
    if not len(old):
        return _Found(int(is_first.sum()), to_search, to_group, Unasked(), 0, damaged)
    question_of_old = look_up(old, known)
    is_asked = question_of_old >= 0
    old_rows = np.bincount(question_of_old[is_asked], values(old, "rows")[is_asked], len(known))
    new_rows = np.bincount(numbers, values(asked, "repeats"), len(known))
    # A wider option may open a question again, which then has no row until it is searched.
    is_open = ~is_solved & (old_rows > 0)
    new_rows[is_open] = np.where(has_a_row(known.filter(is_open), context.settings), new_rows[is_open], 0)
    rows_at_risk = int(np.maximum(old_rows - new_rows, 0).sum())
    return _Found(
        int(is_first.sum()), to_search, to_group, _unasked(old.filter(~is_asked)), rows_at_risk, damaged
    )


def _unasked(gone: pa.Table) -> Unasked:
    sources, n, plies = (set(gone[name].unique().drop_null().to_pylist()) for name in ("source", "n", "ply"))
    of_games = gone.filter(gone["ply"].is_valid())
    empties = np.unique(np.bitwise_count(~(values(of_games, "black") | values(of_games, "white"))))
    return Unasked(int(values(gone, "rows").sum()), sources, n, plies, set(empties.tolist()))


def _scan_old_part(context: TaskContext, folder: Folder, number: int, part: Part) -> _OldPart:
    """Write the keys of an old part of `positions` to scratch files. Only check any other part for damage."""
    sources, n = set[str](), set[int]()
    if part.table != "positions":
        return _OldPart(Spilled([], 0, not is_intact(part)), sources, n)

    def with_keys(rows: pa.Table) -> pa.Table:
        rows, keys = keys_of_rows(rows)
        sources.update(rows["source"].unique().drop_null().to_pylist())
        n.update(rows["n"].unique().to_pylist())
        columns = {name: keys[name] for name in KEY.names} | {name: rows[name] for name in ("source", "ply")}
        return pa.table(columns | {"rows": np.ones(len(rows), int)}, _OLD_KEYS.schema)

    batches = map(with_keys, folder.read(part, ["source", "ply", *QUESTION_COLUMNS]))
    spilled = _OLD_KEYS.spill(context.scratch, number, batches, context.sizes.chunk, _fold_repeats)
    return _OldPart(spilled, sources, n)


def _fold_repeats(rows: pa.Table) -> pa.Table:
    """Count a question's repeats in one row, so that a common question cannot swell its bucket."""
    hashes = np.sort(values(rows, "hash"))
    if not (hashes[1:] == hashes[:-1]).any():
        return rows
    groups = rows.group_by([*KEY.names, "source", "ply"], use_threads=False)
    return groups.aggregate([("rows", "sum")]).rename_columns(_OLD_KEYS.schema.names)
