"""`solve --format csv`."""

import io
import sys
import time
from collections.abc import Sequence
from typing import Any

import numpy as np

from ...solver.questions.records import Questions
from ..inputs.selection import Selection
from ..job.read import origins
from ..options.settings import EVERY_N, Settings
from ..store.answers import answers_of
from ..support.spreadsheet import csv_line
from ..tables.rows import position_rows
from ..tables.schema import SCHEMAS

_WIPE_OUT_COLUMNS = [
    *("source", "record", "ply", "label", "board", "to_move", "player", "rules"),
    *("n_tried", "status", "wipe_out_n", "open_from", "best_line"),
]


_SECONDS_BETWEEN_FLUSHES = 0.25


class CsvOutput:
    """Prints the header at once, and then a row for each question of each selection in turn."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        if isinstance(sys.stdout, io.TextIOWrapper):  # as discmax reads it, whatever the terminal has
            sys.stdout.reconfigure(encoding="utf-8")
        self._columns = _WIPE_OUT_COLUMNS if settings.goal.turns else SCHEMAS["positions"].names
        print(csv_line(self._columns), flush=True)
        self._origins = SCHEMAS["positions"].empty_table()
        self._waiting: list[Questions] = []
        self._flushed_at = time.monotonic()

    def begin(self, selection: Selection) -> None:
        self.flush()
        self._origins = origins(selection)

    def write_answer(self, question: Questions) -> None:
        self._waiting.append(question)
        if time.monotonic() - self._flushed_at > _SECONDS_BETWEEN_FLUSHES:
            self.flush()

    def flush(self) -> None:
        """Rows are made many at a time, which is far quicker."""
        waiting, self._waiting, size = self._waiting, [], len(self._waiting)
        if waiting:
            answers = answers_of(np.concatenate(waiting))
            rows = position_rows(self._origins[:size], answers, np.ones(size, bool), self._settings)
            self._origins = self._origins[size:]
            for row in rows.to_pylist():
                row |= _wipe_out_cells(row, turns) if (turns := self._settings.goal.turns) else {}
                print(csv_line(row[name] for name in self._columns))
            sys.stdout.flush()
        self._flushed_at = time.monotonic()


def _wipe_out_cells(row: dict[str, Any], turns: Sequence[int]) -> dict[str, Any]:
    return {
        "n_tried": "all" if turns == EVERY_N else " ".join(map(str, turns)),
        "status": "none" if row["status"] == "no_line" else row["status"],
        "wipe_out_n": row["n"] if row["status"] == "exact" else None,
        "open_from": row["n"] if row["status"] == "bounded" else None,
    }
