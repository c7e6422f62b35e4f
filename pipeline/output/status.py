"""Whether the last run in a folder is running, was interrupted, or finished."""

from dataclasses import dataclass, field
from typing import Literal

from pipeline.output.folder import Folder
from pipeline.output.run_log import Run, read_longest, read_runs
from pipeline.output.state import discrepancies, strays_in
from pipeline.terminal import about_the_longest, counted


@dataclass(frozen=True)
class Status:
    state: Literal["running", "interrupted", "finished"]
    run: Run | None  # the last row of `runs`; None if no run has got as far as searching
    longest: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def lines(self) -> list[str]:
        return [
            *self._counts(),
            *about_the_longest(self.longest),
            *(f"{warning}." for warning in self.warnings),
        ]

    def _counts(self) -> list[str]:
        if not (run := self.run):
            return [f"{self.state}: no question has been searched yet"]
        done = run["reused"] + run["searched"]
        rows = run["exact"] + run["no_line"] + run["bounded"]
        bounded = f", {counted(run['bounded'], 'row')} only bounded" if run["bounded"] else ""
        return [
            f"{self.state}: {done:,} of {counted(run['questions'], 'question')} done{bounded}",
            f"{rows:,} of {counted(run['positions'], 'row')} written by this run: {run['exact']:,} exact, "
            f"{run['no_line']:,} no_line, {run['bounded']:,} bounded; {counted(run['errors'], 'error')}",
            f"started {run['started']:%Y-%m-%d %H:%M:%S} UTC, ran for {run['wall_seconds']:,.1f} s",
        ]


def read_status(folder: Folder) -> Status:
    running = folder.lock.is_locked()
    run = next(reversed(read_runs(folder)), None)
    if running:  # a finished row is then the run before, and this one is still reading its input
        return Status("running", None if run and run["finished"] else run, read_longest(folder))
    of_tables, of_store = discrepancies(folder, tables := folder.tables())
    finished = run and run["finished"] and not of_tables
    return Status(
        "finished" if finished else "interrupted",
        run,
        read_longest(folder),
        of_tables + of_store + strays_in(tables),
    )
