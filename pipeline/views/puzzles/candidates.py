"""A puzzle of any theme, and the order in which positions are considered."""

import bisect
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import pandas as pd
import pyarrow.compute as pc

from ...tables.folder import Folder
from ...tables.game_facts import RECORD
from ...tables.row_choice import sampling_keys
from ..games.records import mover_is_named, read_records
from ..result import Result, with_none_for_null

GRADES = ("easy", "medium", "hard", "very hard")
_MOST_CANDIDATES = 20_000  # of each length
_CANDIDATES_PER_TURN = 50  # A length that has no puzzle must not hold the others up.

Row = dict[Any, Any]
# A strategy maps a move that wins to [its margin, the defence's plies, the next strategy]. It maps any other
# move to [its margin, best play after it].
Strategy = dict[str, list[Any]]


@dataclass(frozen=True)
class Puzzle:
    row: Row  # of `positions`, with its game's names and year; None where unknown
    result: Result
    task: str
    difficulty: float  # Moves picked at random solve it once in so many tries.
    grades_from: tuple[float, ...]  # the difficulty at which each grade but the first begins
    strategy: Strategy | None = None  # Only a puzzle to win has one.

    @property
    def grade(self) -> str:
        return GRADES[bisect.bisect(self.grades_from, self.difficulty)]


def rows_with_games(folder: Folder, player: str | None, is_wanted: pc.Expression) -> Iterator[pd.DataFrame]:
    """Yield the wanted rows with their games' columns. With a player, only that player's turns count."""
    for records in read_records(folder, name=player):
        games, rows = records._replace(rows=records.rows.filter(is_wanted)).frames()
        yield rows[mover_is_named(games, rows)].join(games.drop(columns=RECORD), "game")


def in_seeded_order(batches: Iterable[pd.DataFrame], length: str, seed: int) -> list[Row]:
    """Return the candidates, the longest first, and in a seeded order within a length.

    `length` names the column that says how long a puzzle is.
    """
    kept: pd.DataFrame | None = None
    for batch in batches:
        rows = pd.concat([kept, batch.assign(sampling_key=sampling_keys(batch, seed))])
        kept = rows.sort_values("sampling_key", kind="stable").groupby(length).head(_MOST_CANDIDATES)
    if kept is None:
        return []
    rows = kept.sort_values(length, ascending=False, kind="stable")
    return with_none_for_null(rows)


def in_turn(rows: Iterable[Row], length: str, puzzle_of: Callable[[Row], Puzzle | None]) -> Iterator[Puzzle]:
    """Yield a puzzle of each length in turn, so that a sheet has both short and long ones."""
    queues = [deque(alike) for _, alike in groupby(rows, lambda row: row[length])]
    while queues := [queue for queue in queues if queue]:
        for queue in queues:
            for _ in range(min(len(queue), _CANDIDATES_PER_TURN)):
                if puzzle := puzzle_of(queue.popleft()):
                    yield puzzle
                    break
