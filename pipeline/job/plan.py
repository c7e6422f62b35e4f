"""Work out what a run has to do: read what is new in the input, and look its questions up."""

from collections.abc import Callable

from ..tables.state import FolderState
from .context import Job
from .files import find_files
from .lookup import JobPlan, look_up_answers
from .read import read_input
from .reading import Reading
from .unchanged import Unchanged, find_unchanged


def plan_job(
    job: Job, state: FolderState, after_reading: Callable[[Reading], None] = lambda reading: None
) -> JobPlan:
    files = find_files(job)
    unchanged = find_unchanged(job, state, files)
    job.expect(state.rows - unchanged.rows)
    found = read_input(job, files, unchanged)
    after_reading(found.reading)
    plan = look_up_answers(job, state, found)
    # A question that the changed files no longer ask may be in an unchanged part too, which would then need
    # its `moves`. So a run that may drop a question starts again, and writes everything.
    if unchanged.volumes and (plan.unasked.rows or plan.damaged):
        job.expect(state.rows)
        return look_up_answers(job, state, read_input(job, files, Unchanged()))
    job.pool.is_increment = bool(unchanged.volumes)
    return plan
