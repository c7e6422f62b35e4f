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
from pipeline.storage import Place
from pipeline.store.folder import Folder
from pipeline.store.parts import ONLY_PART, write_part
from pipeline.store.schema import SCHEMAS
from pipeline.terminal import path_text

Run = dict[str, Any]
_LONGEST = b"discmax.longest"


def read_runs(folder: Folder) -> list[Run]:
    return [run for rows in folder.batches("runs") for run in rows.to_pylist()]


def read_longest(folder: Folder) -> list[str]:
    """The questions that were taking longest when the last run wrote its row."""
    metadata = next((rows.schema.metadata for rows in folder.batches("runs")), None) or {}
    longest: list[str] = json.loads(metadata.get(_LONGEST, "[]"))
    return longest


def directory_of(run: Run, folder: Folder) -> Place:
    """The working directory, in which the run's inputs were named."""
    directory: str = run["directory"]
    return Place(directory) if directory.startswith("/") else folder.place / directory


class RunLog:
    def __init__(
        self, folder: Folder, earlier: list[Run], inputs: Sequence[str], options: Mapping[str, Any]
    ) -> None:
        self._folder, self._earlier = folder, earlier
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
        write_part(draft, "runs", [rows], {_LONGEST: json.dumps(longest).encode()})
        draft.move_to(self._folder.place / "runs" / ONLY_PART)
