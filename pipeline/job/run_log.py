"""The `runs` table, whose last row is kept up to date while a run goes on."""

import os
import shlex
from collections.abc import Sequence
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path

import pyarrow as pa

import pipeline
from pipeline.job.summary import Summary
from pipeline.settings import Settings
from pipeline.store.folder import Folder
from pipeline.store.schema import SCHEMAS
from pipeline.terminal import path_text


class RunLog:
    def __init__(
        self, folder: Folder, inputs: Sequence[str], settings: Settings, address: str | None
    ) -> None:
        self._folder = folder
        self._earlier = folder.read("runs")
        self._fixed = {
            "started": datetime.now(UTC),
            "version": pipeline.__version__,
            # Relative, so that a project can be moved whole.
            "directory": path_text(os.path.relpath(Path.cwd(), folder.path.resolve())),
            "inputs": shlex.join(map(path_text, inputs)),
            "n": settings.n and ",".join(map(str, settings.n)),
            "plies": settings.plies and str(settings.plies),
            "address": address,
            **{name: getattr(settings, name) for name in ("rules", "player", "to_move", "time_limit")},
            **asdict(settings.goal),
        }

    def write(self, summary: Summary) -> None:
        row = pa.Table.from_pylist([vars(summary) | self._fixed], SCHEMAS["runs"])
        with self._folder.writing("runs") as writers:
            writers["runs"].write_table(pa.concat_tables([self._earlier, row]))
