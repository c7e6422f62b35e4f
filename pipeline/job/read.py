"""Read the input into chunks. Each has its rows in one scratch file, and its questions in another."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from ...solver.questions.columns import Keys
from ...solver.rules.games import transcripts
from ...solver.rules.notation import MOVE_NAMES
from ..inputs.batch import Indices
from ..inputs.document import MAX_FILE_BYTES
from ..inputs.portions import likely_rows, portions_of
from ..inputs.reading import ErrorRow
from ..inputs.selection import ABSENT, BYTES_PER_ROW, Records, Selection, select, selection_of_keys
from ..inputs.sources import Source, Sources, find_sources, no_input_files
from ..inputs.tally import Tally
from ..store.keys import distinct, key_table
from ..store.schema import KEY
from ..store.shuffle import ScratchFiles
from ..support.arrays import extended, joined, united, values, with_columns
from ..tables.folder import is_result_folder
from ..tables.parts import BATCH_ROWS
from ..tables.rows import named
from ..tables.schema import SCHEMAS
from ..tables.state import FolderState
from .context import ERRORS_SHOWN, Job, TaskContext

# The columns of `positions` that say where a question came from.
_ORIGIN = pa.schema(
    [SCHEMAS["positions"].field(name) for name in ("source", "record", "ply", "label", "played")]
)
# A `slot` is the number of a question among the distinct ones of its chunk. `also_prove` has the
# moves that were played from it, whose values the column `loss` needs and no other row gives.
# `repeats` counts the chunk's rows that ask it.
CHUNK_ROWS = ScratchFiles("rows", extended(_ORIGIN, slot=pa.int32()), block_rows=BATCH_ROWS)
CHUNK_KEYS = ScratchFiles(
    "keys",
    extended(KEY, slot=pa.int32(), also_prove=pa.uint64(), chunk=pa.int64(), repeats=pa.int32()),
    "hash",
)
CHUNK_GAMES = ScratchFiles("games", SCHEMAS["games"], block_rows=BATCH_ROWS)
CHUNK_ERRORS = ScratchFiles("errors", SCHEMAS["errors"], block_rows=BATCH_ROWS)
_MOST_CHUNKS_IN_A_PORTION = 2**20


class Chunk(NamedTuple):
    name: int  # Names rise through the input, with gaps.
    rows: int
    games: int
    errors: int
    weight: int  # the memory that it takes, counted in rows of ordinary size


@dataclass
class Reading:
    """What was found in the input, or in a portion of it."""

    chunks: list[Chunk] = field(default_factory=list)
    short_games: int = 0
    first_errors: list[ErrorRow] = field(default_factory=list)
    worst_errors: dict[str, ErrorRow] = field(default_factory=dict)  # by source
    sources_with_rows: set[str] = field(default_factory=set)
    tally: Tally = field(default_factory=Tally)
    sources: Sources = field(default_factory=lambda: Sources([], 0))  # A portion leaves this empty.

    @property
    def rows(self) -> int:
        return sum(chunk.rows for chunk in self.chunks)

    @property
    def errors(self) -> int:
        return sum(chunk.errors for chunk in self.chunks)

    def keep_worst(self, errors: Iterable[ErrorRow]) -> None:
        for error in errors:
            self.worst_errors[error.source] = max(
                self.worst_errors.get(error.source, error), error, key=_gravity
            )

    def add(self, later: "Reading") -> None:
        self.chunks += later.chunks
        self.short_games += later.short_games
        self.first_errors = (self.first_errors + later.first_errors)[:ERRORS_SHOWN]
        self.keep_worst(later.worst_errors.values())
        self.sources_with_rows |= later.sources_with_rows
        self.tally.add(later.tally)


def _gravity(error: ErrorRow) -> tuple[bool, bool]:
    """Rank an error. A missing option is the gravest, and then a failure of the whole file."""
    return bool(error.options), error.record is None


def read_input(job: Job, state: FolderState) -> Reading:
    request, size = job.request, job.context.sizes.chunk
    reading, rows = Reading(), 0

    def count(portions: list[Reading]) -> None:
        nonlocal rows
        rows += sum(portion.rows for portion in portions)
        job.expect(rows)

    job.expect(state.rows)
    if (keys := request.keys) is not None:
        job.expect(len(keys.n))
        starts = range(0, len(keys.n), size)
        found = job.map("read", _read_keys, [(at, keys.take(slice(at, at + size))) for at in starts])
    else:
        reading.sources = find_sources(request.inputs, is_result_folder)
        sources = [_repeatable(job, at, source) for at, source in enumerate(reading.sources.files)]
        portions = portions_of(sources, request.settings, size)
        if len(portions) > 1:  # Ray cannot share out one portion, so its rows need not be guessed.
            job.expect(likely_rows(sources, request.settings))
        found = job.map("read", read_files, enumerate(portions), count)
    for portion in found:
        reading.add(portion)
    if keys is None and len(reading.tally.skipped) == len(reading.sources.files):
        raise no_input_files(request.inputs)
    return reading


def _repeatable(job: Job, number: int, source: Source) -> Source:
    """Copy a stream to where any task can read it, as often as need be. Return any other source as it is."""
    if not source.is_stream:
        return source
    try:
        with source.open() as stream:
            data = stream.read(MAX_FILE_BYTES + 1)
    except OSError:
        return source  # Reading it will give the error its row.
    (copy := job.context.scratch / f"stream-{number}").write(data, durable=False)
    return source._replace(place=copy, size=len(data), is_stream=False)


def _read_keys(context: TaskContext, start: int, keys: Keys) -> Reading:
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
    first_name = portion * _MOST_CHUNKS_IN_A_PORTION
    for selection in selections:
        errors = pa.Table.from_pylist([error._asdict() for error in selection.error_rows], SCHEMAS["errors"])
        # Where the next row is the position after the move played, that row has the move's value.
        also_prove = pa.table(
            {"moves": np.where(selection.is_followed, 0, selection.moves_to_prove(context.settings.kind))}
        )
        tables = _Tables(
            key_table(selection.keys._asdict()), origins(selection), _game_rows(selection), errors, also_prove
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
        reading.add(Reading([], selection.short_games, selection.error_rows, sources_with_rows=sources))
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
        ),
    )
    rows = with_columns(rows, slot=slots.astype(np.int32))
    for files, table in ((CHUNK_ROWS, rows), (CHUNK_GAMES, games), (CHUNK_ERRORS, errors)):
        if len(table):
            files.write(context.scratch, name, table)
    return Chunk(name, len(rows), len(games), len(errors), weight)


def no_origins(rows: int) -> pa.Table:
    return pa.table([pa.nulls(rows, field.type) for field in _ORIGIN], schema=_ORIGIN)


def _sources_of(records: Records, entries: Indices) -> pa.Array:
    return pa.array(records.sources, pa.string()).take(records.source_numbers[entries])


def _texts_of(records: Records, name: str, entries: Indices) -> pa.Array:
    if name not in records.details:
        return pa.nulls(len(entries), pa.string())
    return pa.array(records.details[name], pa.string()).take(entries)


def origins(selection: Selection) -> pa.Table:
    """Return the columns of `positions` that say where each row came from."""
    records, rows = selection.records, selection.rows
    entries = rows["entry"].copy()
    columns = {
        "source": _sources_of(records, entries),
        "record": records.numbers[entries],
        "ply": pa.array(rows["ply"], mask=rows["ply"] == ABSENT),
        "label": _texts_of(records, "label", entries),
        "played": named(MOVE_NAMES, rows["played"], rows["played"] == ABSENT).dictionary_decode(),
    }
    return pa.table(columns).cast(_ORIGIN)


def _game_rows(selection: Selection) -> pa.Table:
    records, games, replays = selection.records, selection.games, selection.replays
    if not len(games):
        return SCHEMAS["games"].empty_table()
    at_the_end = np.arange(len(games)), replays["moves"]
    columns = {
        "source": _sources_of(records, games),
        "record": records.numbers[games],
        **{name: _texts_of(records, name, games) for name in ("black", "white", "event", "date")},
        "moves": replays["moves"],
        "black_discs": np.bitwise_count(replays["black"][at_the_end]).astype(np.int64),
        "white_discs": np.bitwise_count(replays["white"][at_the_end]).astype(np.int64),
        "finished": replays["finished"],
        "played_line": transcripts(replays),
    }
    return pa.Table.from_pydict(columns, SCHEMAS["games"])
