"""Name the questions that are taking longest."""

from collections.abc import Iterable

import pyarrow.compute as pc

from ...solver.questions.search import SplitSearch
from ..kinds.answers import answer_to
from ..store.answers import answers_of
from ..store.keys import look_up
from .chunks import chunk_rows
from .context import TaskContext
from .lookup import ASKED, JobPlan

WORTH_NAMING = 2.0  # CPU seconds
_MOST_NAMED = 3


class Longest:
    def __init__(self, context: TaskContext, plan: JobPlan) -> None:
        self._scratch, self._settings, self._plan = context.scratch, context.settings, plan
        self._names: dict[SplitSearch, str] = {}

    def lines(self, splits: Iterable[SplitSearch], least_seconds: float) -> list[str]:
        """Return a line for each of the longest searches, with its present bounds."""
        longest = sorted(
            (each for each in splits if each.seconds >= least_seconds), key=lambda each: -each.seconds
        )
        self._names = {each: self._names.get(each) or self._name(each) for each in longest[:_MOST_NAMED]}
        return [
            f"{name}: {self._bounds(split)} after {split.seconds:,.0f} s"
            for split, name in self._names.items()
        ]

    def _bounds(self, split: SplitSearch) -> str:
        return self._settings.kind.words.printed_answer(answer_to(split.question, self._settings))

    def _name(self, split: SplitSearch) -> str:
        """Name a question by the first row that asks it."""
        key = answers_of(split.question)
        asked = ASKED.read(self._scratch, key["hash"][0].as_py() // self._plan.buckets[0].stop)
        (first,) = asked.take(look_up(key, asked)).to_pylist()
        rows = chunk_rows(self._settings).read(self._scratch, first["chunk"])
        (row,) = rows.filter(pc.equal(rows["slot"], first["slot"]))[:1].to_pylist()
        ply = "" if row["ply"] is None else f", ply {row['ply']}"
        return self._settings.kind.with_n(f"{row['source']}, record {row['record']}{ply}", first["n"])
