"""Stage 1. Read a unit of input into chunks: the rows that ask, and their questions sorted by hash."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from pipeline.arrays import joined, with_columns
from pipeline.inputs.reading import ErrorRow
from pipeline.inputs.selection import BYTES_PER_ROW, Selection, select
from pipeline.inputs.sources import Source
from pipeline.inputs.tally import Tally
from pipeline.job.rows import asking_rows, game_rows
from pipeline.job.summary import ERRORS_SHOWN
from pipeline.job.workspace import ASKING_ROW, TaskContext
from pipeline.output.block_file import packed
from pipeline.output.keys import distinct, key_table
from pipeline.output.parts import BATCH_ROWS
from pipeline.output.schema import KEY, SCHEMAS

_SCHEMAS = {
    "keys": KEY,
    "rows": ASKING_ROW.remove(len(ASKING_ROW) - 1),
    "games": SCHEMAS["games"],
    "errors": SCHEMAS["errors"],
}


class Chunk(NamedTuple):
    name: str
    rows: int
    games: int
    errors: int
    weight: int  # as so many plain rows, in memory


@dataclass
class Reading:
    """What some input amounts to."""

    chunks: list[Chunk] = field(default_factory=list)
    short_games: int = 0
    first_errors: list[ErrorRow] = field(default_factory=list)
    faulty: dict[str, ErrorRow] = field(default_factory=dict)  # the gravest error of each source that has any
    with_rows: set[str] = field(default_factory=set)  # sources
    tally: Tally = field(default_factory=Tally)

    @property
    def rows(self) -> int:
        return sum(chunk.rows for chunk in self.chunks)

    def note(self, error_rows: Sequence[ErrorRow]) -> None:
        for error_row in error_rows:
            self.faulty[error_row.source] = max(
                self.faulty.get(error_row.source, error_row), error_row, key=_gravity
            )

    def add(self, later: "Reading") -> None:
        self.chunks += later.chunks
        self.short_games += later.short_games
        self.first_errors = (self.first_errors + later.first_errors)[:ERRORS_SHOWN]
        self.note(list(later.faulty.values()))
        self.with_rows |= later.with_rows
        self.tally.add(later.tally)


def _gravity(error_row: ErrorRow) -> tuple[bool, bool]:
    return bool(error_row.options), error_row.record is None


def read_unit(workspace: TaskContext, unit: int, sources: Sequence[Source]) -> Reading:
    reading, waiting, weight = Reading(), list[dict[str, pa.Table]](), 0
    for selection in select(sources, workspace.settings, reading.tally):
        tables = _tables(selection)
        more = sum(
            max(len(rows), rows.nbytes // BYTES_PER_ROW) for name, rows in tables.items() if name != "keys"
        )
        if waiting and weight + more > workspace.sizes.chunk:
            reading.chunks.append(_write_chunk(workspace, f"{unit}-{len(reading.chunks)}", waiting, weight))
            waiting, weight = [], 0
        waiting.append(tables)
        weight += more
        with_rows = set(tables["rows"]["source"].unique().to_pylist())
        reading.add(Reading([], selection.short_games, selection.error_rows, {}, with_rows))
        reading.note(selection.error_rows)
    if waiting:
        reading.chunks.append(_write_chunk(workspace, f"{unit}-{len(reading.chunks)}", waiting, weight))
    return reading


def _tables(selection: Selection) -> dict[str, pa.Table]:
    return {
        "keys": key_table(selection.keys._asdict()),
        "rows": asking_rows(selection).cast(_SCHEMAS["rows"]),
        "games": game_rows(selection),
        "errors": pa.Table.from_pylist(
            [error_row._asdict() for error_row in selection.error_rows], SCHEMAS["errors"]
        ),
    }


def _write_chunk(workspace: TaskContext, name: str, pieces: list[dict[str, pa.Table]], weight: int) -> Chunk:
    tables = {kind: joined([piece[kind] for piece in pieces], schema) for kind, schema in _SCHEMAS.items()}
    keys = tables.pop("keys")
    slots, firsts = distinct(keys)
    tables["rows"] = with_columns(tables["rows"], slot=slots.astype(np.int32))
    distinct_keys = with_columns(keys.take(firsts), slot=np.arange(len(firsts), dtype=np.int32))
    workspace.file("keys", name).write(packed(distinct_keys, "hash"), durable=False)
    for kind, rows in tables.items():
        if len(rows):
            workspace.file(kind, name).write(packed(rows, block_rows=BATCH_ROWS), durable=False)
    return Chunk(name, len(keys), len(tables["games"]), len(tables["errors"]), weight)
