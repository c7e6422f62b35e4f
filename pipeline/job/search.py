"""Stage 3, on the driver: keep the workers searching."""

import math
import sys
import time
from collections.abc import Iterable

import numpy as np
import pyarrow as pa

from pipeline.arrays import joined
from pipeline.compute.executor import Executor
from pipeline.compute.task_map import SUBMITTED_AT_ONCE
from pipeline.job.scheduler import LONG_SLICE, RowRange, Scheduler
from pipeline.job.search_worker import search_range, search_subtrees
from pipeline.job.workspace import TO_SEARCH, TaskContext
from pipeline.output.answers import answers_of, merged
from pipeline.output.block_file import SortedBlockFile
from pipeline.output.schema import KEY
from pipeline.output.segments import add_segment
from solver.questions.records import conclude

_STAGE = "search"
_SECONDS_TO_FINISH = 2 * LONG_SLICE


class Search:
    def __init__(self, workspace: TaskContext, lots: Iterable[RowRange]) -> None:
        self._workspace = workspace
        self.scheduler = Scheduler(lots)

    def step(self, executor: Executor, longest: float = math.inf) -> None:
        """Hand out tasks of `longest` seconds at most, and take in those that have ended."""
        for _ in range(SUBMITTED_AT_ONCE):
            if not (assignment := self.scheduler.assign(executor.workers, executor.busy, longest)):
                break
            if assignment.unit:
                executor.submit(assignment, _STAGE, search_subtrees, assignment.unit.task)
            else:
                executor.submit(
                    assignment, _STAGE, search_range, self._workspace, assignment.work, assignment.seconds
                )
        self._collect(executor, wait=assignment is None)

    def _collect(self, executor: Executor, wait: bool = True) -> None:
        for assignment, result in executor.collect(wait) if executor.busy else ():
            self.scheduler.absorb(assignment, result)

    def show_demand(self, executor: Executor) -> None:
        executor.want(math.ceil(min(self.scheduler.useful_cpus, sys.maxsize)))

    def wind_down(self, executor: Executor) -> None:
        """Take in the tasks that end soon, and cancel the others."""
        deadline = time.monotonic() + _SECONDS_TO_FINISH
        try:
            while executor.busy and time.monotonic() < deadline:
                self._collect(executor)
        finally:
            executor.cancel()

    def drain(self, executor: Executor) -> bool:
        """Take in tasks, and hand out none. Returns whether any is still out."""
        self._collect(executor)
        return bool(executor.busy)

    def save(self) -> None:
        """Workers store their own answers. What they find together about a hard question is stored here."""
        if changed := self.scheduler.changed:
            questions = np.concatenate([split.question for split in changed])
            conclude(questions, self._workspace.settings.goal)
            checkpoints = {at: split.checkpoint for at, split in enumerate(changed)}
            add_segment(self._workspace.answers, merged(answers_of(questions, checkpoints)))
            changed.clear()

    def cut_short(self) -> None:
        """The run is ending. The hard questions under way get rows with the bounds that they have reached."""
        for split in self.scheduler.splits:
            split.question["timed_out"] = True
            self.scheduler.changed.add(split)

    def given_up(self) -> pa.Table:
        """The keys of the questions that kept killing their workers."""
        found = [
            SortedBlockFile(self._workspace.file("search", work.file), TO_SEARCH).read_whole(work.rows)
            if isinstance(work, RowRange)
            else answers_of(work.question)
            for work in self.scheduler.given_up
        ]
        return joined([rows.select(KEY.names) for rows in found], KEY)
