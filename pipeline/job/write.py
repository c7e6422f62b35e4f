"""Stage 5. Join some consecutive chunks to their answers, and write one part of each table."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from pipeline.arrays import joined, values
from pipeline.inputs.reading import ErrorRow
from pipeline.job.read import Chunk
from pipeline.job.rows import move_rows, position_rows
from pipeline.job.summary import ERRORS_SHOWN
from pipeline.job.workspace import ANSWERED, ASKING_ROW, TaskContext
from pipeline.output.block_file import SortedBlockFile, read_each
from pipeline.output.keys import look_up
from pipeline.output.parts import BATCH_ROWS, write_part
from pipeline.output.schema import SCHEMAS
from pipeline.storage import StoragePath
from solver.questions.columns import STATUSES, statuses

# `positions` comes last, so that whoever sees a new row finds what belongs to it.
TABLES = ("moves", "games", "errors", "positions")


class Written(NamedTuple):
    parts: dict[str, StoragePath]  # by table
    counts: Counter[str]  # the rows of `positions` with each status, and of `errors`
    given_up: list[ErrorRow]  # the first few


def write_parts(
    workspace: TaskContext,
    targets: Mapping[str, StoragePath],
    first_chunk: int,
    chunks: Sequence[Chunk],
    buckets: int,
    given_up: pa.Table,
) -> Written:
    """Only the first part of a table is written even if it has no rows."""
    asking, answers, is_first = _joined_rows(workspace, first_chunk, chunks, buckets)
    lower, upper = values(answers, "lower"), values(answers, "upper")
    # A question that is merely not finished yet has no row: `bounded` means that its search was cut short.
    concluded = (lower == upper) | values(answers, "timed_out")
    fatal = _fatal_rows(asking, answers, given_up)
    if not concluded.all():
        asking, answers, is_first = asking.filter(concluded), answers.filter(concluded), is_first[concluded]
    errors = pa.concat_tables([_kept(workspace, "errors", chunks), fatal])
    games, goal = _kept(workspace, "games", chunks), workspace.settings.goal
    spans = [slice(start, start + BATCH_ROWS) for start in range(0, max(len(asking), 1), BATCH_ROWS)]
    contents: dict[str, tuple[int, Iterator[pa.Table]]] = {
        "moves": (len(asking), (move_rows(answers[span].filter(is_first[span])) for span in spans)),
        "games": (len(games), iter([games])),
        "errors": (len(errors), iter([errors])),
        "positions": (
            len(asking),
            (position_rows(asking[span], answers[span], is_first[span], goal) for span in spans),
        ),
    }
    parts = {table: targets[table] for table, (rows, _) in contents.items() if rows or first_chunk == 0}
    for table, place in parts.items():
        write_part(place, table, contents[table][1])
    found = np.bincount(statuses(lower, upper)[concluded], minlength=len(STATUSES)).tolist()
    counts = Counter[str]({**dict(zip(STATUSES, found, strict=True)), "errors": len(errors)})
    return Written(parts, counts, [ErrorRow(**row) for row in fatal[:ERRORS_SHOWN].to_pylist()])


def _kept(workspace: TaskContext, kind: str, chunks: Sequence[Chunk]) -> pa.Table:
    schema = SCHEMAS.get(kind, ASKING_ROW)
    places = [workspace.file(kind, chunk.name) for chunk in chunks if getattr(chunk, kind)]
    return joined([SortedBlockFile(place, schema).read_whole() for place in places], schema)


def _joined_rows(
    workspace: TaskContext, first_chunk: int, chunks: Sequence[Chunk], buckets: int
) -> tuple[pa.Table, pa.Table, np.ndarray]:
    """The rows that ask, the answer for each, and whether it is the first row of the input to ask that."""
    asking = _kept(workspace, "rows", chunks)
    places = [workspace.file("answered", number) for number in range(buckets if chunks else 0)]
    answers, _ = read_each(places, ANSWERED, "chunk", range(first_chunk, first_chunk + len(chunks)))
    # A chunk has no more slots than rows, so its first row's number can be its first slot's.
    sizes = [chunk.rows for chunk in chunks]
    starts = np.cumsum([0, *sizes])
    in_slot = np.zeros(len(asking), np.int64)
    in_slot[starts[values(answers, "chunk") - first_chunk] + values(answers, "slot")] = np.arange(
        len(answers)
    )
    of_row = in_slot[starts[:-1].repeat(sizes) + values(asking, "slot")]
    first_rows = np.full(len(answers), len(asking))
    np.minimum.at(first_rows, of_row, np.arange(len(asking)))
    is_first = np.zeros(len(asking), bool)
    is_first[first_rows] = values(answers, "is_first")
    return asking, answers.take(of_row), is_first


def _fatal_rows(asking: pa.Table, answers: pa.Table, given_up: pa.Table) -> pa.Table:
    if not len(given_up):
        return SCHEMAS["errors"].empty_table()
    fatal = look_up(answers, given_up) >= 0
    rows = asking.filter(fatal).to_pylist()
    for row, n in zip(rows, values(answers, "n")[fatal], strict=True):
        ply = "" if row["ply"] is None else f" at ply {row['ply']}"
        row["message"] = f"N={n}{ply} killed its worker again and again; a rerun tries it once more"
    return pa.Table.from_pylist(rows, SCHEMAS["errors"])
