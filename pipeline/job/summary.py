"""What a run has done: for the `runs` table while it goes on, and for its caller at the end."""

import contextlib
import time
from dataclasses import dataclass, fields
from pathlib import Path
from urllib.parse import quote

from ..files import Lock
from ..inputs.reading import ErrorRow
from ..kinds.perfect.words import about_verdicts
from ..support.errors import Failed, Stopped
from ..support.log import inform
from ..support.terminal import about_the_longest, counted, path_text
from ..support.wording import for_the_caller
from ..tables.losses import about_missing_losses
from ..tables.run_log import RunNotes
from ..tables.schema import SCHEMAS
from ..tables.state import FolderState
from ..tables.status import by_status
from .context import ERRORS_SHOWN, Job
from .lookup import JobPlan
from .publish import Publisher
from .search import Search

SECONDS_BETWEEN_UPDATES = 2.0
SECONDS_BETWEEN_ROWS_IN_S3 = 30.0  # An S3 bucket may keep every version of `runs`.


@dataclass(frozen=True)
class Summary:
    out: Path | str  # text for S3
    workers: int  # Ray workers; 0 if Ray was not needed
    files: int
    skipped_files: int
    how_read: list[str]  # sentences
    games: int
    short_games: int
    positions: int  # rows asked for
    questions: int  # distinct ones among them
    reused: int  # of the questions, those that an earlier run had answered, here or in a folder of `reuse`
    searched: int
    exact: int
    no_line: int
    bounded: int
    without_loss: int  # exact rows of perfect play whose move played is not proved yet
    errors: int
    first_errors: list[ErrorRow]
    dropped: int  # rows of the old tables that are no longer asked for
    tasks: int
    driver_seconds: float  # CPU time of this process while Ray worked
    wall_seconds: float
    finished: bool
    outcomes: int = 0  # rows with the status `outcome`
    # Under perfect play each game is of one of these sorts.
    turned: int = 0  # A move changed its outcome.
    decided: int = 0  # It kept its outcome from `proved_from` on.
    no_verdict: int = 0

    @property
    def counts(self) -> dict[str, object]:
        """The columns of the `runs` table that a run fills in as it goes."""
        return {
            field.name: getattr(self, field.name)
            for field in fields(self)
            if field.name in SCHEMAS["runs"].names
        }

    def lines(self) -> list[str]:
        where = f"on {counted(self.workers, 'Ray worker')}" if self.workers else "without Ray"
        reused = f", and reused {self.reused:,}" if self.reused else ""
        lines = [
            f"{counted(self.positions, 'row')} from {counted(self.files, 'file')}: "
            f"{by_status(vars(self) | {'outcome': self.outcomes})}.",
            f"Searched {self.searched:,} of {counted(self.questions, 'distinct question')} {where}{reused}; "
            f"{self.wall_seconds:.1f} s in all.",
        ]
        lines += about_verdicts(vars(self))
        lines += self.how_read
        lines += about_missing_losses(self.without_loss)
        if self.dropped:
            lines.append(
                f"Dropped {counted(self.dropped, 'row')} no longer asked for; the answers stay stored."
            )
        if self.skipped_files:
            lines.append(f"Skipped {counted(self.skipped_files, 'file')} of other kinds.")
        if self.short_games:
            lines.append(
                f"{self.short_games:,} of {counted(self.games, 'game')} ended before a requested ply."
            )
        if self.errors:
            lines.append(f"The errors table has {counted(self.errors, 'error')}.")
        table = f"{self.out}/positions"
        if isinstance(self.out, str):  # pandas takes an address in S3 for a URL.
            table = quote(table, safe="/:")
        return [
            *lines,
            f"The tables are in {path_text(self.out)}. To read them:",
            f"  pandas.read_parquet({path_text(table)!r})",
        ]


class ProgressLog:
    """The writer of the run's row of `runs`, which `status` and `resume` read while the run goes on."""

    def __init__(
        self, job: Job, state: FolderState, plan: JobPlan, search: Search, publisher: Publisher, lock: Lock
    ) -> None:
        self._job, self._earlier_runs, self._plan = job, state.runs, plan
        self._search, self._publisher, self._lock = search, publisher, lock
        self._due_at = self._row_due_at = 0.0

    @property
    def is_due(self) -> bool:
        return time.monotonic() >= self._due_at

    def tick(self) -> None:
        """Save the search's answers, and write the run's row if that is due."""
        if time.monotonic() >= self._row_due_at:
            self.update()
        else:
            self._lock.check()
            self._search.save()
            self._due_at = time.monotonic() + SECONDS_BETWEEN_UPDATES

    def update(self, finished: bool = False) -> Summary:
        """Save the search's answers, and write the run's row."""
        self._lock.check()
        self._search.save()
        summary = self._summary(finished)
        search = self._search
        progress = RunNotes(
            longest=search.taking_long, done=search.done, may_be_behind=not search.has_stopped
        )
        self._job.log.write(self._earlier_runs, summary.counts, progress)
        self._due_at = time.monotonic() + SECONDS_BETWEEN_UPDATES
        if self._job.request.folder.place.in_s3:
            self._row_due_at = time.monotonic() + SECONDS_BETWEEN_ROWS_IN_S3
        return summary

    def log_stop(self, publish: bool) -> None:
        """Record that the run was cut short, and say so. With `publish`, update the tables if they may be."""
        if self._job.request.is_temporary:
            return
        self.update()
        updated = False
        if publish and self._publisher.may_publish_early:
            with contextlib.suppress(Stopped, Failed):  # a second signal, or the cause of the stop
                updated = self._publisher.publish_early(self._search)
            self.update()
        if not self._job.request.quiet:
            again = "Run the same command" if self._job.request.inputs else "Make the same call"
            inform(
                f"Stopped with {self._search.done:,} of {self._plan.questions:,} questions done.",
                "The tables hold these." if updated else "These are saved; the tables are as they were.",
                *about_the_longest(self._search.longest(least_seconds=0)),
                f"{again} again to resume.",
            )

    def _summary(self, finished: bool) -> Summary:
        request, pool, scheduler = self._job.request, self._job.pool, self._search.scheduler
        plan, reading, counts = self._plan, self._plan.reading, self._publisher.counts
        errors = (reading.first_errors + self._publisher.search_errors)[:ERRORS_SHOWN]
        return Summary(
            out=request.out,
            workers=pool.most_workers,
            files=len(plan.input.files.sources) - len(reading.tally.skipped),
            skipped_files=plan.input.files.skipped + len(reading.tally.skipped),
            how_read=[for_the_caller(line) for line in reading.tally.lines(request.settings.to_move)],
            games=reading.games,
            short_games=reading.short_games,
            positions=reading.rows,
            questions=plan.questions,
            reused=self._search.reused,
            searched=scheduler.done,
            exact=counts["exact"],
            no_line=counts["no_line"],
            bounded=counts["bounded"],
            without_loss=counts["without_loss"],
            errors=counts["errors"],
            first_errors=[error._replace(message=for_the_caller(error.message)) for error in errors],
            dropped=plan.dropped_rows if finished else 0,
            tasks=scheduler.tasks,
            driver_seconds=pool.driver_seconds,
            wall_seconds=time.monotonic() - request.clock_at_start,
            finished=finished,
            outcomes=counts["outcome"],
            turned=counts["turned"],
            decided=counts["decided"],
            no_verdict=counts["no_verdict"],
        )
