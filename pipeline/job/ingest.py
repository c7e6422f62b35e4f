"""Read every input file into numbered questions, and the rows that ask them."""

import contextlib
from array import array
from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from pipeline.compute.ledger import Ledger, Numbers
from pipeline.inputs.reading import CANNOT_BE_READ
from pipeline.inputs.selection import ABSENT, Selection, select
from pipeline.job.spool import Spool
from pipeline.job.tables import game_rows, named
from pipeline.settings import Settings
from pipeline.store.folder import Folder
from pipeline.store.schema import SCHEMAS
from pipeline.terminal import path_text
from solver.notation import MOVE_NAMES

ASKING_ROW = pa.schema(
    [
        *(SCHEMAS["positions"].field(name) for name in ("source", "record", "ply", "label", "played")),
        ("question", pa.int64()),
        ("is_first", pa.bool_()),
    ]
)


class Inventory:
    """What a run's inputs hold."""

    def __init__(self, folder: Folder, settings: Settings, files: contextlib.ExitStack) -> None:
        self.settings = settings
        self.ledger = Ledger(files.enter_context(folder.scratch()))
        self.rows = Spool(files.enter_context(folder.scratch()), ASKING_ROW)
        self.errors = Spool(files.enter_context(folder.scratch()), SCHEMAS["errors"])
        self.games = Spool(files.enter_context(folder.scratch()), SCHEMAS["games"])
        self.short_games = 0
        self.sources: dict[str, int] = {}  # numbered
        self.unreadable: set[str] = set()  # which is no sign that they were edited
        self._first_sources, self._first_plies = array("i"), array("b")  # by question

    def first_asked(self, numbers: Numbers) -> tuple[pa.Array, pa.Array]:
        """The `source` and `ply` of the first row that asks each of these questions."""
        plies = np.asarray(self._first_plies)[numbers].astype(np.int64)
        return self._source_names.take(np.asarray(self._first_sources)[numbers]), pa.array(
            plies, mask=plies == ABSENT
        )

    def read(self, paths: Sequence[str]) -> None:
        self._source_names = pa.array(map(path_text, paths), pa.string())
        self.sources = {source: number for number, source in enumerate(self._source_names.to_pylist())}
        for selection in select(paths, self.settings):
            self.short_games += selection.short_games
            self.unreadable.update(
                each.source for each in selection.problems if each.message.startswith(CANNOT_BE_READ)
            )
            problems = [problem._asdict() for problem in selection.problems]
            self.errors.append(pa.RecordBatch.from_pylist(problems, SCHEMAS["errors"]))
            self.games.append(game_rows(selection))
            self.rows.append(self._asking_rows(selection))
        self.restored = np.zeros(len(self.ledger), bool)  # by question: an earlier run had something on it

    def _asking_rows(self, selection: Selection) -> pa.RecordBatch:
        entries, rows = selection.entries, selection.rows
        numbers, is_first = self.ledger.add(selection.questions)
        sources = np.array([self.sources[entry.source] for entry in entries], np.intc)
        self._first_sources.frombytes(sources[rows["entry"][is_first]].tobytes())
        self._first_plies.frombytes(rows["ply"][is_first].astype(np.int8).tobytes())
        of_entries = {
            "source": self._source_names.take(sources),
            "record": pa.array([entry.record for entry in entries], pa.int64()),
            "label": pa.array([entry.content.label for entry in entries], pa.string()),
        }
        columns = {
            **{name: column.take(rows["entry"]) for name, column in of_entries.items()},
            "ply": pa.array(rows["ply"], mask=rows["ply"] == ABSENT),
            "played": named(MOVE_NAMES, rows["played"], rows["played"] == ABSENT),
            "question": numbers,
            "is_first": is_first,
        }
        return pa.RecordBatch.from_pydict(columns, ASKING_ROW)
