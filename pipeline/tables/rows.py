"""Turn answers into the rows that users read."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ...solver.questions.columns import (
    BOUNDED,
    EXACT,
    MOVE_FIELDS,
    OUTCOME,
    STATUSES,
    Facts,
    Flags,
    Keys,
    Values,
    line_counts,
    statuses,
)
from ...solver.questions.records import NO_LINE, outcomes
from ...solver.rules.notation import MOVE_NAMES, SIDES, format_boards
from ..kinds import KIND_NAMES
from ..kinds.perfect import OUTCOMES, margin_of
from ..kinds.protocols import Played
from ..options.settings import Settings
from ..options.table import RULES
from ..store.answers import facts_in, keys_in, unpackable_spans
from ..support.arrays import values
from .schema import SCHEMAS


def named(names: Sequence[str], indices: NDArray[Any], missing: Flags | None = None) -> pa.DictionaryArray:
    """Return the names at these indices as a dictionary, which spares Parquet the work of finding one."""
    return pa.DictionaryArray.from_arrays(
        pa.array(indices.astype(np.int32), mask=missing), pa.array(names), safe=False
    )


def _integers(numbers: NDArray[Any], missing: Flags | None = None) -> pa.Array:
    validity = None if missing is None else pa.py_buffer(np.packbits(~missing, bitorder="little"))
    return pa.Array.from_buffers(pa.int64(), len(numbers), [validity, pa.py_buffer(numbers.astype(np.int64))])


def _value_columns(lower: Values, upper: Values, settings: Settings) -> dict[str, pa.Array]:
    status = statuses(lower, upper, settings.goal.outcome)
    has_outcome = (outcomes(lower) == outcomes(upper)) & settings.kind.has_margin
    return {
        "status": named(STATUSES, status),
        "max_discs": _integers(lower, status != EXACT),
        "lower_bound": _integers(lower, lower == NO_LINE),
        "upper_bound": _integers(upper, upper == NO_LINE),
        "outcome": named(OUTCOMES, outcomes(lower) + 1, ~has_outcome),
    }


def _boards(keys: Keys) -> pa.Array:
    size, cells = len(keys.n), format_boards(keys.black, keys.white)
    offsets = np.arange(size + 1, dtype=np.int32) * cells.itemsize
    return pa.StringArray.from_buffers(size, pa.py_buffer(offsets), pa.py_buffer(cells))


def _setting_columns(keys: Keys, repeats: NDArray[Any] | int = 1) -> dict[str, pa.Array]:
    return {
        "to_move": named(SIDES, keys.to_move.repeat(repeats)),
        "player": named(SIDES, keys.player.repeat(repeats)),
        "n": _integers(keys.n.repeat(repeats)),
        "rules": named(RULES, keys.passes.repeat(repeats)),
        "kind": named(KIND_NAMES, keys.kind.repeat(repeats)),
    }


def _table(name: str, columns: dict[str, Any]) -> pa.Table:
    return pa.table({column: columns[column] for column in SCHEMAS[name].names})


def shown(answers: pa.Table, settings: Settings) -> tuple[Keys, Facts]:
    return settings.kind.search.as_asked(keys_in(answers), facts_in(answers), settings.goal)


def status_of(answers: pa.Table, settings: Settings) -> Values:
    """Return each answer's status as users see it, as an index into STATUSES."""
    found = (shown(answers[span], settings)[1] for span in unpackable_spans(len(answers)))
    return np.concatenate([statuses(facts.lower, facts.upper, settings.goal.outcome) for facts in found])


def has_a_row(answers: pa.Table, settings: Settings) -> Flags:
    """Say which answers get a row. An unfinished one does only if it was cut short, and is then `bounded`."""
    return np.asarray((status_of(answers, settings) != BOUNDED) | values(answers, "timed_out"))


def moves_played(origins: pa.Table) -> Played:
    squares = pc.index_in(origins["played"], pa.array(MOVE_NAMES)).fill_null(-1).to_numpy()
    rows, following, is_followed = origins[:-1], origins[1:], np.zeros(len(origins), bool)
    if origins["played"].null_count < len(origins):
        is_same_game = pc.and_(*(pc.equal(rows[name], following[name]) for name in ("source", "record")))
        is_next = pc.equal(pc.add(rows["ply"], 1), following["ply"])
        is_followed[:-1] = pc.and_(is_same_game, is_next).fill_null(False).to_numpy()
    return Played(squares, is_followed)


def position_rows(origins: pa.Table, answers: pa.Table, is_first: Flags, settings: Settings) -> pa.Table:
    keys, facts = shown(answers, settings)
    has_move = facts.line.lengths > 0
    # An exact answer has an empty line if the game is over.
    status = statuses(facts.lower, facts.upper, settings.goal.outcome)
    has_line = (has_move & (status != OUTCOME)) | (status == EXACT)
    words = named(MOVE_NAMES, facts.line.values).dictionary_decode()
    first_moves = np.append(facts.line.values, 0)[facts.line.offsets[:-1]]
    best_lines, has_count, all_counted = line_counts(facts)
    columns = {
        **{name: origins[name] for name in ("source", "record", "ply", "label", "played")},
        "board": _boards(keys),
        **_setting_columns(keys),
        "discs": keys.discs,
        **_value_columns(facts.lower, facts.upper, settings),
        "best_move": named(MOVE_NAMES, first_moves, ~has_move),
        "best_line": pc.binary_join(
            pa.ListArray.from_arrays(facts.line.offsets, words, mask=pa.array(~has_line)), " "
        ),
        "best_lines": _integers(best_lines, ~has_count),
        "all_counted": pa.array(all_counted, mask=~(has_count | settings.goal.count_lines)),
        "nodes": np.where(is_first, facts.nodes, 0),
        "seconds": np.where(is_first, facts.seconds, 0),
        "empties": _integers(np.bitwise_count(~(keys.black | keys.white))),
        **dict.fromkeys(("margin", "loss"), pa.nulls(len(answers), pa.int64())),
    }
    for name, (column, is_known) in settings.kind.search.measures(keys, facts, moves_played(origins)).items():
        columns[name] = pa.array(column, mask=~is_known).cast(SCHEMAS["positions"].field(name).type)
    return _table("positions", columns)


def move_rows(answers: pa.Table, settings: Settings) -> pa.Table:
    keys, facts = shown(answers, settings)
    offsets, triples = facts.moves
    counts = np.diff(offsets) // MOVE_FIELDS
    move, lower, upper = triples.reshape(-1, MOVE_FIELDS).T.copy()
    # A dictionary's values must be distinct, and one board comes once for each N.
    boards = _boards(keys).dictionary_encode()
    of_values = _value_columns(lower, upper, settings)
    lacks_margin = (lower != upper) | np.asarray(of_values["outcome"].is_null())
    columns = {
        "board": pa.DictionaryArray.from_arrays(
            boards.indices.to_numpy().repeat(counts), boards.dictionary, safe=False
        ),
        **_setting_columns(keys, counts),
        "move": named(MOVE_NAMES, move),
        **of_values,
        "margin": _integers(margin_of(lower.astype(np.int64)), lacks_margin),
    }
    return _table("moves", columns)
