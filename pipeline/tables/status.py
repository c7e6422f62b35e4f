"""Whether the last run in a folder is running, was interrupted, or finished."""

import contextlib
from collections import Counter
from dataclasses import dataclass
from typing import Literal

import pyarrow.parquet as pq

from ..files import at_once
from ..support.terminal import about_the_longest, counted
from .folder import Folder, TableFiles
from .parts import UNSOUND, Part
from .run_log import Run, RunNotes, read_last_run
from .state import discrepancies, strays_in


@dataclass(frozen=True)
class Status:
    state: Literal["running", "interrupted", "finished"]
    run: Run | None  # the last run's row; None if it has not got as far as searching
    notes: RunNotes
    rows: Counter[str]  # in the tables: of `positions` with each status, and of `errors`
    warnings: list[str]

    def lines(self) -> list[str]:
        run, rows = self.run, self.rows
        contents = (
            f"the tables hold {counted(rows.total() - rows['errors'], 'row')}: {rows['exact']:,} exact, "
            f"{rows['no_line']:,} no_line, {rows['bounded']:,} bounded; {counted(rows['errors'], 'error')}"
        )
        lines = [f"{self.state}: no question has been searched yet", contents]
        if run:
            done = run["reused"] + run["searched"] if self.notes.done is None else self.notes.done
            bounded = f", {counted(rows['bounded'], 'row')} only bounded" if rows["bounded"] else ""
            lines = [
                f"{self.state}: {done:,} of {counted(run['questions'], 'question')} done{bounded}",
                f"{counted(run['positions'], 'row')} asked for; {contents}",
                f"started {run['started']:%Y-%m-%d %H:%M:%S} UTC, ran for {run['wall_seconds']:,.1f} s",
            ]
        return [*lines, *about_the_longest(self.notes.longest), *(f"{each}." for each in self.warnings)]


def read_status(folder: Folder) -> Status:
    running, last, tables = folder.lock.is_locked(), read_last_run(folder), folder.tables()
    run, notes = (last.row if last.has_row else None, last.notes) if last else (None, RunNotes())
    rows = _count_rows(folder, tables["positions"], tables["errors"])
    if running:
        return Status("running", run, notes, rows, [])
    of_tables, of_store = discrepancies(folder, tables)
    finished = last and last.finished and not of_tables
    return Status(
        "finished" if finished else "interrupted", run, notes, rows, of_tables + of_store + strays_in(tables)
    )


def _count_rows(folder: Folder, positions: TableFiles, errors: TableFiles) -> Counter[str]:
    def statuses(part: Part) -> Counter[str]:
        """One small column is read, and no checksum, so that `status` stays quick."""
        with contextlib.suppress(*UNSOUND), part.place.open() as stream:
            column = pq.ParquetFile(stream, read_dictionary=["status"], pre_buffer=False).read(
                ["status"], use_threads=False
            )[0]
            column.validate(full=True)
            return Counter({each["values"]: each["counts"] for each in column.value_counts().to_pylist()})
        return Counter()

    found = at_once(statuses, [part for part in positions.parts if part.is_readable], folder.place)
    return sum(found, Counter(errors=sum(part.rows for part in errors.parts)))
