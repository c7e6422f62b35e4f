"""Name the questions that are taking longest."""

from collections.abc import Iterable

import pyarrow.compute as pc

from pipeline.job.survey import Survey
from pipeline.job.workspace import ASKED, ASKING_ROW, Workspace
from pipeline.store.answers import answers_of
from pipeline.store.keys import look_up
from pipeline.store.pack import Pack
from solver.answer import read_answer
from solver.campaign import Campaign

WORTH_NAMING = 2.0  # CPU seconds
_MOST_NAMED = 3


class Longest:
    def __init__(self, workspace: Workspace, survey: Survey) -> None:
        self._workspace, self._survey = workspace, survey
        self._names: dict[Campaign, str] = {}

    def lines(self, campaigns: Iterable[Campaign], least: float = WORTH_NAMING) -> list[str]:
        """One for each of the longest, with its present bounds."""
        longest = sorted(
            (each for each in campaigns if each.seconds >= least), key=lambda each: -each.seconds
        )
        self._names = {each: self._names.get(each) or self._name(each) for each in longest[:_MOST_NAMED]}
        return [
            f"{name}: {read_answer(campaign.question).bounds} after {campaign.seconds:,.0f} s"
            for campaign, name in self._names.items()
        ]

    def _name(self, campaign: Campaign) -> str:
        """By the first row that asks it."""
        key, workspace = answers_of(campaign.question), self._workspace
        asked = Pack(
            workspace.file("asked", key["hash"][0].as_py() // self._survey.buckets[0].stop), ASKED
        ).read_whole()
        (first,) = asked.take(look_up(key, asked)).to_pylist()
        rows = Pack(
            workspace.file("rows", self._survey.reading.chunks[first["chunk"]].name), ASKING_ROW
        ).read_whole()
        (row,) = rows.filter(pc.equal(rows["slot"], first["slot"]))[:1].to_pylist()
        ply = "" if row["ply"] is None else f", ply {row['ply']}"
        return f"{row['source']}, record {row['record']}{ply}, N={first['n']}"
