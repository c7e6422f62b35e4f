"""Puzzles to win: positions in which exactly one move wins against the best defence."""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, groupby
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from ...inputs.in_memory.one_board import read_board
from ...kinds.answers import Answer, answer_here
from ...kinds.perfect import margin_of
from ...options.settings import Settings
from ...plain_rules import OTHER, SQUARES, boards_along, flips, legal_moves
from ...support.errors import Refused
from ...tables.folder import Folder
from ...tables.run_log import read_runs
from ..result import Result, row_of
from .candidates import Puzzle, Row, Strategy, in_seeded_order, in_turn, rows_with_games

_CORNERS = ("a1", "h1", "a8", "h8")
_FEWEST_EMPTIES, _MOST_EMPTIES = 5, 14  # People like to count through so many.
_MOST_POSITIONS, _MOST_SECONDS = 2000, 30.0  # for the strategy of one puzzle
_GRADES_FROM = (20, 200, 2000)  # difficulties


def endgames(folder: Folder, seed: int, player: str | None) -> list[Iterator[Puzzle]]:
    """Return the candidates as one class, in which those of a pleasant length come first.

    Among those, the wins that the player missed come before the wins that the player found.
    """
    if not any(run["each_move"] for run in read_runs(folder)):
        raise Refused(f"{folder.place} lacks the values of first moves. Run the job again with --each-move")
    batches = rows_with_games(folder, player, pc.field("status") != "bounded")
    rows = in_seeded_order((each[_mover_wins(each)] for each in batches), "empties", seed)

    def rank(row: Row) -> tuple[int, bool]:
        return _distance_from_the_ideal(row), player is not None and row["played"] == row["best_move"]

    puzzle_of = partial(_puzzle, _with_one_winning_move(folder, rows))
    groups = groupby(sorted(rows, key=rank), rank)
    return [chain.from_iterable(in_turn(alike, "empties", puzzle_of) for _, alike in groups)]


def _distance_from_the_ideal(row: Row) -> int:
    return int(max(_FEWEST_EMPTIES - row["empties"], row["empties"] - _MOST_EMPTIES, 0))


def _mover_wins(rows: pd.DataFrame) -> "pd.Series[bool]":
    return rows.outcome == np.where(rows.player == rows.to_move, "win", "loss")


def _with_one_winning_move(folder: Folder, rows: list[Row]) -> set[tuple[str, str]]:
    """Return the positions that have several moves, of which all but one are proved not to win."""
    moves = folder.moves_of([row["board"] for row in rows])
    may_win = (_mover_wins(moves) | moves.outcome.isna()).groupby([moves.board, moves.to_move])
    return set(may_win.size().index[(may_win.sum() == 1) & (may_win.size() > 1)])


def _is_obvious(board: str, side: str, move: str) -> bool:
    """Say whether the move takes a corner, or flips as many discs as any other."""
    counts = {each: len(flips(board, side, SQUARES[each])) for each in legal_moves(board, side, passes=False)}
    return move in _CORNERS or counts[move] == max(counts.values())


def _puzzle(with_one_winning_move: set[tuple[str, str]], row: Row) -> Puzzle | None:
    board, side = row["board"], row["to_move"]
    if (board, side) not in with_one_winning_move or _is_obvious(board, side, row["best_move"]):
        return None
    planner = _Planner(side)
    try:
        if row["status"] == "outcome":  # The sheet needs the score, and the line.
            row = row | dict(row_of(planner.solved(board, side))) | {"moves": row["moves"]}
        line = row["best_line"].split()
        strategy = planner.strategy(board, line)
    except _TooLarge:
        return None
    task = f"{side.title()} to play and win."
    return Puzzle(row, Result.of(row), task, _difficulty(strategy, line), _GRADES_FROM, strategy)


def _difficulty(strategy: Strategy, line: Sequence[str]) -> float:
    """Return one in how many tries moves picked at random would all win, along the best line."""
    odds = []
    for move in line[::2]:
        if move == "pass":
            continue
        winning_moves = sum(margin > 0 for margin, *_ in strategy.values())
        odds.append(len(strategy) / winning_moves)
        _margin, _defence, strategy = strategy[move]
    return math.prod(odds)


class _TooLarge(Exception):
    """There are too many ways to win, or they take too long to find."""


class _Planner:
    """A planner works out all that the page may have to answer, so that the page needs no search."""

    def __init__(self, side: str) -> None:
        self._side = side
        self._positions = 0
        self._seconds_left = _MOST_SECONDS

    def strategy(self, board: str, line: Sequence[str]) -> Strategy:
        """Return the side's strategy. `line` is best play from here, and the defence keeps to it."""
        self._positions += 1
        if self._positions > _MOST_POSITIONS:
            raise _TooLarge
        if not line:  # The game is over.
            return {}
        strategy: Strategy = {}
        values = self.solved(board, self._side, each_move=True).moves or {}
        for move, discs in values.items():
            margin = margin_of(discs or 0)
            after = boards_along(board, self._side, [move], passes=True)[-1]
            rest = line[1:] if move == line[0] else self.solved(after, OTHER[self._side]).line
            strategy[move] = [margin, *self._defence(after, rest)] if margin > 0 else [margin, rest]
        return strategy

    def _defence(self, board: str, rest: Sequence[str]) -> tuple[Sequence[str], Strategy]:
        """Return the opponent's best line up to where the side can move again, and its strategy there."""
        # The side's own plies are the odd ones of `rest`.
        length = next((ply for ply in range(1, len(rest), 2) if rest[ply] != "pass"), len(rest))
        board = boards_along(board, OTHER[self._side], rest[:length], passes=True)[-1]
        return rest[:length], self.strategy(board, rest[length:])

    def solved(self, board: str, side: Any, each_move: bool = False) -> Answer:
        if self._seconds_left <= 0:
            raise _TooLarge
        settings = Settings.of(perfect=True, each_move=each_move, to_move=side, time_limit=self._seconds_left)
        answer = answer_here(read_board(board, settings), settings)
        if answer.status != "exact" or None in (answer.moves or {}).values():
            raise _TooLarge
        self._seconds_left -= answer.seconds
        return answer
