"""A puzzle of any theme, and the order in which positions are considered."""

import bisect
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import pandas as pd

from ...tables.folder import Folder
from ...tables.row_choice import sampling_keys
from ..games import RECORD, years_in
from ..result import Result, with_none_for_null

GRADES = ("easy", "medium", "hard", "very hard")
_MOST_CANDIDATES = 20_000  # of each length
_CANDIDATES_PER_TURN = 50  # so that a length which has no puzzle holds nothing up

Row = dict[Any, Any]
# By move: its margin and, if it wins, the defence's plies and the strategy after them.
Strategy = dict[str, list[Any]]


@dataclass(frozen=True)
class Puzzle:
    row: Row  # of `positions`, with its game's names and year; None where unknown
    result: Result
    task: str
    difficulty: float  # moves picked at random solve it once in so many tries
    grades_from: tuple[float, ...]  # the difficulty at which each grade but the first begins
    strategy: Strategy | None = None  # of a puzzle to win

    @property
    def grade(self) -> str:
        return GRADES[bisect.bisect(self.grades_from, self.difficulty)]


def drawn(folder: Folder, batches: Iterable[pd.DataFrame], length: str, seed: int) -> list[Row]:
    """The candidates of each `length` in a seeded order, the longest first."""
    found: list[pd.DataFrame] = []
    for rows in batches:
        rows = pd.concat([*found, rows.assign(sampling_key=sampling_keys(rows, seed))])
        found = [rows.sort_values("sampling_key", kind="stable").groupby(length).head(_MOST_CANDIDATES)]
    rows = found[0].sort_values(length, ascending=False, kind="stable")
    games = folder.games_of(rows)
    rows = rows.merge(games.assign(year=years_in(games.date)), "left", RECORD)
    return with_none_for_null(rows)


def in_turn(rows: Iterable[Row], length: str, puzzle_of: Callable[[Row], Puzzle | None]) -> Iterator[Puzzle]:
    """A puzzle of each `length`, and so on again, so that a sheet has both short and long ones."""
    queues = [deque(alike) for _, alike in groupby(rows, lambda row: row[length])]
    while queues := [queue for queue in queues if queue]:
        for queue in queues:
            for _ in range(min(len(queue), _CANDIDATES_PER_TURN)):
                if puzzle := puzzle_of(queue.popleft()):
                    yield puzzle
                    break
