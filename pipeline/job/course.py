"""One run from end to end: read, resume, search, publish."""

import contextlib
import sys
import time
from collections.abc import Callable

import numpy as np

from pipeline.compute.executor import Executor, InProcess
from pipeline.compute.scheduler import Scheduler
from pipeline.errors import Failed, Stopped
from pipeline.inputs.reading import Problem
from pipeline.interrupts import Interrupts
from pipeline.job.ingest import Inventory
from pipeline.job.journal import Journal
from pipeline.job.progress import progress
from pipeline.job.publish import publish
from pipeline.job.run_log import RunLog
from pipeline.job.summary import ERRORS_SHOWN, Summary
from pipeline.job.tables import STATUSES
from pipeline.store.folder import Folder
from pipeline.terminal import note
from solver.search import own_searcher

SECONDS_BEFORE_RAY = 1.0  # a job that is over by then never starts it
SECONDS_BETWEEN_SAVES = 2.0
SECONDS_BETWEEN_TABLES = 60.0  # or twenty times as long as writing them takes


def ray_is_running() -> bool:
    return "ray" in sys.modules and bool(sys.modules["ray"].is_initialized())


class Job:
    """The part of a run that comes after its input has been read and its stored answers restored."""

    def __init__(
        self, folder: Folder, inventory: Inventory, log: RunLog, summary: Summary, may_publish_early: bool
    ) -> None:
        self._folder, self._inventory, self._log, self._summary = folder, inventory, log, summary
        self._may_publish_early = may_publish_early
        self._journal = Journal(folder, inventory)
        settings = inventory.settings
        self._scheduler = Scheduler(inventory.ledger, settings.goal, settings.time_limit, self._journal.note)
        self._next_save = 0.0
        self._next_tables = time.monotonic() + SECONDS_BETWEEN_TABLES
        summary.positions, summary.questions = inventory.rows.rows, len(inventory.ledger)
        summary.games, summary.short_games = inventory.games.rows, inventory.short_games
        summary.reused = int(np.delete(inventory.restored, self._scheduler.to_search).sum())
        summary.errors = inventory.errors.rows

    def complete(self, workers: int | None, address: str | None, interrupts: Interrupts, quiet: bool) -> None:
        with contextlib.closing(self._journal):
            try:
                self._save()
                if not self._scheduler.finished:
                    own_searcher()  # compile once here, not in every worker
                    with interrupts.deferred(), progress(self._scheduler.total, quiet) as show:
                        self._search(workers, address, interrupts, show)
            except (Stopped, Failed):
                self._leave_unfinished(quiet)
                interrupts.check()  # a signal that also reached Ray is the true cause
                raise
            with interrupts.deferred():  # a signal now would only make us write the same tables again
                self._publish()
                self._journal.replace_all(self._inventory.ledger.chunks())
                self._summary.finished = True
                self._save()

    def _search(
        self, workers: int | None, address: str | None, interrupts: Interrupts, show: Callable[[int], None]
    ) -> None:
        def tick() -> None:
            interrupts.check()
            show(self._scheduler.done)
            if time.monotonic() >= self._next_save:
                self._save()
            if time.monotonic() >= self._next_tables and self._may_publish_early:
                self._publish()

        if not (workers or address or ray_is_running()):
            self._keep_busy(InProcess(), tick, until=time.monotonic() + SECONDS_BEFORE_RAY)
        if not self._scheduler.finished:
            from pipeline.compute.ray_executor import on_ray

            self._save()
            with on_ray(workers, address) as executor:
                interrupts.listen()
                started = time.process_time()
                self._keep_busy(executor, tick)
                self._summary.driver_seconds = time.process_time() - started
                self._save()
        self._save()

    def _keep_busy(self, executor: Executor, tick: Callable[[], None], until: float = float("inf")) -> None:
        scheduler = self._scheduler
        while (time.monotonic() < until or executor.busy) and not scheduler.finished:
            tick()
            while time.monotonic() < until and (
                assignment := scheduler.assign(executor.workers, executor.busy)
            ):
                executor.submit(assignment)
            for assignment, result in executor.collect() if executor.busy else ():
                scheduler.absorb(assignment, result)
            if not isinstance(executor, InProcess):
                self._summary.workers = max(self._summary.workers, executor.workers)

    def _save(self) -> None:
        self._journal.save()
        left = self._scheduler.total - self._scheduler.done
        self._summary.searched = self._summary.questions - self._summary.reused - left
        self._summary.tasks = self._scheduler.tasks
        self._summary.wall_seconds = time.monotonic() - self._summary.clock_at_start
        self._log.write(self._summary)
        self._next_save = time.monotonic() + SECONDS_BETWEEN_SAVES

    def _publish(self) -> None:
        started = time.monotonic()
        self._journal.save()  # the tables never hold an answer that a later run could not restore
        counts = publish(self._folder, self._inventory, self._scheduler.given_up)
        for name in (*STATUSES, "errors"):
            setattr(self._summary, name, counts[name])
        errors = next(self._folder.batches("errors"), None)
        self._summary.first_errors = (
            [Problem(**row) for row in errors[:ERRORS_SHOWN].to_pylist()] if errors else []
        )
        self._next_tables = time.monotonic() + max(SECONDS_BETWEEN_TABLES, 20 * (time.monotonic() - started))

    def _leave_unfinished(self, quiet: bool) -> None:
        self._save()
        if self._may_publish_early:
            self._publish()
            self._save()
        if not quiet:
            done = self._summary.reused + self._summary.searched
            note(
                f"Stopped with {done:,} of {self._summary.questions:,} questions done.",
                "The tables hold these."
                if self._may_publish_early
                else "These are saved. The tables keep their old rows, which only a finished run may drop.",
                "Run the same command again to resume.",
            )
