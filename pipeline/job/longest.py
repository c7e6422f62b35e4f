"""Name the questions that are taking longest."""

from collections.abc import Iterable

import pyarrow.compute as pc

from pipeline.job.survey import Survey
from pipeline.job.workspace import ASKED, ASKING_ROW, TaskContext
from pipeline.output.answers import answers_of
from pipeline.output.block_file import SortedBlockFile
from pipeline.output.keys import look_up
from solver.answer import read_answer
from solver.cooperative.split_search import SplitSearch

WORTH_NAMING = 2.0  # CPU seconds
_MOST_NAMED = 3


class Longest:
    def __init__(self, workspace: TaskContext, survey: Survey) -> None:
        self._workspace, self._survey = workspace, survey
        self._names: dict[SplitSearch, str] = {}

    def lines(self, splits: Iterable[SplitSearch], least: float = WORTH_NAMING) -> list[str]:
        """One for each of the longest, with its present bounds."""
        longest = sorted((each for each in splits if each.seconds >= least), key=lambda each: -each.seconds)
        self._names = {each: self._names.get(each) or self._name(each) for each in longest[:_MOST_NAMED]}
        return [
            f"{name}: {read_answer(split.question).bounds} after {split.seconds:,.0f} s"
            for split, name in self._names.items()
        ]

    def _name(self, split: SplitSearch) -> str:
        """By the first row that asks it."""
        key, workspace = answers_of(split.question), self._workspace
        asked = SortedBlockFile(
            workspace.file("asked", key["hash"][0].as_py() // self._survey.buckets[0].stop), ASKED
        ).read_whole()
        (first,) = asked.take(look_up(key, asked)).to_pylist()
        rows = SortedBlockFile(
            workspace.file("rows", self._survey.reading.chunks[first["chunk"]].name), ASKING_ROW
        ).read_whole()
        (row,) = rows.filter(pc.equal(rows["slot"], first["slot"]))[:1].to_pylist()
        ply = "" if row["ply"] is None else f", ply {row['ply']}"
        return f"{row['source']}, record {row['record']}{ply}, N={first['n']}"
