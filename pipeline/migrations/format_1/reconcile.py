"""Decide which of format 1's answers are believed, and store those.

Any of its files may be damaged unseen. But an answer is in the tables and in the store, and those rarely
suffer the same damage. The store is the `complete` file of the last finished run, and later `journal` files.
"""

from collections.abc import Set

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ....solver.questions.columns import Flags
from ....solver.questions.records import NO_LINE, keep_what_both_know
from ...files import StoragePath
from ...repair.extract import Bucket
from ...repair.reconcile import Doubts, confirmed_by_moves, is_in, read_tables, together, without
from ...store.answers import answers_of, questions_in, unpackable_spans
from ...store.keys import look_up
from ...store.schema import ANSWER
from ...store.segments import add_segment
from ...support.arrays import joined, values

_NO_BOUND = 65


def reconcile(bucket: Bucket, store: StoragePath, whole: Set[str], must_confirm: bool) -> int:
    """Store a bucket's believed answers, and return how many questions had one that did not hold up.

    The `whole` origins were read to their ends. `must_confirm` says that `positions` has no checksums.
    """
    doubts = Doubts()
    positions, moves = read_tables(bucket, doubts)
    # A journal may be newer than the tables, and then nothing can confirm it.
    journal = doubts.keep_sound(bucket.read("journal"))
    is_newer = values(journal, "nodes") > _column_in(positions, journal, "nodes", missing=-1)
    stored = together(doubts.keep_sound(bucket.read("complete")), journal.filter(~is_newer))
    if must_confirm:
        positions, moves, stored = _known_elsewhere(positions, moves, stored, whole, doubts)

    with_moves = confirmed_by_moves(positions, moves)
    tables = together(with_moves, without(positions, with_moves))

    # Where both the tables and the store have a question, only what both say is believed.
    compared = with_moves.filter(is_in(with_moves, stored))
    agreed, agrees = _common_ground(compared, stored.take(look_up(compared, stored)))
    doubts.keep(compared, agrees)
    undisputed = without(tables, compared), without(stored, compared), _without_counts(positions)
    believed = doubts.keep_sound(together(agreed, *undisputed, journal.filter(is_newer)))
    # Where all that contradicts itself, the rows that the user has seen stand.
    add_segment(store, together(believed, without(tables, believed)))
    return doubts.questions


def _known_elsewhere(
    positions: pa.Table, moves: pa.Table, stored: pa.Table, whole: Set[str], doubts: Doubts
) -> tuple[pa.Table, pa.Table, pa.Table]:
    """Keep the answers that another file knows too, since damage to a board would make a new question."""
    upper = values(positions, "upper")
    bounds_agree = (_column_in(moves, positions, "upper", NO_LINE) == upper).all()
    in_step = bounds_agree and is_in(moves, positions).all()
    if "positions" in whole:
        stored = doubts.keep(stored, is_in(stored, positions) | is_in(stored, moves))
    if "moves" in whole:
        elsewhere = np.minimum(*(_column_in(each, positions, "upper", _NO_BOUND) for each in (moves, stored)))
        has_no_move = pc.binary_length(positions["moves"]).to_numpy() == 0
        positions = doubts.keep(positions, (elsewhere <= upper) | has_no_move)
    # If the two tables are not in step, the moves may be a later run's, under other rules.
    return positions, moves if in_step else ANSWER.empty_table(), stored


def _column_in(source: pa.Table, wanted: pa.Table, column: str, missing: int) -> np.ndarray:
    """Return what `source` has in `column` for the question of each row of `wanted`."""
    # The index -1, of a question that is not found, picks the appended value.
    return np.asarray(np.append(values(source, column), missing)[look_up(wanted, source)])


def _common_ground(answers: pa.Table, others: pa.Table) -> tuple[pa.Table, Flags]:
    """Return what two files both say of the same questions, and where that is all that either says."""
    tables = []
    for span in unpackable_spans(len(answers)):
        questions = questions_in(answers[span])
        keep_what_both_know(questions, questions_in(others[span]))
        tables.append(answers_of(questions))
    same = [pc.equal(answers[name], others[name]).to_numpy() for name in ("moves", "counted")]
    return joined(tables, ANSWER), np.asarray(np.all(same, axis=0), bool)


def _without_counts(answers: pa.Table) -> pa.Table:
    for name in ("lines", "counted"):
        zeros = pa.array(np.zeros_like(values(answers, name)))
        answers = answers.set_column(ANSWER.get_field_index(name), name, zeros)
    return answers
