"""The record of runs: the `runs` table, whose last row is kept up to date while a run goes on.

A run gets its row when it begins to search. Until then, `request.json` says what it was asked.
"""

import contextlib
import json
import os
import shlex
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa

from ..files import StoragePath
from ..support.errors import Refused
from ..support.terminal import path_from_text, path_text
from ..support.version import __version__
from .checked_json import Unsound, read_json, write_json
from .folder import Folder
from .parts import ONLY_PART, write_part
from .schema import SCHEMAS

Run = dict[str, Any]


class RunNotes(NamedTuple):
    """About the last run, in the table's metadata."""

    overwrite: bool = False
    longest: Sequence[str] = ()  # the questions that were taking longest
    done: int | None = None  # questions; an older release does not say


class LastRun(NamedTuple):
    row: Run  # without `has_row`, only the inputs and the options; empty if even those are lost
    notes: RunNotes
    has_row: bool

    @property
    def finished(self) -> bool:
        return self.has_row and self.row["finished"]


def _key(note: str) -> bytes:
    return f"discmax.{note}".encode()


def read_runs(folder: Folder) -> list[Run]:
    return [run for rows in folder.batches("runs") for run in rows.to_pylist()]


def read_last_run(folder: Folder) -> LastRun | None:
    runs = read_runs(folder)
    try:
        request = read_json(folder.request)
    except Unsound:
        return LastRun({}, RunNotes(), has_row=False)
    if request and datetime.fromisoformat(request["started"]) not in (run["started"] for run in runs):
        return LastRun(request, RunNotes(request["overwrite"]), has_row=False)
    if not runs:
        return None
    metadata = next(folder.batches("runs")).schema.metadata or {}
    notes = {name: json.loads(metadata[_key(name)]) for name in RunNotes._fields if _key(name) in metadata}
    return LastRun(runs[-1], RunNotes(**notes), has_row=True)


def is_absolute(source: str) -> bool:
    """Whether an input's name means the same from any working directory."""
    return source.startswith(("/", "s3://"))


def directory_of(run: Run, folder: Folder) -> StoragePath:
    """The working directory, in which the run's inputs were named."""
    directory = path_from_text(run["directory"], folder.place.path)
    return StoragePath(directory) if directory.startswith("/") else folder.place / directory


class RunLog:
    def __init__(
        self, folder: Folder, inputs: Sequence[str], options: Mapping[str, Any], overwrite: bool
    ) -> None:
        self._folder, self._overwrite, self._started = folder, overwrite, datetime.now(UTC)
        # Relative, so that a project can be moved whole.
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
        """From now on this is the folder's last run, unless it is refused."""
        place = self._folder.request
        try:
            read_json(place)
        except Unsound:
            self.warnings.append(f"{place} is damaged")
        before = place.read() if place.examine() else None
        place.parent.delete_files([place.name])  # on a full disk, that makes room for the new one
        try:
            write_json(place, started=self._started.isoformat(), overwrite=self._overwrite, **self._asked)
        except OSError:
            place.write(b"")  # which needs no room, and shows that a run has failed
            raise
        try:
            yield
        except Refused:
            if self._has_row:
                raise
            if before is None:
                place.parent.delete_files([place.name])
            else:
                place.write(before)
            raise

    def write(self, earlier: list[Run], counts: Mapping[str, Any], longest: Sequence[str], done: int) -> None:
        row = {**counts, **self._asked, "started": self._started}
        notes = RunNotes(self._overwrite, longest, done)._asdict()
        draft = self._folder.own_scratch / ONLY_PART
        metadata = {_key(name): json.dumps(note).encode() for name, note in notes.items()}
        write_part(draft, "runs", [pa.Table.from_pylist([*earlier, row], SCHEMAS["runs"])], metadata)
        draft.move_to(self._folder.place / "runs" / ONLY_PART)
        self._has_row = True
