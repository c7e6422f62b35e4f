"""One task of publishing: join some consecutive chunks to their answers, and write one part of each table."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from ...solver.questions.columns import STATUSES
from ..files import StoragePath
from ..inputs.reading import ErrorRow
from ..store.answers import facts_in
from ..store.keys import look_up
from ..store.schema import ANSWER, IDENTITY
from ..store.segments import add_segment
from ..store.shuffle import ScratchFiles
from ..support.arrays import extended, values
from ..tables.losses import count_without_loss
from ..tables.parts import BATCH_ROWS, Part, write_part
from ..tables.rows import has_a_row, move_rows, position_rows, status_of
from ..tables.schema import SCHEMAS, schema_with
from .chunks import CHUNK_ERRORS, chunk_games, chunk_rows
from .context import ERRORS_SHOWN, TaskContext
from .reading import Chunk
from .verdicts import verdicts_of, with_verdicts

# `positions` is published last, so a reader who sees a new row there finds its moves and its game too.
TABLES = ("moves", "games", "errors", "positions")
# A bucket's file has each answer once for each chunk that asked. `is_first` is as in ASKED.
ANSWERED = ScratchFiles(
    "answered", extended(ANSWER, slot=pa.int32(), chunk=pa.int64(), is_first=pa.bool_()), "chunk"
)


class Written(NamedTuple):
    parts: dict[str, Part]  # by table
    counts: Counter[str]  # rows under each status, "without_loss" and "errors"; "questions"; games by verdict
    search_errors: list[ErrorRow]  # the first few
    missing: int  # rows that have neither an answer nor an error
    index_segments: list[str] | None  # These list its questions. It is None unless all its rows are final.


def write_parts(
    context: TaskContext,
    drafts: StoragePath,
    name: str,
    even_if_empty: Collection[str],
    chunks: Sequence[Chunk],
    answer_files: Sequence[object],
    given_up: pa.Table,
) -> Written:
    """Write one part of each table. An empty part is written only for the tables in `even_if_empty`.

    `given_up` has the questions that kept killing their workers. Their rows go to `errors`.
    """
    settings = context.settings
    origins, answers, is_first = _joined_rows(context, chunks, answer_files)
    is_final = facts_in(answers).meet(settings.goal, np.zeros(len(answers), np.uint64)).all()
    has_row = has_a_row(answers, settings)
    search_errors = _search_errors(origins, answers, given_up)
    missing = 0
    if not has_row.all():
        was_given_up = look_up(answers, given_up) >= 0
        missing = int((~has_row & ~was_given_up).sum())
        origins, answers, is_first = origins.filter(has_row), answers.filter(has_row), is_first[has_row]
    input_errors = CHUNK_ERRORS.read_all(context.scratch, [chunk.name for chunk in chunks if chunk.errors])
    errors = pa.concat_tables([input_errors, search_errors])
    games = chunk_games(settings).read_all(context.scratch, [chunk.name for chunk in chunks if chunk.games])
    spans = _batches(len(origins))
    status_counts = np.bincount(status_of(answers, settings), minlength=len(STATUSES)).tolist()
    counts = Counter[str]({**dict(zip(STATUSES, status_counts, strict=True)), "errors": len(errors)})
    counts["questions"] = int(is_first.sum())
    if settings.kind.needs_move_played and len(games):
        verdicts = verdicts_of(games, origins, answers, settings)
        games, counts = with_verdicts(games, verdicts), counts + verdicts.counts()

    def positions(span: slice) -> pa.Table:
        """Return a batch of rows. Those without a loss are counted here, since the batch is not kept."""
        longer = slice(span.start, span.stop + 1)  # A row's `loss` may need the next row.
        rows = position_rows(origins[longer], answers[longer], is_first[longer], settings)[:BATCH_ROWS]
        if not settings.goal.outcome:
            counts["without_loss"] += count_without_loss(rows)
        for kept in settings.choices.keep:
            rows = rows.append_column(kept.key, origins[kept.key][span])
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
        table: _write(drafts / table / name, row_groups, schema_with(settings.choices.keep, table))
        for table, (rows, row_groups) in contents.items()
        if rows or table in even_if_empty
    }
    index = None
    if is_final and not counts["without_loss"]:
        segment = add_segment(context.index, answers.select(IDENTITY.names).filter(is_first))
        index = [segment] if segment else []
    first_errors = [ErrorRow(**row) for row in search_errors[:ERRORS_SHOWN].to_pylist()]
    return Written(parts, counts, first_errors, missing, index)


def _write(place: StoragePath, row_groups: Iterator[pa.Table], schema: pa.Schema) -> Part:
    """Write a part, in which the kept columns get the names that users see."""
    renamed = (rows.rename_columns(schema.names) for rows in row_groups)
    return write_part(place, place.parent.name, renamed, schema.metadata)


def _batches(rows: int) -> list[slice]:
    """Cut the rows into batches. There is always at least one, if only an empty one."""
    return [slice(start, start + BATCH_ROWS) for start in range(0, max(rows, 1), BATCH_ROWS)]


def name_ranges(parts: Iterable[Sequence[Chunk]]) -> list[range]:
    """Return, in order, a range that covers the names of each part's chunks. None is empty."""
    ranges: list[range] = []
    for chunks in parts:
        if chunks:
            ranges.append(range(chunks[0].name, chunks[-1].name + 1))
        else:  # The part reads no answers, so any range that keeps the order will do.
            last = ranges[-1][-1] if ranges else 0
            ranges.append(range(last, last + 1))
    return ranges


def _joined_rows(
    context: TaskContext, chunks: Sequence[Chunk], answer_files: Sequence[object]
) -> tuple[pa.Table, pa.Table, np.ndarray]:
    """Return where each row came from, its answer, and whether it is the one to have the `seconds`."""
    origins = chunk_rows(context.settings).read_all(
        context.scratch, [chunk.name for chunk in chunks if chunk.rows]
    )
    answers = ANSWERED.read_all(context.scratch, answer_files if chunks else (), *name_ranges([chunks]))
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
    # That is the question's first row in the chunk that the lookup has marked.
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
