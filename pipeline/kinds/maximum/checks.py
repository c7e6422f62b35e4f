"""Check a maximum with the plain rules: replay its line, count discs, or visit every line."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from ...array_rules import Lines, move_numbers
from ...plain_rules import DISC, OTHER, legal_moves, play
from ...sat.claim import Claim

MAX_PLIES = 5  # for brute force
MAX_EMPTIES = 7  # with so few, any N is shallow
METHOD = "brute force"
NOT_CHECKED = ("the values of first moves other than the best, outside the sample",)
CLAIM = "that no better line exists"
COUNTING = "the line takes every disc that there can be, or the empty squares are too few for any line"
BY_SAT = "that no line exceeds upper_bound, and that a best_lines of 1 is true"
_VALUES = ["max_discs", "lower_bound", "upper_bound"]
_NO_GAIN = 99  # It stands for null, since no gain is so large.


def plies_of(rows: Any) -> Any:
    """Return the length of a line, for one row or for each row of a frame."""
    # A line ends with the player's Nth move, so it is one ply shorter if the player starts.
    return 2 * rows.n - (rows.player == rows.to_move)


def minimises(rows: pd.DataFrame) -> "pd.Series[bool]":
    return pd.Series(False, rows.index)


def next_ply_faults(rows: pd.DataFrame, following: pd.DataFrame) -> "Iterator[tuple[pd.Series[bool], str]]":
    """A row of this kind says nothing about the next position of its game."""
    yield from ()


def bounds_fault(rows: pd.DataFrame) -> "tuple[pd.Series[bool], str]":
    """Return the rows whose status, value and bounds contradict each other, and the words for that."""
    value, lower, upper = (rows[name].fillna(-1) for name in _VALUES)
    exact = (rows.status == "exact") & (value == lower) & (lower == upper) & (value >= 0)
    no_line = (rows.status == "no_line") & rows[_VALUES].isna().all(axis=1)
    bounded = (rows.status == "bounded") & rows.max_discs.isna() & (lower < upper)
    return ~((exact | no_line | bounded) & (upper <= 64)), "status, max_discs and bounds disagree"


def value_faults(rows: pd.DataFrame) -> "Iterator[tuple[pd.Series[bool], str]]":
    yield bounds_fault(rows)
    yield rows.margin.notna(), "margin does not fit max_discs"
    yield rows.outcome.notna(), "only perfect play has an outcome"


def column_faults(rows: pd.DataFrame) -> "Iterator[tuple[pd.Series[bool], str]]":
    count = rows.best_lines
    possible = ((rows.status == "exact") & (count > 0)) | ((rows.status == "no_line") & (count == 0))
    yield count.notna() & ~possible.fillna(False), "best_lines does not fit the status"
    gain = (rows.max_discs - rows.discs).fillna(_NO_GAIN)
    yield rows.gain.fillna(_NO_GAIN) != gain, "gain is not max_discs - discs"
    yield rows.loss.notna(), "only perfect play has a loss"


def shape_faults(rows: pd.DataFrame, lines: Lines) -> Iterator[tuple[Any, str]]:
    """Check that each line has the row's number of plies, begins with `best_move`, and is legal."""
    is_misshapen = (lines.lengths != plies_of(rows)) | (lines.first_moves != move_numbers(rows.best_move))
    yield (
        rows.best_line.notna() & is_misshapen,
        "best_line has the wrong length, or does not start with best_move",
    )
    yield ~lines.are_legal, "best_line has an illegal move"


def line_faults(rows: pd.DataFrame, lines: Lines) -> Iterator[tuple[Any, str]]:
    has_a_line = rows.best_line.notna()
    yield ~has_a_line & rows.lower_bound.notna(), "there is a value but no line"
    yield from shape_faults(rows, lines)
    reached = np.bitwise_count(lines.players_discs)
    yield has_a_line & (rows.lower_bound.fillna(-1) != reached), "best_line does not reach the value given"
    takes_all = lines.others_discs == 0
    # With passes, another best line may be a wipe-out although this one is not.
    is_telling = has_a_line & (rows.status == "exact") & (takes_all | (rows.rules == "strict"))
    yield is_telling & (rows.wipe_out != takes_all).fillna(False), "wipe_out does not fit best_line"


def settled_by_counting(rows: pd.DataFrame) -> "pd.Series[bool]":
    """A ply adds at most one disc to the board, and under the strict rules it needs an empty square."""
    empties, plies = rows.empties, plies_of(rows)
    takes_all = rows.lower_bound == (64 - empties + plies).clip(upper=64)
    has_no_room = (rows.status == "no_line") & (rows.rules == "strict") & (empties < plies)
    return pd.Series(takes_all.fillna(False) | has_no_room, dtype=bool)


def within_reach(rows: pd.DataFrame) -> "tuple[pd.Series[bool], pd.Series[bool]]":
    quick = (plies_of(rows) < MAX_PLIES) | (rows.empties <= MAX_EMPTIES)
    return quick, ~quick & (plies_of(rows) == MAX_PLIES)


def _values(board: str, side: str, plies: int, row: Any) -> Counter[int]:
    """Count the lines that end with each value."""
    if plies == 0:
        return Counter([board.count(DISC[row.player])])
    passes = row.rules == "passes"
    if passes and not any(legal_moves(board, either, passes=False) for either in DISC):
        return _values(board, side, 0, row)
    values: Counter[int] = Counter()
    for move in legal_moves(board, side, passes):
        values.update(_values(play(board, side, move, passes), OTHER[side], plies - 1, row))
    return values


def _bounds(row: Any) -> tuple[int, int]:
    """Return the row's lower and upper bound, with -1 for null."""
    lower, upper = (-1 if pd.isna(bound) else int(bound) for bound in (row.lower_bound, row.upper_bound))
    return lower, upper


def _is_within_bounds(value: int, row: Any) -> bool:
    lower, upper = _bounds(row)
    return lower <= value <= upper


def is_right(row: Any, first_moves: Iterable[Any]) -> bool:
    passes = row.rules == "passes"
    after = {
        move: _values(play(row.board, row.to_move, move, passes), OTHER[row.to_move], plies_of(row) - 1, row)
        for move in legal_moves(row.board, row.to_move, passes)
    }
    values = sum(after.values(), Counter[int]())
    best = max(values, default=-1)
    if pd.notna(row.best_lines) and (
        row.best_lines > values[best] or (row.all_counted is True and row.best_lines < values[best])
    ):
        return False
    for each in first_moves:
        best_after_move = max(after.get(str(each.move), ()), default=-1)
        if not _is_within_bounds(best_after_move, each):
            return False
    return _is_within_bounds(best, row)


def claims(row: Any) -> list[Claim]:
    value, upper = _bounds(row)
    line = tuple(row.best_line.split()) if isinstance(row.best_line, str) else ()
    is_unique = bool(line) and value == upper and row.claims_uniqueness
    question = row.board, row.to_move, row.player, int(plies_of(row)), row.rules == "passes"
    return [Claim(*question, line, value, upper, is_unique)]
