"""Decide which of the tables' answers are believed, and store those. Every line is replayed first."""

import numpy as np
import pyarrow as pa

from ...solver.questions.columns import Flags
from ..files import StoragePath
from ..kinds import kind_numbered
from ..store.answers import answers_of, merged, questions_in, unpackable_spans
from ..store.keys import look_up
from ..store.schema import ANSWER
from ..store.segments import add_segment
from ..support.arrays import joined
from .extract import Bucket


class Doubts:
    """A count of the questions of which some answer was turned down."""

    def __init__(self) -> None:
        self._turned_down: list[pa.Table] = []

    @property
    def questions(self) -> int:
        return len(together(*self._turned_down))

    def keep(self, answers: pa.Table, are_good: Flags) -> pa.Table:
        self._turned_down.append(answers.filter(~are_good))
        return answers.filter(are_good)

    def keep_sound(self, answers: pa.Table) -> pa.Table:
        return self.keep(*checked(answers))


def store_what_the_tables_say(bucket: Bucket, store: StoragePath) -> int:
    """Store a bucket's sound answers, and return how many questions had one that did not hold up."""
    doubts = Doubts()
    answers = with_their_moves(*read_tables(bucket, doubts))
    # Two rows of one question may contradict each other. They are stored even so, as the user has seen them.
    doubts.keep_sound(answers)
    add_segment(store, answers)
    return doubts.questions


def read_tables(bucket: Bucket, doubts: Doubts) -> tuple[pa.Table, pa.Table]:
    """Return the sound answers of `positions`, and all those of `moves`, which cannot be checked alone."""
    moves, _ = checked(merged(bucket.read("moves")))
    return merged(doubts.keep_sound(bucket.read("positions"))), moves


def confirmed_by_moves(positions: pa.Table, moves: pa.Table) -> pa.Table:
    """Merge the answers that both tables have, and keep those in which the two agree."""
    both, are_sound = checked(together(positions, moves.filter(is_in(moves, positions))))
    return both.filter(are_sound & is_in(both, moves))


def with_their_moves(positions: pa.Table, moves: pa.Table) -> pa.Table:
    """Add the values of first moves to each answer of `positions` that they fit."""
    confirmed = confirmed_by_moves(positions, moves)
    return together(confirmed, without(positions, confirmed))


def checked(answers: pa.Table) -> tuple[pa.Table, Flags]:
    """Return the answers as the solver would store them, and which of them are sound."""
    tables, soundness = [], []
    for span in unpackable_spans(len(answers)):
        questions = questions_in(answers[span])
        tables.append(answers_of(questions))
        soundness.append(np.zeros(len(questions), bool))
        for number in np.unique(questions["kind"]).tolist():
            of_kind = questions["kind"] == number
            soundness[-1][of_kind] = kind_numbered(number).search.sound(questions[of_kind])
    return joined(tables, ANSWER), np.concatenate(soundness)


def together(*tables: pa.Table) -> pa.Table:
    return merged(joined(tables, ANSWER))


def is_in(answers: pa.Table, others: pa.Table) -> Flags:
    return look_up(answers, others) >= 0


def without(answers: pa.Table, others: pa.Table) -> pa.Table:
    return answers.filter(~is_in(answers, others))
