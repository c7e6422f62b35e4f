"""Stored answers, to and from the solver's columns."""

from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import ArrayLike

from ...solver.questions import columns
from ...solver.questions.columns import Facts, Keys, Ragged
from ...solver.questions.records import Questions, merge
from ..support.arrays import joined, ranks, values
from .keys import distinct, key_table, look_up
from .schema import ANSWER, KEY

_UNPACKED_AT_ONCE = 16_384  # The solver's record of a question is ten times the size of the stored one.


def unpackable_spans(rows: int) -> list[slice]:
    """Cut rows into spans that are small enough for `questions_in`. There is always at least one span."""
    return [slice(start, start + _UNPACKED_AT_ONCE) for start in range(0, max(rows, 1), _UNPACKED_AT_ONCE)]


def keys_in(rows: pa.Table) -> Keys:
    return Keys(*(values(rows, name) for name in Keys._fields))


def facts_in(rows: pa.Table) -> Facts:
    found: dict[str, Any] = {
        name: _ragged(rows[name]) if rows[name].type == pa.binary() else values(rows, name)
        for name in Facts._fields
    }
    return Facts(**found)


def _ragged(column: pa.ChunkedArray) -> Ragged:
    array = column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
    if not len(array):
        return Ragged.of([], [])
    _, offsets, data = array.buffers()
    offsets = np.frombuffer(offsets, np.int32, len(array) + 1, 4 * array.offset)
    return Ragged(offsets - offsets[0], np.frombuffer(data, np.int8)[offsets[0] : offsets[-1]])


def _binary(ragged: Ragged) -> pa.Array:
    return pa.Array.from_buffers(pa.binary(), len(ragged.offsets) - 1, [None, *map(pa.py_buffer, ragged)])


def answer_table(keys: pa.Table, facts: Facts) -> pa.Table:
    found = {
        name: _binary(each) if isinstance(each, Ragged) else each for name, each in facts._asdict().items()
    }
    return pa.table({**{name: keys[name] for name in KEY.names}, **found}, ANSWER)


def questions_in(rows: pa.Table, time_left: ArrayLike = np.inf) -> Questions:
    return columns.questions_of(keys_in(rows), facts_in(rows), time_left)


def answers_of(questions: Questions) -> pa.Table:
    return answer_table(key_table(columns.keys_of(questions)._asdict()), columns.facts_of(questions))


def known_of(keys: pa.Table, stored: pa.Table) -> pa.Table:
    """Return, for each key, its row of `stored`, or else a row that knows nothing."""
    found = look_up(keys, stored)
    if not (missing := found < 0).any():
        return stored.take(found)
    blank = answer_table(keys.filter(missing), Facts.blank(int(missing.sum())))
    if missing.all():
        return blank
    found[missing] = len(stored) + np.arange(len(blank))
    return joined([stored, blank], ANSWER).take(found)


def merged(rows: pa.Table) -> pa.Table:
    """Return one row for each question, sorted by hash, with all that its rows knew."""
    numbers, firsts = distinct(rows)
    while len(firsts) < len(rows):  # Each round merges a question's rows in pairs.
        order = np.argsort(numbers, kind="stable")
        second_of_pair = np.flatnonzero(ranks(numbers[order]) % 2)
        ones, others = order[second_of_pair - 1], order[second_of_pair]
        pieces = [rows.take(np.delete(order, np.append(second_of_pair - 1, second_of_pair)))]
        for span in unpackable_spans(len(ones)):
            questions = questions_in(rows.take(ones[span]))
            merge(questions, questions_in(rows.take(others[span])))
            pieces.append(answers_of(questions))
        rows = joined(pieces, ANSWER)
        numbers, firsts = distinct(rows)
    return rows.take(firsts)
