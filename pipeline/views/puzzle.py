"""A puzzle of any theme, and the order in which positions are considered."""

import bisect
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import pandas as pd

from pipeline.output.choice import sampling_keys
from pipeline.output.folder import Folder
from pipeline.views.breakdown import RECORD, years_in
from pipeline.views.result import Result

GRADES = ("easy", "medium", "hard", "very hard")
_MOST_CANDIDATES = 20_000  # of each length

# By move: its margin and, if it wins, the defence's plies and the strategy after them.
Strategy = dict[str, list[Any]]


@dataclass(frozen=True)
class Puzzle:
    row: dict[Any, Any]  # of `positions`, with its game's names and year; None where unknown
    result: Result
    task: str
    difficulty: float  # moves picked at random solve it once in so many tries
    grades_from: tuple[float, ...]  # the difficulty at which each grade but the first begins
    strategy: Strategy | None = None  # of a puzzle to win

    @property
    def grade(self) -> str:
        return GRADES[bisect.bisect(self.grades_from, self.difficulty)]


def in_turn(folder: Folder, batches: Iterable[pd.DataFrame], length: str, seed: int) -> list[dict[Any, Any]]:
    """A seeded order that takes each `length` in turn, so that a sheet has both short and long puzzles."""
    found: list[pd.DataFrame] = []
    for rows in batches:
        rows = pd.concat([*found, rows.assign(sampling_key=sampling_keys(rows, seed))])
        found = [rows.sort_values("sampling_key", kind="stable").groupby(length).head(_MOST_CANDIDATES)]
    rows = found[0].assign(turn=found[0].groupby(length).cumcount())
    games = folder.games_of(rows)
    rows = rows.sort_values(["turn", length], ascending=[True, False])
    rows = rows.merge(games.assign(year=years_in(games.date)), "left", RECORD)
    return rows.astype(object).where(rows.notna(), None).to_dict("records")
