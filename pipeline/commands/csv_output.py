"""`solve --format csv`."""

import csv
import io
import sys
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from pipeline.inputs.selection import Selection
from pipeline.job.read import origins
from pipeline.output.answers import answers_of
from pipeline.output.rows import position_rows
from pipeline.output.schema import SCHEMAS
from pipeline.settings import Settings
from pipeline.spreadsheet import marked
from solver.cooperative.wipe_out import WipeOut
from solver.questions.records import Questions

_WIPE_OUT_COLUMNS = [
    *("source", "record", "ply", "label", "board", "to_move", "player", "rules"),
    *("n_tried", "status", "wipe_out_n", "open_from", "best_line"),
]


class CsvOutput:
    """Prints the header at once, and then a row for each question of each selection in turn."""

    def __init__(self, settings: Settings, of_wipe_outs: bool) -> None:
        self._settings = settings
        if isinstance(sys.stdout, io.TextIOWrapper):  # as discmax reads it, whatever the terminal has
            sys.stdout.reconfigure(encoding="utf-8")
        self._columns = _WIPE_OUT_COLUMNS if of_wipe_outs else SCHEMAS["positions"].names
        self._writer = csv.writer(sys.stdout, lineterminator="\n")
        self._writer.writerow(self._columns)
        self._origins: Iterator[pa.Table] = iter(())

    def begin(self, selection: Selection) -> None:
        rows = origins(selection)
        self._origins = (rows[at : at + 1] for at in range(len(rows)))

    def write_answer(self, question: Questions) -> None:
        self._write(self._row(question))

    def write_wipe_out(self, question: Questions, choices: Sequence[int] | None, found: WipeOut) -> None:
        answer = {
            "n_tried": " ".join(map(str, choices)) if choices else "all",
            "status": "bounded" if found.open_from else "exact" if found.n else "none",
            "wipe_out_n": found.n,
            "open_from": found.open_from,
            "best_line": " ".join(found.line),
        }
        self._write(self._row(question) | answer)

    def _row(self, question: Questions) -> dict[str, Any]:
        rows: list[dict[str, Any]] = position_rows(
            next(self._origins), answers_of(question), np.ones(1, bool), self._settings
        ).to_pylist()
        return rows[0]

    def _write(self, row: Mapping[str, Any]) -> None:
        cells = (row[name] for name in self._columns)
        self._writer.writerow(marked(cell) if isinstance(cell, str) else cell for cell in cells)
        sys.stdout.flush()
