"""Read every input file into numbered questions, and the rows that ask them."""

import contextlib
from collections.abc import Sequence

import pyarrow as pa

from pipeline.folder import Folder
from pipeline.ledger import Ledger
from pipeline.schema import SCHEMAS
from pipeline.selection import ABSENT, Selection, select
from pipeline.settings import Settings
from pipeline.spool import Spool
from pipeline.tables import game_rows, named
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

    def read(self, paths: Sequence[str]) -> None:
        for selection in select(paths, self.settings):
            self.short_games += selection.short_games
            problems = [problem._asdict() for problem in selection.problems]
            self.errors.append(pa.RecordBatch.from_pylist(problems, SCHEMAS["errors"]))
            self.games.append(game_rows(selection))
            self.rows.append(self._asking_rows(selection))

    def _asking_rows(self, selection: Selection) -> pa.RecordBatch:
        entries, rows = selection.entries, selection.rows
        numbers, is_first = self.ledger.add(selection.questions)
        of_entries = {
            "source": pa.array([entry.source for entry in entries], pa.string()),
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
