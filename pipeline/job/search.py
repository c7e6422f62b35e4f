"""Stage 3, on the driver: keep the workers searching."""

import math
import sys
import time
from collections.abc import Iterable

import numpy as np
import pyarrow as pa

from pipeline.arrays import joined
from pipeline.compute.executor import Executor
from pipeline.compute.scheduler import LONG_SLICE, Lot, Scheduler
from pipeline.compute.spread import SUBMITTED_AT_ONCE
from pipeline.job.search_lot import search_lot, search_pieces
from pipeline.job.workspace import TO_SEARCH, Workspace
from pipeline.store.answers import answers_of, merged
from pipeline.store.pack import Pack
from pipeline.store.schema import KEY
from pipeline.store.segments import add_segment
from solver.questions import conclude

_STAGE = "search"
_SECONDS_TO_FINISH = 2 * LONG_SLICE


class Search:
    def __init__(self, workspace: Workspace, lots: Iterable[Lot]) -> None:
        self._workspace = workspace
        self.scheduler = Scheduler(lots)

    def step(self, executor: Executor, longest: float = math.inf) -> None:
        """Hand out tasks of `longest` seconds at most, and take in those that have ended."""
        for _ in range(SUBMITTED_AT_ONCE):
            if not (assignment := self.scheduler.assign(executor.workers, executor.busy, longest)):
                break
            if assignment.loan:
                executor.submit(assignment, _STAGE, search_pieces, assignment.loan.task)
            else:
                executor.submit(
                    assignment, _STAGE, search_lot, self._workspace, assignment.work, assignment.seconds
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
            questions = np.concatenate([campaign.question for campaign in changed])
            conclude(questions, self._workspace.settings.goal)
            remainders = {at: campaign.remainder for at, campaign in enumerate(changed)}
            add_segment(self._workspace.answers, merged(answers_of(questions, remainders)))
            changed.clear()

    def cut_short(self) -> None:
        """The run is ending. The hard questions under way get rows with the bounds that they have reached."""
        for campaign in self.scheduler.campaigns:
            campaign.question["timed_out"] = True
            self.scheduler.changed.add(campaign)

    def given_up(self) -> pa.Table:
        """The keys of the questions that kept killing their workers."""
        found = [
            Pack(self._workspace.file("search", work.file), TO_SEARCH).read_whole(work.rows)
            if isinstance(work, Lot)
            else answers_of(work.question)
            for work in self.scheduler.given_up
        ]
        return joined([rows.select(KEY.names) for rows in found], KEY)
