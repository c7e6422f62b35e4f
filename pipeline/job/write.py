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

# `positions` is published last, so a reader who sees a new row there finds its moves and its game too.
TABLES = ("moves", "games", "errors", "positions")
# A bucket's file has each answer once for each chunk that asked. `is_first` marks the earliest such chunk.
ANSWERED = ScratchFiles(
    "answered", extended(ANSWER, slot=pa.int32(), chunk=pa.int64(), is_first=pa.bool_()), "chunk"
)


class Written(NamedTuple):
    parts: dict[str, Part]  # by table
    counts: Counter[str]  # numbers of rows, under each status, "without_loss" and "errors"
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
    """Write one part of each table. An empty part is written only if it is the table's first.

    `given_up` has the questions that kept killing their workers. Their rows go to `errors`.
    """
    settings = context.settings
    origins, answers, is_first = _joined_rows(context, chunks, answer_files)
    has_row = has_a_row(answers, settings)
    search_errors = _search_errors(origins, answers, given_up)
    missing = 0
    if not has_row.all():
        was_given_up = look_up(answers, given_up) >= 0
        missing = int((~has_row & ~was_given_up).sum())
        origins, answers, is_first = origins.filter(has_row), answers.filter(has_row), is_first[has_row]
    input_errors = CHUNK_ERRORS.read_all(context.scratch, [chunk.name for chunk in chunks if chunk.errors])
    errors = pa.concat_tables([input_errors, search_errors])
    games = CHUNK_GAMES.read_all(context.scratch, [chunk.name for chunk in chunks if chunk.games])
    spans = _batches(len(origins))
    status_counts = np.bincount(status_of(answers, settings), minlength=len(STATUSES)).tolist()
    counts = Counter[str]({**dict(zip(STATUSES, status_counts, strict=True)), "errors": len(errors)})

    def positions(span: slice) -> pa.Table:
        """Return a batch of rows. Those without a loss are counted here, since the batch is not kept."""
        longer = slice(span.start, span.stop + 1)  # A row's `loss` may need the next row.
        rows = position_rows(origins[longer], answers[longer], is_first[longer], settings)[:BATCH_ROWS]
        counts["without_loss"] += count_without_loss(rows)
        return rows

    # Each table has a count, which only says whether it is empty, and batches that are made when written.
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


def name_range(chunks: Sequence[Chunk]) -> range:
    """Return a range that covers the names of these consecutive chunks. It is never empty."""
    if not chunks:
        return range(1)
    return range(chunks[0].name, chunks[-1].name + 1)


def _joined_rows(
    context: TaskContext, chunks: Sequence[Chunk], answer_files: Sequence[object]
) -> tuple[pa.Table, pa.Table, np.ndarray]:
    """Return where each row came from, its answer, and whether it is the first of the input to ask that."""
    origins = CHUNK_ROWS.read_all(context.scratch, [chunk.name for chunk in chunks if chunk.rows])
    answers = ANSWERED.read_all(context.scratch, answer_files if chunks else (), name_range(chunks))
    # A row and its answer share a slot, which is the question's number within its chunk. To tell the chunks
    # apart, add the number of each one's first row. No slots collide: a chunk has no more slots than rows.
    sizes = [chunk.rows for chunk in chunks]
    starts = np.cumsum([0, *sizes])
    chunk_of_answer = np.searchsorted([chunk.name for chunk in chunks], values(answers, "chunk"))
    slot_of_answer = starts[chunk_of_answer] + values(answers, "slot")
    slot_of_row = starts[:-1].repeat(sizes) + values(origins, "slot")
    answer_of_slot = np.zeros(len(origins), np.int64)
    answer_of_slot[slot_of_answer] = np.arange(len(answers))
    answer_of_row = answer_of_slot[slot_of_row]
    # A question's first row in the input is its first row in the earliest chunk that asked it.
    first_row_of_answer = np.full(len(answers), len(origins))
    np.minimum.at(first_row_of_answer, answer_of_row, np.arange(len(origins)))
    is_first = np.zeros(len(origins), bool)
    is_first[first_row_of_answer] = values(answers, "is_first")
    return origins, answers.take(answer_of_row), is_first


def _search_errors(origins: pa.Table, answers: pa.Table, given_up: pa.Table) -> pa.Table:
    if not len(given_up):
        return SCHEMAS["errors"].empty_table()
    was_given_up = look_up(answers, given_up) >= 0
    rows = origins.filter(was_given_up).to_pylist()
    for row, n in zip(rows, values(answers, "n")[was_given_up], strict=True):
        ply = "" if row["ply"] is None else f" at ply {row['ply']}"
        row["message"] = f"N={n}{ply} killed its worker again and again; a rerun tries it once more"
    return pa.Table.from_pylist(rows, SCHEMAS["errors"])
