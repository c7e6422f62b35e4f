"""Whether the last run in a folder is running, was interrupted, or finished."""

from dataclasses import dataclass
from typing import Any, Literal

from pipeline.store.folder import Folder
from pipeline.terminal import counted


@dataclass(frozen=True)
class Status:
    state: Literal["running", "interrupted", "finished"]
    run: dict[str, Any] | None  # the last row of `runs`; None if no run has got as far as searching

    def lines(self) -> list[str]:
        if not (run := self.run):
            return [f"{self.state}: no question has been searched yet"]
        done = run["reused"] + run["searched"]
        rows = run["exact"] + run["no_line"] + run["bounded"]
        return [
            f"{self.state}: {done:,} of {counted(run['questions'], 'question')} done",
            f"{rows:,} of {counted(run['positions'], 'row')} written by this run: {run['exact']:,} exact, "
            f"{run['no_line']:,} no_line, {run['bounded']:,} bounded; {counted(run['errors'], 'error')}",
            f"started {run['started']:%Y-%m-%d %H:%M:%S} UTC, ran for {run['wall_seconds']:,.1f} s",
        ]


def read_status(folder: Folder) -> Status:
    running = folder.in_use()
    run = next(reversed(folder.read("runs").to_pylist()), None)
    if running:  # a finished row is then the run before, and this one is still reading its input
        return Status("running", None if run and run["finished"] else run)
    return Status("finished" if run and run["finished"] else "interrupted", run)
