"""One task of reading: turn some files into chunks, whose rows and questions wait in scratch files."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from ...solver.questions.columns import Keys
from ..inputs.selection import BYTES_PER_ROW, Selection, select, selection_of_keys
from ..inputs.sources import Source
from ..inputs.tally import Tally
from ..options.settings import Settings
from ..store.answers import keys_in
from ..store.keys import distinct, key_table
from ..store.schema import KEY
from ..store.shuffle import ScratchFiles
from ..support.arrays import extended, joined, united, values, with_columns
from ..tables.parts import BATCH_ROWS
from ..tables.schema import SCHEMAS
from .context import TaskContext
from .origins import game_rows, game_schema, origin_schema, origins
from .reading import Chunk, Reading

# A `slot` is the number of a question among the distinct ones of its chunk. `also_prove` has the
# moves that were played from it, whose values the column `loss` needs and no other row gives.
# `repeats` counts the chunk's rows that ask it. For `turn`, see `turns`.
CHUNK_KEYS = ScratchFiles(
    "keys",
    extended(
        KEY, slot=pa.int32(), also_prove=pa.uint64(), chunk=pa.int64(), repeats=pa.int32(), turn=pa.uint64()
    ),
    "hash",
)
CHUNK_ERRORS = ScratchFiles("errors", SCHEMAS["errors"], block_rows=BATCH_ROWS)
_MOST_CHUNKS_IN_A_PORTION = 2**20


def chunk_rows(settings: Settings) -> ScratchFiles:
    return ScratchFiles(
        "rows", extended(origin_schema(settings.choices.keep), slot=pa.int32()), block_rows=BATCH_ROWS
    )


def chunk_games(settings: Settings) -> ScratchFiles:
    return ScratchFiles("games", game_schema(settings.choices.keep), block_rows=BATCH_ROWS)


def read_keys(context: TaskContext, start: int, keys: Keys) -> Reading:
    return _write_chunks(context, start, [selection_of_keys(keys, start + 1)], Tally())


def read_files(context: TaskContext, portion: int, sources: Sequence[Source]) -> Reading:
    tally = Tally()
    return _write_chunks(context, portion, select(sources, context.settings, tally), tally)


class _Tables(NamedTuple):
    keys: pa.Table
    rows: pa.Table
    games: pa.Table
    errors: pa.Table
    also_prove: pa.Table


def _write_chunks(
    context: TaskContext, portion: int, selections: Iterable[Selection], tally: Tally
) -> Reading:
    reading, waiting, weight = Reading(tally=tally), list[_Tables](), 0
    first_name, keep = portion * _MOST_CHUNKS_IN_A_PORTION, context.settings.choices.keep
    for selection in selections:
        errors = pa.Table.from_pylist([error._asdict() for error in selection.error_rows], SCHEMAS["errors"])
        # Where the next row is the position after the move played, that row has the move's value.
        also_prove = pa.table(
            {"moves": np.where(selection.is_followed, 0, selection.moves_to_prove(context.settings.kind))}
        )
        tables = _Tables(
            key_table(selection.keys._asdict()),
            origins(selection, keep),
            game_rows(selection, keep),
            errors,
            also_prove,
        )
        more = sum(
            max(len(rows), rows.nbytes // BYTES_PER_ROW) for rows in (tables.rows, tables.games, errors)
        )
        if waiting and weight + more > context.sizes.chunk:
            reading.chunks.append(_write_chunk(context, first_name + len(reading.chunks), waiting, weight))
            waiting, weight = [], 0
        waiting.append(tables)
        weight += more
        sources = set(tables.rows["source"].unique().to_pylist())
        sizes = len(tables.rows), len(tables.games), selection.short_games, len(errors)
        reading.add(Reading(*sizes, first_errors=selection.error_rows, sources_with_rows=sources))
        reading.keep_worst(selection.error_rows)
    if waiting:
        reading.chunks.append(_write_chunk(context, first_name + len(reading.chunks), waiting, weight))
    return reading


def _write_chunk(context: TaskContext, name: int, pieces: list[_Tables], weight: int) -> Chunk:
    keys, rows, games, errors, also_prove = (
        joined(tables, tables[0].schema) for tables in zip(*pieces, strict=True)
    )
    slots, firsts = distinct(keys)
    moves = united(values(also_prove, "moves"), slots, len(firsts))
    CHUNK_KEYS.write(
        context.scratch,
        name,
        with_columns(
            keys.take(firsts),
            slot=np.arange(len(firsts), dtype=np.int32),
            also_prove=moves,
            chunk=np.full(len(firsts), name),
            repeats=np.bincount(slots, minlength=len(firsts)).astype(np.int32),
            turn=context.settings.kind.search.GROUPING.turns(keys_in(keys), values(keys, "hash"))[firsts],
        ),
    )
    rows = with_columns(rows, slot=slots.astype(np.int32))
    for files, table in (
        (chunk_rows(context.settings), rows),
        (chunk_games(context.settings), games),
        (CHUNK_ERRORS, errors),
    ):
        if len(table):
            files.write(context.scratch, name, table)
    return Chunk(name, len(rows), len(games), len(errors), weight)
