"""Whether the last run in a folder is running, was interrupted, or finished."""

import contextlib
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Literal

import pyarrow.parquet as pq

from ..files import at_once
from ..support.log import in_iso_8601
from ..support.terminal import about_the_longest, counted
from .folder import Folder
from .heartbeat import Beat, last_beat
from .losses import LOSS_COLUMNS, about_missing_losses, count_without_loss
from .parts import UNSOUND, Part
from .run_log import Run, RunNotes, read_last_run
from .state import discrepancies, strays_in

State = Literal["running", "interrupted", "finished"]
_STATUSES = ("exact", "outcome", "no_line", "bounded")


def by_status(rows: Mapping[str, int]) -> str:
    """Return the numbers of rows as in "3 exact, 0 no_line, 1 bounded". Few runs have the status outcome."""
    return ", ".join(f"{rows[each]:,} {each}" for each in _STATUSES if rows[each] or each != "outcome")


@dataclass(frozen=True)
class RunStatus:
    """What `discmax status --json` prints. Times are in ISO 8601 and UTC. What is unknown is None."""

    state: State
    questions: int  # It is 0 until they have been counted.
    done: int
    errors: int
    updated: str | None  # when the run last gave a sign of life
    host: str | None
    pid: int | None
    stage: str | None  # what a run that has not ended was doing
    progressed: str | None  # when that last moved on


@dataclass(frozen=True)
class Status:
    state: State
    beat: Beat | None  # It is there while the last run is under way, and after it was killed.
    run: Run | None  # the last run's row; None if it has not got as far as searching
    notes: RunNotes
    rows: Counter[str]  # the rows of `positions` with each status and `without_loss`, and those of `errors`
    warnings: list[str]

    @property
    def of_the_run(self) -> RunStatus:
        run, notes = self.run, self.notes
        found = RunStatus(self.state, 0, 0, 0, None, None, None, None, None)
        if run:
            done = run["reused"] + run["searched"] if notes.done is None else notes.done
            updated = in_iso_8601(run["started"] + timedelta(seconds=run["wall_seconds"]))
            found = RunStatus(
                self.state, run["questions"], done, run["errors"], updated, notes.host, notes.pid, None, None
            )
        if not (beat := self.beat):
            return found
        # The run's row and its heartbeat are written at different moments, and its counts only rise.
        counts = (
            max(getattr(each, name) for each in (found, beat)) for name in ("questions", "done", "errors")
        )
        questions, done, errors = counts
        updated, progressed = (
            in_iso_8601(datetime.fromtimestamp(each, UTC)) for each in (beat.updated, beat.progressed)
        )
        return RunStatus(
            self.state, questions, done, errors, updated, beat.host, beat.pid, beat.stage, progressed
        )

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
            *self._about_the_beat(),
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

    def _about_the_beat(self) -> list[str]:
        if not self.beat:
            return []
        now = self.of_the_run
        errors = counted(now.errors, "error")
        return [
            f"at {now.updated}, process {now.pid} on {now.host} had met {errors}, and was at: {now.stage}"
        ]

    def _about_the_run(self, run: Run, contents: str) -> list[str]:
        done = self.of_the_run.done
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


def read_status(folder: Folder, counts_rows: bool = True) -> Status:
    """Without `counts_rows`, no part of `positions` is read, and only `of_the_run` is of use."""
    running, last, tables = folder.lock.is_locked(), read_last_run(folder), folder.tables()
    run = last.row if last and last.has_row else None
    notes = last.notes if last else RunNotes()
    parts = [part for part in tables["positions"].parts if counts_rows and part.is_readable]
    errors = Counter(errors=sum(part.rows for part in tables["errors"].parts))
    rows = sum(at_once(_count_rows, parts, folder.place), errors)
    if run and run["outcome"]:  # Such a run asks for no loss.
        rows["without_loss"] = 0
    beat = last_beat(folder)
    if beat and run and run["started"].timestamp() >= beat.started and not (running or notes.may_be_behind):
        beat = None  # The run has had the last word.
    if not running:
        of_tables, of_store = discrepancies(folder, tables)
        finished = last and last.finished and not of_tables
        if finished or not folder.lock.is_locked():  # A run may have begun while we were reading.
            problems = of_tables + of_store + strays_in(tables)
            return Status("finished" if finished else "interrupted", beat, run, notes, rows, problems)
    return Status("running", beat, run, notes, rows, [])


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
