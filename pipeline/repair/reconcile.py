"""Decide which of the extracted answers are believed, and store those.

Every line is replayed. In format 1 any file may be damaged unseen, but its tables and its store overlap, so
each checks the other.
"""

from collections.abc import Mapping, Sequence, Set

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...solver.questions.columns import Flags
from ...solver.questions.records import NO_LINE, keep_what_both_know
from ..files import StoragePath
from ..kinds import search_of
from ..options.table import KINDS
from ..store.answers import UNPACKED_AT_ONCE, answers_of, merged, questions_in
from ..store.keys import look_up
from ..store.segments import add_segment
from ..support.arrays import joined, values
from ..tables.schema import ANSWER
from .extract import EXTRACTED, Origin

Files = Mapping[Origin, Sequence[object]]  # the scratch files that have a bucket's answers
_NO_BOUND = 65


def reconcile(
    scratch: StoragePath, store: StoragePath, bucket: range, files: Files, whole: Set[Origin], sealed: bool
) -> int:
    """Returns how many questions had an answer that did not hold up.

    The `whole` origins were read to their ends. `sealed` says that `positions` has checksums, so that no
    other file need confirm it.
    """
    found = _Answers(scratch, bucket, files)
    rows, moves = merged(found.sound_in("positions")), _checked(merged(found.all_in("moves")))[0]
    # A journal may be newer than the tables, and then nothing can confirm it. All else was in both.
    journal = found.sound_in("journal")
    is_newer = values(journal, "nodes") > _of(journal, rows, "nodes", -1)
    stored = _merged(found.sound_in("complete"), journal.filter(~is_newer))
    if not sealed:
        rows, moves, stored = found.confirmed(rows, moves, stored, whole)

    # What the two tables say together.
    with_moves, holds = _checked(_merged(rows, moves.filter(_is_in(moves, rows))))
    with_moves = with_moves.filter(holds & _is_in(with_moves, moves))
    tables = _merged(with_moves, _without(rows, with_moves))

    # Where format 1's store has the question too, only what both say.
    compared = with_moves.filter(_is_in(with_moves, stored))
    agreed, agrees = _common_ground(compared, stored.take(look_up(compared, stored)))
    found.keeping(compared, agrees)
    undisputed = _without(tables, compared), _without(stored, compared), _without_counts(rows)
    believed = found.keeping(*_checked(_merged(agreed, *undisputed, journal.filter(is_newer))))
    # Where all that contradicts itself, the rows that the user has seen stand.
    add_segment(store, _merged(believed, _without(tables, believed)))
    return len(_merged(*found.doubted))


class _Answers:
    """Those of one bucket, by origin. It keeps count of all that are turned down."""

    def __init__(self, scratch: StoragePath, bucket: range, files: Files) -> None:
        self._scratch, self._bucket, self._files = scratch, bucket, files
        self.doubted: list[pa.Table] = []

    def all_in(self, origin: Origin) -> pa.Table:
        return EXTRACTED[origin].read_all(self._scratch, self._files[origin], self._bucket)

    def sound_in(self, origin: Origin) -> pa.Table:
        return self.keeping(*_checked(self.all_in(origin)))

    def keeping(self, rows: pa.Table, good: Flags) -> pa.Table:
        self.doubted.append(rows.filter(~good))
        return rows.filter(good)

    def confirmed(
        self, rows: pa.Table, moves: pa.Table, stored: pa.Table, whole: Set[Origin]
    ) -> tuple[pa.Table, pa.Table, pa.Table]:
        """Of each, what another file knows too. Damage to a board would make a new question."""
        upper = values(rows, "upper")
        in_step = (_of(rows, moves, "upper", NO_LINE) == upper).all() and _is_in(moves, rows).all()
        if "positions" in whole:
            stored = self.keeping(stored, _is_in(stored, rows) | _is_in(stored, moves))
        if "moves" in whole:
            elsewhere = np.minimum(*(_of(rows, each, "upper", _NO_BOUND) for each in (moves, stored)))
            has_no_move = pc.binary_length(rows["moves"]).to_numpy() == 0
            rows = self.keeping(rows, (elsewhere <= upper) | has_no_move)
        # If they are not in step, the moves may be a later run's, under other rules.
        return rows, moves if in_step else moves[:0], stored


def _without(rows: pa.Table, others: pa.Table) -> pa.Table:
    return rows.filter(~_is_in(rows, others))


def _merged(*tables: pa.Table) -> pa.Table:
    return merged(joined(tables, ANSWER))


def _is_in(rows: pa.Table, others: pa.Table) -> Flags:
    return look_up(rows, others) >= 0


def _of(rows: pa.Table, others: pa.Table, column: str, missing: int) -> np.ndarray:
    """For each of `rows`, what `others` have in `column` for its question."""
    return np.asarray(np.append(values(others, column), missing)[look_up(rows, others)])


def _slices(rows: pa.Table) -> list[slice]:
    return [slice(start, start + UNPACKED_AT_ONCE) for start in range(0, max(len(rows), 1), UNPACKED_AT_ONCE)]


def _checked(rows: pa.Table) -> tuple[pa.Table, Flags]:
    """The rows as the solver would store them, and which of them are sound."""
    tables, soundness = [], []
    for span in _slices(rows):
        questions = questions_in(rows[span])
        tables.append(answers_of(questions))
        soundness.append(np.zeros(len(questions), bool))
        for kind in np.unique(questions["kind"]).tolist():
            of_kind = questions["kind"] == kind
            soundness[-1][of_kind] = search_of(KINDS[kind]).sound(questions[of_kind])
    return joined(tables, ANSWER), np.concatenate(soundness)


def _common_ground(rows: pa.Table, others: pa.Table) -> tuple[pa.Table, Flags]:
    """What two files both say of the same questions, and where that is all that either says."""
    tables = []
    for span in _slices(rows):
        questions = questions_in(rows[span])
        keep_what_both_know(questions, questions_in(others[span]))
        tables.append(answers_of(questions))
    same = [pc.equal(rows[name], others[name]).to_numpy() for name in ("moves", "counted")]
    return joined(tables, ANSWER), np.asarray(np.all(same, axis=0), bool)


def _without_counts(rows: pa.Table) -> pa.Table:
    for name in ("lines", "counted"):
        rows = rows.set_column(
            ANSWER.get_field_index(name), name, pa.array(np.zeros_like(values(rows, name)))
        )
    return rows
