"""What a run tells those who follow it, before it has its summary."""

import time

from ..support import log
from ..support.terminal import counted
from ..support.wording import for_the_caller
from ..tables.heartbeat import Beat, this_process
from .context import Job
from .reading import Reading


def beat_of(job: Job) -> Beat:
    times = job.log.started.timestamp(), time.time(), job.progress.changed_at
    questions, done, errors = (job.counts[name] for name in ("questions", "done", "errors"))
    return Beat(*times, job.progress.stage, questions, done, errors, *this_process())


def name_input_errors(job: Job, reading: Reading) -> None:
    """Name them now, since the search may take hours."""
    job.counts["errors"] = reading.errors
    if not reading.errors:
        return
    named = [f"  {error._replace(message=for_the_caller(error.message))}" for error in reading.first_errors]
    log.warn(f"The input has {counted(reading.errors, 'error')}:", *named)
    if more := reading.errors - len(named):
        log.warn(f"  and {more:,} more, which the errors table will have")
