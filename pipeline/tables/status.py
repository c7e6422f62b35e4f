"""Whether the last run in a folder is running, was interrupted, or finished."""

import contextlib
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import pyarrow.parquet as pq

from ..files import at_once
from ..support.terminal import about_the_longest, counted
from .folder import Folder
from .losses import LOSS_COLUMNS, about_missing_losses, count_without_loss
from .parts import UNSOUND, Part
from .run_log import Run, RunNotes, read_last_run
from .state import discrepancies, strays_in

_STATUSES = ("exact", "outcome", "no_line", "bounded")


def by_status(rows: Mapping[str, int]) -> str:
    """Return the numbers of rows as in "3 exact, 0 no_line, 1 bounded". Few runs have the status outcome."""
    return ", ".join(f"{rows[each]:,} {each}" for each in _STATUSES if rows[each] or each != "outcome")


@dataclass(frozen=True)
class Status:
    state: Literal["running", "interrupted", "finished"]
    run: Run | None  # the last run's row; None if it has not got as far as searching
    notes: RunNotes
    rows: Counter[str]  # the rows of `positions` with each status and `without_loss`, and those of `errors`
    warnings: list[str]

    def lines(self) -> list[str]:
        rows = self.rows
        contents = (
            f"the tables hold {counted(sum(rows[each] for each in _STATUSES), 'row')}: {by_status(rows)}; "
            f"{counted(rows['errors'], 'error')}"
        )
        if self.run:
            lines = self._about_the_run(self.run, contents)
        else:
            lines = [f"{self.state}: no question has been searched yet", contents]
        return [
            *lines,
            *about_missing_losses(rows["without_loss"]),
            *about_the_longest(self.notes.longest),
            *(f"{each}." for each in self.warnings),
        ]

    @property
    def about_missing_rows(self) -> list[str]:
        """Sentences for a view of the folder, if its run is unfinished."""
        if self.state == "finished":
            return []
        written = sum(self.rows[each] for each in _STATUSES)
        if not self.run:
            missing = f"It has not counted its rows yet; the tables hold {written:,}."
        elif (asked := self.run["positions"]) > written:
            missing = f"It lacks {asked - written:,} of its {counted(asked, 'row')}."
        else:
            missing = "No row is missing, but some may be an earlier run's."
        return [f"This run is unfinished ({self.state}). {missing}"]

    def _about_the_run(self, run: Run, contents: str) -> list[str]:
        done = run["reused"] + run["searched"] if self.notes.done is None else self.notes.done
        is_unknown = self.state == "interrupted" and self.notes.may_be_behind
        progress = f"{done:,} of {counted(run['questions'], 'question')} done"
        if is_unknown:
            progress = f"at least {progress}"
        if self.rows["bounded"]:
            progress += f", {counted(self.rows['bounded'], 'row')} only bounded"
        lines = [
            f"{self.state}: {progress}",
            f"{counted(run['positions'], 'row')} asked for; {contents}",
            f"started {run['started']:%Y-%m-%d %H:%M:%S} UTC, ran for {run['wall_seconds']:,.1f} s",
        ]
        if is_unknown:
            lines.append(
                "The run ended without recording how far it got, so `status` cannot know how many answers "
                "are stored. `discmax resume --estimate` counts the questions that are left."
            )
        return lines


def read_status(folder: Folder) -> Status:
    running, last, tables = folder.lock.is_locked(), read_last_run(folder), folder.tables()
    run = last.row if last and last.has_row else None
    notes = last.notes if last else RunNotes()
    parts = [part for part in tables["positions"].parts if part.is_readable]
    errors = Counter(errors=sum(part.rows for part in tables["errors"].parts))
    rows = sum(at_once(_count_rows, parts, folder.place), errors)
    if run and run["outcome"]:  # Such a run asks for no loss.
        rows["without_loss"] = 0
    if running:
        return Status("running", run, notes, rows, [])
    of_tables, of_store = discrepancies(folder, tables)
    finished = last and last.finished and not of_tables
    return Status(
        "finished" if finished else "interrupted", run, notes, rows, of_tables + of_store + strays_in(tables)
    )


def _count_rows(part: Part) -> Counter[str]:
    """Count a part's rows by status. To keep `status` quick, this reads few columns and tests no checksum."""
    with contextlib.suppress(*UNSOUND), part.place.open() as stream:
        file = pq.ParquetFile(stream, read_dictionary=["status"], pre_buffer=False)
        rows = file.read(["status", *LOSS_COLUMNS], use_threads=False)
        rows.validate(full=True)
        counts = Counter(
            {each["values"]: each["counts"] for each in rows["status"].value_counts().to_pylist()}
        )
        if set(LOSS_COLUMNS) <= set(rows.column_names):  # Older tables lack some.
            counts["without_loss"] = count_without_loss(rows)
        return counts
    return Counter()
