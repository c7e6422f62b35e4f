"""The search, as the driving process sees it: keep the workers busy, and save what they find together."""

import contextlib
import math
import sys
import time
from dataclasses import replace

import numpy as np
import pyarrow as pa

from ...solver.questions.records import conclude
from ...solver.questions.search import SplitSearch
from ..compute.executor import TASKS_AT_A_TIME, Executor, Task
from ..store.answers import answers_of, merged
from ..store.checkpoints import add_checkpoints, checkpoint_rows
from ..store.schema import KEY
from ..store.segments import add_segment
from ..support.arrays import joined, with_columns
from ..support.errors import Failed
from .context import Job, TaskContext
from .longest import WORTH_NAMING, Longest
from .lookup import JobPlan
from .scheduler import LONG_SLICE, History, RowRange, Scheduler
from .search_files import TO_SEARCH
from .search_worker import search_range, search_unit, set_aside

_MOST_RESTING = 256  # Each is some kilobytes in the driver's memory, so more than these go in a file.
_SLICE_IN_PROCESS = 0.25
_SECONDS_TO_FINISH = 2 * LONG_SLICE


def exchange_tasks(
    scheduler: Scheduler, executor: Executor, context: TaskContext, most_seconds: float = math.inf
) -> None:
    """Hand out tasks that take `most_seconds` at most, and take in those that have ended."""
    for _ in range(TASKS_AT_A_TIME):
        if not (assignment := scheduler.assign(executor.workers, executor.busy, most_seconds)):
            break
        if assignment.unit:
            task = Task(assignment, search_unit, (context, assignment.unit.task))
        else:
            task = Task(assignment, search_range, (context, assignment.work, assignment.seconds))
        executor.submit("search", task)
    _take_in(scheduler, executor, wait=assignment is None)


def _take_in(scheduler: Scheduler, executor: Executor, wait: bool = True) -> None:
    if not executor.busy:
        return
    for assignment, result in executor.collect(wait):
        scheduler.absorb(assignment, result)


class Search:
    def __init__(self, job: Job, plan: JobPlan) -> None:
        self._job, self._questions = job, plan.questions
        self.scheduler = Scheduler(plan.to_search.ranges)
        self._context = replace(job.context, largest_n=plan.to_search.largest_n)
        self._longest = Longest(job.context, plan)
        self.taking_long: list[str] = []  # as of the last `save`
        self.has_stopped = False
        self._started = 0.0
        self._done_before_the_bounded = self.scheduler.unseen
        job.counts["questions"], job.counts["done"] = plan.questions, self.done

    @property
    def is_finished(self) -> bool:
        return self.scheduler.finished

    @property
    def done(self) -> int:
        """How many of the job's questions have a row. One that ran out of time has one, and so counts."""
        return self._questions - self.scheduler.unseen

    @property
    def reused(self) -> int:
        return self._questions - self.scheduler.total

    def start_workers(self) -> None:
        if not self.is_finished:
            settings, largest_n = self._context.settings, self._context.largest_n
            settings.kind.search.prepare(settings, largest_n, for_others=True)
            self._job.pool.executor_for(is_search=True)
            if not self._job.pool.is_on_ray:
                settings.kind.search.prepare(settings, largest_n)  # before the clock starts
        self._started = time.monotonic()

    def step(self) -> None:
        job, scheduler = self._job, self.scheduler
        executor = job.pool.executor_for(
            is_search=True,
            seconds_so_far=time.monotonic() - self._started,
            seconds_left=scheduler.seconds_left,
        )
        job.interrupts.check()
        exchange_tasks(
            scheduler, executor, self._context, math.inf if job.pool.is_on_ray else _SLICE_IN_PROCESS
        )
        job.counts["done"] = self.done
        if scheduler.unseen or scheduler.finished:
            job.progress.show("Searching", self.done, self._questions, "question", self.taking_long)
        else:
            title = f"Searching: all {self._questions:,} have a row. Going on with the bounded"
            self._done_before_the_bounded = min(self._done_before_the_bounded, scheduler.done)
            done, total = (each - self._done_before_the_bounded for each in (scheduler.done, scheduler.total))
            job.progress.show(title, done, total, "question", self.taking_long)

    def wait_for_running_tasks(self) -> None:
        while self._job.pool.executor.busy:
            self._job.interrupts.check()
            _take_in(self.scheduler, self._job.pool.executor)

    def save(self) -> None:
        """Store what the split searches have found. The workers store all other answers themselves."""
        self._put_the_resting_in_a_file()
        if changed := self.scheduler.changed:
            context, questions = self._job.context, np.concatenate([split.question for split in changed])
            conclude(questions, context.settings.goal)
            checkpoints = {at: split.checkpoint for at, split in enumerate(changed)}
            answers = answers_of(questions)
            add_checkpoints(context.checkpoints, checkpoint_rows(answers, checkpoints))
            add_segment(context.store, merged(answers))
            changed.clear()
        self.taking_long = self.longest(WORTH_NAMING)
        self._job.pool.executor.want(math.ceil(min(self.scheduler.useful_cpus, sys.maxsize)))

    def _put_the_resting_in_a_file(self) -> None:
        resting = [split for split in self.scheduler.resting if not split.units_out]
        if len(resting) <= _MOST_RESTING:
            return
        for split in resting:
            self._give_a_row(split)
        questions = np.concatenate([split.question for split in resting])
        rows = with_columns(
            answers_of(questions),
            until=questions["seconds"] + questions["time_left"],
            also_prove=questions["also_prove"].copy(),
            checkpoint=pa.array([split.checkpoint for split in resting], pa.binary()),
        )
        self.scheduler.put_in_a_file(resting, set_aside(self._context, rows, History.HAD_ITS_TURN))

    def _give_a_row(self, split: SplitSearch) -> None:
        """Have the next `save` store the question as cut short, which gives it a `bounded` row."""
        split.question["timed_out"] = True
        self.scheduler.changed.add(split)

    def longest(self, least_seconds: float) -> list[str]:
        return self._longest.lines(self.scheduler.splits, least_seconds)

    def stop(self, wait: bool = False) -> None:
        """End all tasks; with `wait`, those that end soon are taken in first.

        The hard questions under way get rows with the bounds that they have reached.
        """
        pool, deadline = self._job.pool, time.monotonic() + (_SECONDS_TO_FINISH if wait else 0)
        with contextlib.suppress(Failed):
            while pool.executor.busy and time.monotonic() < deadline:
                _take_in(self.scheduler, pool.executor)
        pool.executor.cancel()
        self.has_stopped, self._job.counts["done"] = True, self.done
        for split in self.scheduler.splits:
            self._give_a_row(split)
        self.save()  # This comes first, since leaving Ray may take long if its head is lost.
        if not pool.is_large_job:
            pool.stop_workers()

    def given_up(self) -> pa.Table:
        """Return the keys of the questions that kept killing their workers."""
        found = [
            TO_SEARCH.read(self._job.context.scratch, work.file, work.rows)
            if isinstance(work, RowRange)
            else answers_of(work.question)
            for work in self.scheduler.given_up
        ]
        return joined([rows.select(KEY.names) for rows in found], KEY)
