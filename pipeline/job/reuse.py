"""`--reuse`: copy the answers that this run needs from other folders, which are only read."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..files import StoragePath
from ..migrations import migrate
from ..repair import about_doubts, repair_store
from ..repair.extract import Workspace
from ..repair.reconcile import Doubts, is_in
from ..store.answers import merged
from ..store.segments import Segment, add_segment, current, probe_segments, segments_in
from ..support.arrays import values
from ..tables.folder import Folder
from ..tables.state import state_of
from .context import Job, TaskContext
from .lookup import JobPlan, looked_up_again
from .search_files import TO_SEARCH


class _Copied(NamedTuple):
    answers: int
    doubted: int  # questions whose answers did not hold up
    damaged: list[StoragePath]


def reuse_answers(job: Job, plan: JobPlan) -> JobPlan:
    for number, path in enumerate(job.request.reuse):
        other = Folder.with_results(path)
        if not plan.to_search.ranges or other.place.real() == job.request.folder.place.real():
            continue
        segments, warnings = _segments_of(job, other, job.context.scratch / f"reused-{number}")
        copied = job.map("reuse", _copy_answers, [(span.file, segments) for span in plan.to_search.ranges])
        warnings += [f"{place} is damaged" for each in copied for place in each.damaged]
        warnings += about_doubts(other, sum(each.doubted for each in copied))
        plan = replace(plan, warnings=[*plan.warnings, *warnings])
        if any(each.answers for each in copied):
            plan = looked_up_again(job, plan)
    return plan


def _segments_of(job: Job, other: Folder, scratch: StoragePath) -> tuple[list[Segment], list[str]]:
    """Return segments with all that the folder knows, and warnings.

    If it needs a migration or a repair, their segments are written to our own scratch folder.
    """
    state = state_of(other, other.tables())
    own = current(segments_in(other.answers))
    if not own or not state.store_backs_the_tables:
        job.expect(state.rows)
    work = Workspace(job.pool, scratch, scratch / "answers", job.context.sizes.bucket)
    migration = migrate(other, state, work)
    warnings = [*state.warnings, *(migration.warnings if migration else ())]
    needs_repair = not state.store_backs_the_tables or (migration and migration.met_damage)
    if needs_repair and not (migration and migration.has_copied_the_tables):
        warnings += repair_store(other, state, work)
    return [*own, *segments_in(work.store)], warnings


def _copy_answers(context: TaskContext, file: str, segments: Sequence[Segment]) -> _Copied:
    wanted, doubts = TO_SEARCH.read(context.scratch, file), Doubts()
    found, damaged = probe_segments(segments, np.sort(values(wanted, "hash")))
    answers = doubts.keep_sound(merged(found.filter(is_in(found, wanted))))
    add_segment(context.store, answers)
    return _Copied(len(answers), doubts.questions, damaged)
