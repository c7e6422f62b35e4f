"""One run from end to end: survey, guard, search, publish."""

import contextlib
import time
from collections import Counter
from collections.abc import Iterator

from pipeline.errors import Failed, Refused, Stopped
from pipeline.inputs.sources import no_input_files
from pipeline.interrupts import Interrupts
from pipeline.job.guard import Guard
from pipeline.job.longest import Longest
from pipeline.job.publish import Published, draft, install
from pipeline.job.request import Request
from pipeline.job.search import Search
from pipeline.job.stages import Stages
from pipeline.job.stock import take_stock
from pipeline.job.summary import ERRORS_SHOWN, Summary
from pipeline.job.survey import survey, with_all_salvaged
from pipeline.output.run_log import RunLog
from pipeline.storage import Lock
from pipeline.terminal import about_the_longest, note
from solver.cooperative.searcher import own_searcher

SECONDS_BEFORE_RAY = 1.0  # a search that is over by then never starts it
_SECONDS_WORTH_RAY = 3.0  # nor does one with less left than it takes to start and stop
SECONDS_BETWEEN_SAVES = 2.0
SECONDS_BETWEEN_TABLES = 60.0  # or longer, so that writing them takes a twentieth of the time at most
_TIMES_AS_LONG = 20
_SECONDS_PER_ROW = 5e-6  # of one worker, to write the tables; for before that has been seen
_SLICE_IN_PROCESS = 0.25


def complete(request: Request, interrupts: Interrupts) -> Summary:
    folder = request.folder
    with folder.claimed() as lock, request.stages(folder.scratch, folder.answers, interrupts) as stages:
        return _Course(request, stages, lock, interrupts).complete()


class _Course:
    def __init__(self, request: Request, stages: Stages, lock: Lock, interrupts: Interrupts) -> None:
        self._request, self._stages, self._lock, self._interrupts = request, stages, lock, interrupts
        stock, sources = take_stock(request.folder), request.sources.files
        self._log = RunLog(request.folder, stock.runs, request.inputs, request.options, request.overwrite)
        found = survey(stages, stock, sources)
        if len(found.reading.tally.skipped) == len(sources):
            raise no_input_files(request.inputs)
        Guard(stock, sources, found, request.settings).check(request.overwrite)
        self._survey = with_all_salvaged(stages, stock, found)
        self._search = Search(stages.workspace, self._survey.to_search)
        self._published = Published(
            Counter(errors=sum(chunk.errors for chunk in found.reading.chunks)), [], []
        )
        self._may_publish_early = request.is_kept and not found.gone.rows  # only a finished run may drop rows
        self._told: set[str] = set()
        self._tell(self._survey.warnings)
        self._next_save = 0.0
        self._longest, self._taking_long = Longest(stages.workspace, self._survey), list[str]()

    def complete(self) -> Summary:
        try:
            if not self._search.scheduler.finished:
                self._search_all()
        except (Stopped, Failed) as cause:
            if self._request.is_kept:
                self._leave_unfinished(cause)
            self._interrupts.check()  # a signal that also reached Ray is the true cause
            raise
        with self._finishing():
            self._save()
            self._publish()
            self._stages.pool.dismiss()
            self._save(finished=True)
        return self._summary(finished=True)

    def _search_all(self) -> None:
        stages, search, pool = self._stages, self._search, self._stages.pool
        if not self._request.address:  # a cluster may yet refuse us, and a refused run leaves no row
            self._save()
        if not (pool.is_on_ray or pool.ray_was_asked_for):
            own_searcher()  # before the clock starts
        on_ray_at = time.monotonic() + SECONDS_BEFORE_RAY
        next_tables = None
        with self._interrupts.deferred():
            while not search.scheduler.finished:
                is_long = time.monotonic() >= on_ray_at and search.scheduler.seconds_left > _SECONDS_WORTH_RAY
                if is_long or pool.ray_was_asked_for:
                    stages.go_on_ray()
                stages.check()
                next_tables = next_tables or self._when_to_publish(
                    self._survey.reading.rows * _SECONDS_PER_ROW / pool.executor.workers
                )
                if time.monotonic() >= self._next_save:
                    self._save()
                    search.show_demand(pool.executor)
                if time.monotonic() < next_tables or not self._may_publish_early:
                    search.step(pool.executor, float("inf") if pool.is_on_ray else _SLICE_IN_PROCESS)
                elif not search.drain(pool.executor):
                    started = time.monotonic()
                    self._publish_early()
                    next_tables = self._when_to_publish(time.monotonic() - started)
                pool.count_workers()
                stages.progress.show(
                    "Searching", self._done, self._survey.questions, "question", self._taking_long
                )

    @property
    def _done(self) -> int:
        return self._survey.questions - self._search.scheduler.total + self._search.scheduler.done

    @staticmethod
    def _when_to_publish(seconds_it_takes: float) -> float:
        return time.monotonic() + max(SECONDS_BETWEEN_TABLES, _TIMES_AS_LONG * seconds_it_takes)

    @contextlib.contextmanager
    def _finishing(self) -> Iterator[None]:
        """A first signal would only make us write the same tables again. A second gives them up."""
        self._stages.check = self._interrupts.check_for_a_second
        with self._interrupts.deferred():
            if not self._stages.is_large:
                self._stages.pool.dismiss()
            yield

    def _save(self, finished: bool = False) -> None:
        self._lock.check()
        self._search.save()
        self._taking_long = self._longest.lines(self._search.scheduler.splits)
        self._log.write(self._summary(finished).counts, self._taking_long)
        self._next_save = time.monotonic() + SECONDS_BETWEEN_SAVES

    def _publish(self) -> None:
        self._search.save()
        drafts = draft(self._stages, self._survey, self._search.given_up())
        install(self._request.folder, self._lock, drafts)
        self._published = drafts.published
        self._tell([f"{place} is damaged" for place in drafts.published.damaged])

    def _publish_early(self) -> bool:
        try:
            self._publish()
        except Refused as error:  # somebody changed a part meanwhile, which need not end the search
            self._tell([str(error)])
            return False
        return True

    def _leave_unfinished(self, cause: BaseException) -> None:
        stages, updated = self._stages, False
        with self._finishing_after(cause):
            self._save()
            if self._may_publish_early and not (stages.is_large and isinstance(cause, Failed)):
                with contextlib.suppress(Stopped):
                    updated = self._publish_early()
                self._save()
        if not self._request.quiet:
            note(
                f"Stopped with {self._done:,} of {self._survey.questions:,} questions done.",
                "The tables hold these." if updated else "These are saved; the tables are as they were.",
                *about_the_longest(self._longest.lines(self._search.scheduler.splits, least=0)),
                "Run the same command again to resume.",
            )

    @contextlib.contextmanager
    def _finishing_after(self, cause: BaseException) -> Iterator[None]:
        with self._interrupts.deferred():
            if isinstance(cause, Stopped):
                with contextlib.suppress(Failed):
                    self._search.wind_down(self._stages.pool.executor)
            self._stages.pool.executor.cancel()
            self._search.cut_short()
            self._search.save()  # before Ray is left, which may take long if its head is lost
            with self._finishing():
                yield

    def _tell(self, warnings: list[str]) -> None:
        """Even a quiet run names damage."""
        for warning in warnings:
            if warning not in self._told:
                self._told.add(warning)
                note(f"{warning}.")

    def _summary(self, finished: bool) -> Summary:
        request, found, scheduler = self._request, self._survey, self._search.scheduler
        counts, pool = self._published.counts, self._stages.pool
        return Summary(
            out=request.out,
            workers=pool.most_workers,
            files=len(request.sources.files) - len(found.reading.tally.skipped),
            skipped_files=request.sources.skipped + len(found.reading.tally.skipped),
            how_read=found.reading.tally.lines(request.settings.to_move),
            games=sum(chunk.games for chunk in found.reading.chunks),
            short_games=found.reading.short_games,
            positions=found.reading.rows,
            questions=found.questions,
            reused=found.questions - scheduler.total,
            searched=scheduler.done,
            exact=counts["exact"],
            no_line=counts["no_line"],
            bounded=counts["bounded"],
            errors=counts["errors"],
            first_errors=(found.reading.first_errors + self._published.given_up)[:ERRORS_SHOWN],
            dropped=max(found.gone.rows, found.old_rows - found.reading.rows) if finished else 0,
            tasks=scheduler.tasks,
            driver_seconds=pool.driver_seconds,
            wall_seconds=time.monotonic() - request.clock_at_start,
            finished=finished,
        )
