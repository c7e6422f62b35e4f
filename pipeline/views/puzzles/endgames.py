"""Puzzles to win: positions in which exactly one move wins against the best defence."""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, groupby
from typing import Any

import pandas as pd

from ...inputs.in_memory.one_board import read_board
from ...kinds.answers import Answer, answer_here
from ...kinds.perfect import margin_of
from ...options.settings import Settings
from ...plain_rules import OTHER, SQUARES, boards_along, flips, legal_moves
from ...support.errors import Refused
from ...tables.folder import Folder
from ...tables.run_log import read_runs
from ...tables.schema import as_frame
from ..result import Result
from .candidates import Puzzle, Row, Strategy, in_seeded_order, in_turn

_CORNERS = ("a1", "h1", "a8", "h8")
_FEWEST_EMPTIES, _MOST_EMPTIES = 5, 14  # People like to count through so many.
_MOST_POSITIONS, _MOST_SECONDS = 2000, 30.0  # for the strategy of one puzzle
_GRADES_FROM = (20, 200, 2000)  # difficulties


def endgames(folder: Folder, seed: int) -> list[Iterator[Puzzle]]:
    """Return the candidates as one class, in which those of a pleasant length come first."""
    if not any(run["each_move"] for run in read_runs(folder)):
        raise Refused(f"{folder.place} lacks the values of first moves. Run the job again with --each-move")
    proved = (as_frame(batch, "positions").dropna(subset="margin") for batch in folder.batches("positions"))
    won = (each[_margin_of_the_mover(each) > 0] for each in proved)
    rows = in_seeded_order(folder, won, "empties", seed)
    puzzle_of = partial(_puzzle, _margins_by_position(folder, rows))
    groups = groupby(sorted(rows, key=_distance_from_the_ideal), _distance_from_the_ideal)
    return [chain.from_iterable(in_turn(alike, "empties", puzzle_of) for _, alike in groups)]


def _distance_from_the_ideal(row: Row) -> int:
    return int(max(_FEWEST_EMPTIES - row["empties"], row["empties"] - _MOST_EMPTIES, 0))


def _margin_of_the_mover(rows: pd.DataFrame) -> "pd.Series[int]":
    return rows.margin.where(rows.player == rows.to_move, -rows.margin)


def _margins_by_position(folder: Folder, rows: list[Row]) -> dict[Any, dict[str, int]]:
    """Return the margins of the proved first moves, for each position in which just one move may win."""
    moves = folder.moves_of([row["board"] for row in rows])
    moves = moves.assign(margin=_margin_of_the_mover(moves))
    may_win = (moves.margin > 0).fillna(True).groupby([moves.board, moves.to_move]).transform("sum")
    found: dict[Any, dict[str, int]] = {}
    for move in moves[may_win == 1].dropna(subset="margin").to_dict("records"):
        found.setdefault((move["board"], move["to_move"]), {})[move["move"]] = move["margin"]
    return found


def _is_obvious(board: str, side: str, move: str) -> bool:
    """Say whether the move takes a corner, or flips as many discs as any other."""
    counts = {each: len(flips(board, side, SQUARES[each])) for each in legal_moves(board, side, passes=False)}
    return move in _CORNERS or counts[move] == max(counts.values())


def _puzzle(margins: dict[Any, dict[str, int]], row: Row) -> Puzzle | None:
    board, side, line = row["board"], row["to_move"], row["best_line"].split()
    if len(margins.get((board, side), ())) < 2 or _is_obvious(board, side, line[0]):
        return None
    try:
        strategy = _Planner(side).strategy(board, line)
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
        values = self._solved(board, self._side, each_move=True).moves or {}
        for move, discs in values.items():
            margin = margin_of(discs or 0)
            strategy[move] = [margin, *self._defence(board, move, line)] if margin > 0 else [margin]
        return strategy

    def _defence(self, board: str, move: str, line: Sequence[str]) -> tuple[Sequence[str], Strategy]:
        """Return the plies after `move` until the side can move again, and its strategy then."""
        opponent = OTHER[self._side]
        board = boards_along(board, self._side, [move], passes=True)[-1]
        rest = line[1:] if move == line[0] else self._solved(board, opponent).line
        # The side's own plies are the odd ones of `rest`.
        length = next((ply for ply in range(1, len(rest), 2) if rest[ply] != "pass"), len(rest))
        board = boards_along(board, opponent, rest[:length], passes=True)[-1]
        return rest[:length], self.strategy(board, rest[length:])

    def _solved(self, board: str, side: Any, each_move: bool = False) -> Answer:
        if self._seconds_left <= 0:
            raise _TooLarge
        settings = Settings.of(perfect=True, each_move=each_move, to_move=side, time_limit=self._seconds_left)
        answer = answer_here(read_board(board, settings), settings)
        if answer.status != "exact" or None in (answer.moves or {}).values():
            raise _TooLarge
        self._seconds_left -= answer.seconds
        return answer
