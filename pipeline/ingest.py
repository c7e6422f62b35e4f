"""Read every input file into numbered questions, and the rows that ask them."""

import contextlib
from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from pipeline.folder import Folder
from pipeline.ledger import CHUNK, Ledger
from pipeline.reading import Entry, Problem, read_source
from pipeline.schema import SCHEMAS
from pipeline.settings import Settings
from pipeline.spool import Spool
from solver.notation import SIDES, parse_boards
from solver.questions import pose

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

    def read(self, paths: Sequence[str]) -> None:
        entries: list[Entry] = []
        problems: list[Problem] = []
        at_once = CHUNK // len(self.settings.n or [None])
        for path in paths:
            for item in read_source(path, self.settings):
                if isinstance(item, Problem):
                    problems.append(item)
                else:
                    entries.append(item)
                if len(entries) + len(problems) >= at_once:
                    self._add(entries, problems)
                    entries, problems = [], []
        self._add(entries, problems)

    def _add(self, entries: list[Entry], problems: list[Problem]) -> None:
        rows = [problem._asdict() for problem in problems]
        self.errors.append(pa.RecordBatch.from_pylist(rows, SCHEMAS["errors"]))
        if not entries:
            return
        settings, positions = self.settings, [entry.content for entry in entries]
        black, white = parse_boards([position.board for position in positions])
        to_move = np.array([position.to_move == "white" for position in positions], np.uint8)
        each = np.arange(len(entries)).repeat(len(settings.n or [None]))
        n = (
            np.tile(settings.n, len(entries))
            if settings.n
            else np.array([position.n for position in positions])
        )
        player = SIDES.index(settings.player) if settings.player else to_move[each]
        numbers, is_first = self.ledger.add(
            pose(black[each], white[each], to_move[each], player, n, settings.passes)
        )
        columns = {
            "source": pa.array([entry.source for entry in entries]).take(each),
            "record": np.array([entry.record for entry in entries])[each],
            "ply": pa.nulls(len(each), pa.int64()),
            "label": pa.array([position.label for position in positions], pa.string()).take(each),
            "played": pa.nulls(len(each), pa.string()),
            "question": numbers,
            "is_first": is_first,
        }
        self.rows.append(pa.RecordBatch.from_pydict(columns, ASKING_ROW))
