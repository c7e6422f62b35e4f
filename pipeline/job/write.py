"""One task of publishing: join some consecutive chunks to their answers, and write one part of each table."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from ...solver.questions.columns import STATUSES
from ..files import StoragePath
from ..inputs.reading import ErrorRow
from ..store.keys import look_up
from ..store.schema import ANSWER
from ..store.shuffle import ScratchFiles
from ..support.arrays import extended, values
from ..tables.losses import count_without_loss
from ..tables.parts import BATCH_ROWS, Part, write_part
from ..tables.rows import has_a_row, move_rows, position_rows, status_of
from ..tables.schema import SCHEMAS
from .context import ERRORS_SHOWN, TaskContext
from .read import CHUNK_ERRORS, CHUNK_GAMES, CHUNK_ROWS, Chunk

# `positions` comes last, so that whoever sees a new row finds what belongs to it.
TABLES = ("moves", "games", "errors", "positions")
# A bucket's file has each answer once for each chunk that asked. `is_first` marks the earliest such chunk.
ANSWERED = ScratchFiles(
    "answered", extended(ANSWER, slot=pa.int32(), chunk=pa.int64(), is_first=pa.bool_()), "chunk"
)


class Written(NamedTuple):
    parts: dict[str, Part]  # by table
    counts: Counter[str]  # the rows of `positions` with each status and `without_loss`, and of `errors`
    search_errors: list[ErrorRow]  # the first few
    missing: int  # rows that have neither an answer nor an error


def write_parts(
    context: TaskContext,
    drafts: StoragePath,
    name: str,
    is_first_part: bool,
    chunks: Sequence[Chunk],
    answer_files: Sequence[object],
    given_up: pa.Table,
) -> Written:
    """Write one part of each table. An empty part is written only if it is the table's first."""
    origins, answers, is_first = _joined_rows(context, chunks, answer_files)
    has_row = has_a_row(answers, context.settings)
    search_errors = _search_errors(origins, answers, given_up)
    missing = 0
    if not has_row.all():
        missing = int((~has_row & (look_up(answers, given_up) < 0)).sum())
        origins, answers, is_first = origins.filter(has_row), answers.filter(has_row), is_first[has_row]
    input_errors = CHUNK_ERRORS.read_all(context.scratch, [chunk.name for chunk in chunks if chunk.errors])
    errors, settings = pa.concat_tables([input_errors, search_errors]), context.settings
    games = CHUNK_GAMES.read_all(context.scratch, [chunk.name for chunk in chunks if chunk.games])
    spans = _batches(len(origins))
    sizes = np.bincount(status_of(answers, settings), minlength=len(STATUSES)).tolist()
    counts = Counter[str]({**dict(zip(STATUSES, sizes, strict=True)), "errors": len(errors)})

    def positions(span: slice) -> pa.Table:
        """Return a batch of rows. Those without a loss are counted here, since the batch is not kept."""
        longer = slice(span.start, span.stop + 1)  # A row's `loss` may need the next row.
        rows = position_rows(origins[longer], answers[longer], is_first[longer], settings)[:BATCH_ROWS]
        counts["without_loss"] += count_without_loss(rows)
        return rows

    contents: dict[str, tuple[int, Iterator[pa.Table]]] = {
        "moves": (
            len(origins),
            (move_rows(answers[span].filter(is_first[span]), settings) for span in spans),
        ),
        "games": (len(games), iter([games])),
        "errors": (len(errors), iter([errors])),
        "positions": (len(origins), map(positions, spans)),
    }
    parts = {
        table: write_part(drafts / table / name, table, row_groups)
        for table, (rows, row_groups) in contents.items()
        if rows or is_first_part
    }
    return Written(
        parts, counts, [ErrorRow(**row) for row in search_errors[:ERRORS_SHOWN].to_pylist()], missing
    )


def _batches(rows: int) -> list[slice]:
    """Cut the rows into batches. There is always at least one, if only an empty one."""
    return [slice(start, start + BATCH_ROWS) for start in range(0, max(rows, 1), BATCH_ROWS)]


def names_of(chunks: Sequence[Chunk]) -> range:
    return range(chunks[0].name, chunks[-1].name + 1) if chunks else range(1)


def _joined_rows(
    context: TaskContext, chunks: Sequence[Chunk], answer_files: Sequence[object]
) -> tuple[pa.Table, pa.Table, np.ndarray]:
    """Return where each row came from, its answer, and whether it is the first of the input to ask that."""
    origins = CHUNK_ROWS.read_all(context.scratch, [chunk.name for chunk in chunks if chunk.rows])
    answers = ANSWERED.read_all(context.scratch, answer_files if chunks else (), names_of(chunks))
    # A chunk has no more slots than rows, so its first row's number can be its first slot's.
    sizes = [chunk.rows for chunk in chunks]
    starts = np.cumsum([0, *sizes])
    chunk_of_answer = np.searchsorted([chunk.name for chunk in chunks], values(answers, "chunk"))
    slots = starts[chunk_of_answer] + values(answers, "slot")
    in_slot = np.zeros(len(origins), np.int64)
    in_slot[slots] = np.arange(len(answers))
    of_row = in_slot[starts[:-1].repeat(sizes) + values(origins, "slot")]
    first_rows = np.full(len(answers), len(origins))
    np.minimum.at(first_rows, of_row, np.arange(len(origins)))
    is_first = np.zeros(len(origins), bool)
    is_first[first_rows] = values(answers, "is_first")
    return origins, answers.take(of_row), is_first


def _search_errors(origins: pa.Table, answers: pa.Table, given_up: pa.Table) -> pa.Table:
    if not len(given_up):
        return SCHEMAS["errors"].empty_table()
    fatal = look_up(answers, given_up) >= 0
    rows = origins.filter(fatal).to_pylist()
    for row, n in zip(rows, values(answers, "n")[fatal], strict=True):
        ply = "" if row["ply"] is None else f" at ply {row['ply']}"
        row["message"] = f"N={n}{ply} killed its worker again and again; a rerun tries it once more"
    return pa.Table.from_pylist(rows, SCHEMAS["errors"])
