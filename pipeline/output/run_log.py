"""The `runs` table, whose last row is kept up to date while a run goes on."""

import json
import os
import shlex
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import pyarrow as pa

import pipeline
from pipeline.output.folder import Folder
from pipeline.output.parts import ONLY_PART, write_part
from pipeline.output.schema import SCHEMAS
from pipeline.storage import StoragePath
from pipeline.terminal import path_text

Run = dict[str, Any]
_LONGEST, _OVERWRITE = b"discmax.longest", b"discmax.overwrite"


def read_runs(folder: Folder) -> list[Run]:
    return [run for rows in folder.batches("runs") for run in rows.to_pylist()]


def _noted(folder: Folder, key: bytes) -> Any:
    """Of the last run, in the table's metadata."""
    metadata = next((rows.schema.metadata for rows in folder.batches("runs")), None) or {}
    return json.loads(metadata.get(key, "null"))


def read_longest(folder: Folder) -> list[str]:
    """The questions that were taking longest when the last run wrote its row."""
    return _noted(folder, _LONGEST) or []


def read_overwrite(folder: Folder) -> bool:
    return bool(_noted(folder, _OVERWRITE))


def is_absolute(source: str) -> bool:
    """Whether an input's name means the same from any working directory."""
    return source.startswith(("/", "s3://"))


def directory_of(run: Run, folder: Folder) -> StoragePath:
    """The working directory, in which the run's inputs were named."""
    directory: str = run["directory"]
    return StoragePath(directory) if directory.startswith("/") else folder.place / directory


class RunLog:
    def __init__(
        self,
        folder: Folder,
        earlier: list[Run],
        inputs: Sequence[str],
        options: Mapping[str, Any],
        overwrite: bool,
    ) -> None:
        self._folder, self._earlier, self._overwrite = folder, earlier, overwrite
        # Relative, so that a project can be moved whole.
        here = Path.cwd() if folder.place.in_s3 else os.path.relpath(Path.cwd(), folder.place.real().path)
        self._fixed = {
            "started": datetime.now(UTC),
            "version": pipeline.__version__,
            "directory": path_text(here),
            "inputs": shlex.join(map(path_text, inputs)),
            **options,
        }

    def write(self, counts: Mapping[str, Any], longest: Sequence[str]) -> None:
        rows = pa.Table.from_pylist([*self._earlier, {**counts, **self._fixed}], SCHEMAS["runs"])
        draft = self._folder.scratch / ONLY_PART
        notes = {_LONGEST: longest, _OVERWRITE: self._overwrite}
        write_part(draft, "runs", [rows], {key: json.dumps(note).encode() for key, note in notes.items()})
        draft.move_to(self._folder.place / "runs" / ONLY_PART)
