"""`solve --format csv`."""

import io
import sys
import time
from collections.abc import Sequence
from typing import Any

import numpy as np

from pipeline.inputs.selection import Selection
from pipeline.job.read import origins
from pipeline.output.answers import answers_of
from pipeline.output.rows import position_rows
from pipeline.output.schema import SCHEMAS
from pipeline.settings import Settings
from pipeline.spreadsheet import csv_line
from solver.cooperative.wipe_out import WipeOut
from solver.questions.records import Questions

_WIPE_OUT_COLUMNS = [
    *("source", "record", "ply", "label", "board", "to_move", "player", "rules"),
    *("n_tried", "status", "wipe_out_n", "open_from", "best_line"),
]


_SECONDS_BETWEEN_FLUSHES = 0.25


class CsvOutput:
    """Prints the header at once, and then a row for each question of each selection in turn."""

    def __init__(self, settings: Settings, of_wipe_outs: bool) -> None:
        self._settings = settings
        if isinstance(sys.stdout, io.TextIOWrapper):  # as discmax reads it, whatever the terminal has
            sys.stdout.reconfigure(encoding="utf-8")
        self._columns = _WIPE_OUT_COLUMNS if of_wipe_outs else SCHEMAS["positions"].names
        print(csv_line(self._columns), flush=True)
        self._origins = SCHEMAS["positions"].empty_table()
        self._waiting: list[tuple[Questions, dict[str, Any]]] = []  # each with cells of its own
        self._flushed_at = time.monotonic()

    def begin(self, selection: Selection) -> None:
        self.flush()
        self._origins = origins(selection)

    def write_answer(self, question: Questions, **cells: Any) -> None:
        self._waiting.append((question, cells))
        if time.monotonic() - self._flushed_at > _SECONDS_BETWEEN_FLUSHES:
            self.flush()

    def write_wipe_out(self, question: Questions, choices: Sequence[int] | None, found: WipeOut) -> None:
        self.write_answer(
            question,
            n_tried=" ".join(map(str, choices)) if choices else "all",
            status="bounded" if found.open_from else "exact" if found.n else "none",
            wipe_out_n=found.n,
            open_from=found.open_from,
            best_line=" ".join(found.line),
        )

    def flush(self) -> None:
        """Rows are made many at a time, which is far quicker."""
        waiting, self._waiting, size = self._waiting, [], len(self._waiting)
        if waiting:
            answers = answers_of(np.concatenate([question for question, _ in waiting]))
            rows = position_rows(self._origins[:size], answers, np.ones(size, bool), self._settings)
            self._origins = self._origins[size:]
            for row, (_, own) in zip(rows.to_pylist(), waiting, strict=True):
                print(csv_line(own.get(name, row.get(name)) for name in self._columns))
            sys.stdout.flush()
        self._flushed_at = time.monotonic()
