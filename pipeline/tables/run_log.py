"""The record of runs: the `runs` table, whose last row is kept up to date while a run goes on.

A run gets its row when it begins to search. Until then, `request.json` says what it was asked.
"""

import contextlib
import json
import os
import shlex
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime
from itertools import takewhile
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa

from ..files import StoragePath
from ..support.errors import Refused
from ..support.terminal import path_from_text, path_text
from ..support.version import __version__
from .checked_json import Unsound
from .folder import Folder
from .heartbeat import this_process
from .part_names import ONLY_PART
from .parts import write_part
from .request_file import delete_request, read_request, save_request
from .schema import SCHEMAS

Run = dict[str, Any]
_MOST_DISPLACED = 4


class RunNotes(NamedTuple):
    """What the table's metadata says about the last run."""

    overwrite: bool = False
    longest: Sequence[str] = ()  # the questions that were taking longest
    done: int | None = None  # questions; an older release does not say
    may_be_behind: bool = False  # The search went on after this was written, so `done` may be too low.
    host: str | None = None
    pid: int | None = None


class LastRun(NamedTuple):
    row: Run  # without `has_row`, only the inputs and the options; empty if even those are lost
    notes: RunNotes
    has_row: bool  # It got as far as searching, so it was not refused.

    @property
    def finished(self) -> bool:
        return self.has_row and self.row["finished"]


def _key(note: str) -> bytes:
    return f"discmax.{note}".encode()


def read_runs(folder: Folder) -> list[Run]:
    return [run for rows in folder.batches("runs") for run in rows.to_pylist()]


def read_last_run(folder: Folder) -> LastRun | None:
    return next(iter(read_last_runs(folder)), None)


def read_last_runs(folder: Folder) -> list[LastRun]:
    """Return the runs that ended before they got a row, the latest first, and then the last with a row."""
    runs = read_runs(folder)
    try:
        requests = _with_the_displaced(read_request(folder))
    except Unsound:
        return [LastRun({}, RunNotes(), has_row=False)]
    with_a_row = {run["started"] for run in runs}
    unchecked = takewhile(lambda each: datetime.fromisoformat(each["started"]) not in with_a_row, requests)
    found = [LastRun(request, RunNotes(request["overwrite"]), has_row=False) for request in unchecked]
    if runs:
        metadata = next(folder.batches("runs")).schema.metadata or {}
        notes = {
            name: json.loads(metadata[_key(name)]) for name in RunNotes._fields if _key(name) in metadata
        }
        found.append(LastRun(runs[-1], RunNotes(**notes), has_row=True))
    return found


def _with_the_displaced(request: Run | None) -> list[Run]:
    """Return the request and those that it displaced, the latest first."""
    if not request:
        return []
    return [{**request, "displaced": []}, *request.get("displaced", [])]


def is_absolute(source: str) -> bool:
    """Say whether an input's name means the same from any working directory."""
    return source.startswith(("/", "s3://"))


def directory_of(run: Run, folder: Folder) -> StoragePath:
    """Return the run's working directory, in which its inputs were named."""
    directory = path_from_text(run["directory"], folder.place.path)
    return StoragePath(directory) if directory.startswith("/") else folder.place / directory


class RunLog:
    def __init__(
        self, folder: Folder, inputs: Sequence[str], options: Mapping[str, Any], overwrite: bool
    ) -> None:
        self._folder, self._overwrite, self.started = folder, overwrite, datetime.now(UTC)
        # On a disk the directory is relative, so that a project can be moved whole.
        here = Path.cwd() if folder.place.in_s3 else os.path.relpath(Path.cwd(), folder.place.real().path)
        self._asked = {
            "version": __version__,
            "directory": path_text(here),
            "inputs": shlex.join(map(path_text, inputs)),
            **options,
        }
        self._has_row = False
        self.warnings: list[str] = []

    @contextlib.contextmanager
    def saved_as_the_last_request(self) -> Iterator[None]:
        """Record this as the folder's last run, and take that back if the block refuses it.

        It may be stopped before it is refused. So it carries the requests that it displaces, for `resume`.
        """
        before = None
        try:
            before = read_request(self._folder)
        except Unsound:
            self.warnings.append(f"{self._folder.request} is damaged")
        displaced = _with_the_displaced(before)[:_MOST_DISPLACED]
        request = {"started": self.started.isoformat(), "overwrite": self._overwrite, **self._asked}
        save_request(self._folder, {**request, "displaced": displaced})
        try:
            yield
        except Refused:
            if self._has_row:
                raise
            if before:
                save_request(self._folder, before)
            elif self.warnings:
                self._folder.request.write(b"")  # It stays damaged, or an older run would pass for the last.
            else:
                delete_request(self._folder)
            raise

    def write(self, earlier: list[Run], counts: Mapping[str, Any], progress: RunNotes) -> None:
        row = {**counts, **self._asked, "started": self.started}
        host, pid = this_process()
        notes = progress._replace(overwrite=self._overwrite, host=host, pid=pid)._asdict()
        draft = self._folder.own_scratch / ONLY_PART
        metadata = {_key(name): json.dumps(note).encode() for name, note in notes.items()}
        write_part(draft, "runs", [pa.Table.from_pylist([*earlier, row], SCHEMAS["runs"])], metadata)
        draft.move_to(self._folder.place / "runs" / ONLY_PART)
        self._has_row = True
