"""The reverse of `rows`: the questions and answers that a table's rows state. Bad rows are left out."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ...solver.questions.columns import (
    BOUNDED,
    EXACT,
    MOVE_FIELDS,
    STATUSES,
    Facts,
    Keys,
    Ragged,
    Values,
    statuses,
)
from ...solver.questions.records import MAX_LINES, MAX_N, NO_LINE
from ...solver.rules.notation import MOVE_NAMES, SIDES, parse_cells
from ..kinds import KIND_NAMES, KINDS, kind_numbered
from ..options.table import RULES
from ..store.answers import answer_table, keys_in
from ..store.keys import key_table
from ..support.arrays import run_starts, values, with_columns

_NAMES = {"to_move": SIDES, "player": SIDES, "rules": RULES, "kind": KIND_NAMES}


def _codes(texts: pa.ChunkedArray | pa.Array, names: Sequence[str]) -> NDArray[np.int32]:
    """Return each text's index in `names`, or -1 for any other text."""
    codes: NDArray[np.int32] = pc.index_in(texts, pa.array(names)).fill_null(-1).to_numpy()
    return codes


def _numbers(rows: pa.Table, name: str, missing: int = NO_LINE) -> NDArray[np.int64]:
    numbers: NDArray[np.int64] = rows[name].fill_null(missing).to_numpy()
    return numbers


def keys_of_rows(rows: pa.Table) -> tuple[pa.Table, pa.Table]:
    """Return the rows that ask a well-formed question, and their keys."""
    codes, n = {name: _codes(rows[name], names) for name, names in _NAMES.items()}, _numbers(rows, "n")
    is_board = pc.match_substring_regex(rows["board"], "^[-XO]{64}$").fill_null(False).to_numpy()
    sound = is_board & (np.min([*codes.values()], axis=0) >= 0) & (n >= 1) & (n <= MAX_N)
    rows = rows if sound.all() else rows.filter(sound)
    boards = rows["board"].combine_chunks().cast(pa.binary(64))
    cells = np.frombuffer(boards.buffers()[1] or b"", np.uint8)[64 * boards.offset :][: 64 * len(rows)]
    to_move, player, passes, kind = (column[sound].astype(np.uint8) for column in codes.values())
    has_n = np.array([each.has_n for each in KINDS.values()])[kind]
    stored_n = np.where(has_n, n[sound], MAX_N).astype(np.uint8)
    keys = Keys(*parse_cells(cells), to_move, player, stored_n, passes.astype(bool), kind)
    return rows, key_table(keys._asdict())


def _with_counts(rows: pa.Table) -> pa.Table:
    """Give rows whose kind has no counts of discs the bounds that stand for their status."""
    if all(kind.has_counts for kind in KINDS.values() if kind.name in rows["kind"].unique().to_pylist()):
        return rows
    status = _codes(rows["status"], STATUSES)
    lower = np.where(status == EXACT, 64, NO_LINE)
    upper = np.where(status == STATUSES.index("no_line"), NO_LINE, 64)
    others = rows.drop_columns(["max_discs", "lower_bound", "upper_bound"])
    return with_columns(others, max_discs=lower, lower_bound=lower, upper_bound=upper)


def _with_sound_values(rows: pa.Table) -> pa.Table:
    """Keep the rows whose status, value and bounds agree. Most damage makes them disagree."""
    value, lower, upper = (_numbers(rows, name) for name in ("max_discs", "lower_bound", "upper_bound"))
    status = statuses(lower.astype(np.int8), upper.astype(np.int8))
    in_range = (lower >= NO_LINE) & (lower <= upper) & (upper <= 64)
    stated = _codes(rows["status"], STATUSES)
    fits = (stated == status) | (stated == statuses(lower.astype(np.int8), upper.astype(np.int8), True))
    fits &= value == np.where(status == EXACT, lower, NO_LINE)
    return rows.filter(in_range & fits)


def _bounds(rows: pa.Table) -> tuple[Values, Values]:
    return _numbers(rows, "lower_bound").astype(np.int8), _numbers(rows, "upper_bound").astype(np.int8)


def _as_stored(rows: pa.Table, keys: pa.Table, facts: Facts) -> pa.Table:
    """Return the answers as the store keeps them. The rows must be of one kind, as those of a part are."""
    as_asked = keys_in(keys)._replace(n=_numbers(rows, "n").astype(np.uint8))
    kind = kind_numbered(values(keys, "kind").max(initial=0))
    return answer_table(keys, kind.search.as_stored(as_asked, facts))


def answers_in_positions(rows: pa.Table) -> pa.Table:
    rows, keys = keys_of_rows(_with_sound_values(_with_counts(rows)))
    lower, upper = _bounds(rows)
    text = rows["best_line"].combine_chunks()
    words = pc.split_pattern(pc.if_else(pc.equal(text, ""), None, text), " ")
    lines = _numbers(rows, "best_lines", 0)
    all_counted = rows["all_counted"].fill_null(False).to_numpy()
    overflowed = (lines == MAX_LINES) & ~all_counted
    facts = Facts.blank(len(rows))._replace(
        lower=lower,
        upper=upper,
        line=Ragged.of(pc.list_value_length(words).fill_null(0), _codes(words.flatten(), MOVE_NAMES)),
        lines=lines + overflowed,
        counted=all_counted | overflowed,
        timed_out=_codes(rows["status"], STATUSES) == BOUNDED,
        nodes=_numbers(rows, "nodes", 0),
        seconds=values(rows, "seconds"),
    )
    return _as_stored(rows, keys, facts)


def answers_in_moves(rows: pa.Table) -> pa.Table:
    rows, keys = keys_of_rows(_with_sound_values(rows.filter(_codes(rows["move"], MOVE_NAMES) >= 0)))
    starts = np.flatnonzero(np.any([run_starts(values(keys, name)) for name in keys.column_names], axis=0))
    triples = np.column_stack([_codes(rows["move"], MOVE_NAMES), *_bounds(rows)])
    moves = Ragged.of(MOVE_FIELDS * np.diff(starts, append=len(rows)), triples.ravel())
    return _as_stored(rows.take(starts), keys.take(starts), Facts.blank(len(starts))._replace(moves=moves))
