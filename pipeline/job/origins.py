"""The columns that come from the input and not from the search: a row's origin, and its game."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...solver.rules.games import canonical_transcripts, transcripts
from ...solver.rules.notation import MOVE_NAMES, SIDES
from ..inputs.batch import Indices, coded
from ..inputs.selection import ABSENT, Records, Selection
from ..inputs.symbols.results import read_result
from ..options.keep import Kept
from ..options.reading_choices import GAME_TEXTS
from ..tables.game_facts import winners_on_the_board, years_in
from ..tables.rows import named
from ..tables.schema import SCHEMAS, kept_schema

_ORIGIN = [SCHEMAS["positions"].field(name) for name in ("source", "record", "ply", "label", "played")]
# This matches "???" and "????.??.??", and what R, SQL and pandas write for nothing.
_PLACEHOLDER = r"^(?:[-?._/*\s]*|NA|N/A|n/a|#N/A|NULL|null|None|nan|NaN|[Uu]nknown)$"


def origin_schema(keep: Sequence[Kept] = ()) -> pa.Schema:
    return pa.schema([*_ORIGIN, *kept_schema(keep)])


def game_schema(keep: Sequence[Kept]) -> pa.Schema:
    return pa.schema([*SCHEMAS["games"], *kept_schema(keep)])


def no_origins(rows: int) -> pa.Table:
    return pa.table([pa.nulls(rows, field.type) for field in _ORIGIN], schema=origin_schema())


def origins(selection: Selection, keep: Sequence[Kept] = ()) -> pa.Table:
    """Return the columns of `positions` that say where each row came from, and those that are kept."""
    records, rows = selection.records, selection.rows
    entries = rows["entry"].copy()
    columns = {
        "source": _sources_of(records, entries),
        "record": records.numbers[entries],
        "ply": pa.array(rows["ply"], mask=rows["ply"] == ABSENT),
        "label": _column_of(records, "label", entries),
        "played": named(MOVE_NAMES, rows["played"], rows["played"] == ABSENT).dictionary_decode(),
        **_kept_of(records, keep, entries),
    }
    return pa.table(columns).cast(origin_schema(keep))


def game_rows(selection: Selection, keep: Sequence[Kept]) -> pa.Table:
    records, games, replays = selection.records, selection.games, selection.replays
    if not len(games):
        return game_schema(keep).empty_table()
    at_the_end = np.arange(len(games)), replays["moves"]
    black_discs, white_discs = (
        np.bitwise_count(replays[side][at_the_end]).astype(np.int64) for side in SIDES
    )
    texts = {name: _without_placeholders(_column_of(records, name, games)) for name in GAME_TEXTS}
    margins = np.where(selection.are_anti, white_discs - black_discs, black_discs - white_discs)
    on_the_board = winners_on_the_board(margins, replays["finished"])
    columns = {
        "source": _sources_of(records, games),
        "record": records.numbers[games],
        **texts,
        "moves": replays["moves"],
        "black_discs": black_discs,
        "white_discs": white_discs,
        "finished": replays["finished"],
        "played_line": transcripts(replays),
        "winner": _winners(_column_of(records, "result", games), texts, on_the_board),
        "year": years_in(texts["date"]),
        "canonical_line": canonical_transcripts(replays),
        # These are filled in when the answers are there.
        **dict.fromkeys(("turning_ply", "proved_from"), pa.nulls(len(games), pa.int64())),
        **_kept_of(records, keep, games),
    }
    return pa.Table.from_pydict(columns, game_schema(keep))


def _winners(results: pa.Array, names: dict[str, pa.Array], on_the_board: pa.Array) -> pa.Array:
    """Return the file's own winner, which may be given as a player's name, or else the board's."""
    numbers, distinct = coded(results.fill_null("").to_pylist())
    read = list(map(read_result, distinct))
    in_words = pa.array([None if each.is_a_code else each.winner for each in read], pa.string())
    in_codes = pa.array([each.winner for each in read], pa.string())
    by_name = [pc.if_else(pc.equal(results, names[side]), side, None) for side in SIDES]
    return pc.coalesce(in_words.take(numbers), *by_name, on_the_board, in_codes.take(numbers))


def _without_placeholders(texts: pa.Array) -> pa.Array:
    return pc.if_else(pc.match_substring_regex(texts, _PLACEHOLDER), None, texts)


def _sources_of(records: Records, entries: Indices) -> pa.Array:
    return pa.array(records.sources, pa.string()).take(records.source_numbers[entries])


def _column_of(records: Records, name: str, entries: Indices, column_type: pa.DataType = None) -> pa.Array:
    column_type = column_type or pa.string()
    if name not in records.details:
        return pa.nulls(len(entries), column_type)
    return pa.array(records.details[name], column_type).take(entries)


def _kept_of(records: Records, keep: Sequence[Kept], entries: Indices) -> dict[str, pa.Array]:
    return {field.name: _column_of(records, field.name, entries, field.type) for field in kept_schema(keep)}
