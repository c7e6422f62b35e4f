"""The output of `solve --format csv`."""

import io
import sys

import numpy as np
import pyarrow as pa

from ...solver.questions.records import Questions
from ..inputs.selection import Selection
from ..job.origins import origins
from ..options.settings import Settings
from ..store.answers import answers_of
from ..support.spreadsheet import csv_line
from ..tables.rows import position_rows
from ..tables.schema import SCHEMAS


class CsvOutput:
    """A printer of CSV: the header at once, and then a row of `positions` for each question."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        if isinstance(sys.stdout, io.TextIOWrapper):  # discmax reads UTF-8, whatever the terminal has.
            sys.stdout.reconfigure(encoding="utf-8")
        print(csv_line(SCHEMAS["positions"].names), flush=True)
        self._origins = SCHEMAS["positions"].empty_table()

    def begin(self, selection: Selection) -> None:
        """Take the origins of the next rows from this selection, whose questions must follow in order."""
        self._origins = origins(selection)

    def write(self, questions: Questions) -> None:
        size = len(questions)
        rows = position_rows(self._origins[:size], answers_of(questions), np.ones(size, bool), self._settings)
        self._origins = self._origins[size:]
        columns = [
            column.cast(field.type) for column, field in zip(rows.columns, SCHEMAS["positions"], strict=True)
        ]
        print("\n".join(map(",".join, zip(*map(_cells_of, columns), strict=True))))


def _cells_of(column: pa.ChunkedArray) -> list[str]:
    """Most columns have few distinct values, so each of those is written only once."""
    coded = column.combine_chunks().dictionary_encode(null_encoding="encode")
    texts = [csv_line([value]) for value in coded.dictionary.to_pylist()]
    return [texts[index] for index in coded.indices.to_numpy().tolist()]
