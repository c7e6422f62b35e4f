"""Check a fastest wipe-out with the plain rules: replay it, and look for a faster one."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from ...array_rules import Lines
from ...plain_rules import DISC, OTHER, legal_moves, play
from ...sat.claim import Claim
from ..maximum.checks import MAX_EMPTIES, MAX_PLIES, minimises, next_ply_faults, plies_of, shape_faults

__all__ = ["minimises", "next_ply_faults"]

METHOD = "brute force"
NOT_CHECKED = ()
CLAIM = "that no smaller N will do"
COUNTING = "the other side has a corner, or there is no smaller N"
BY_SAT = CLAIM
_CORNERS = (0, 7, 56, 63)


def _plies_ruled_out(rows: Any) -> Any:
    """Return the length of the longest line that a row says is no wipe-out. It takes a row or a frame."""
    # Only a `no_line` row rules out its own N too.
    return plies_of(rows) - np.where(rows.status == "no_line", 0, 2)


def value_faults(rows: pd.DataFrame) -> "Iterator[tuple[pd.Series[bool], str]]":
    yield rows.margin.notna(), "margin does not fit max_discs"
    yield rows.outcome.notna(), "only perfect play has an outcome"


def column_faults(rows: pd.DataFrame) -> "Iterator[tuple[pd.Series[bool], str]]":
    numbers = ["max_discs", "lower_bound", "upper_bound", "gain", "loss", "best_lines"]
    yield rows[numbers].notna().any(axis=1), "a wipe-out has no count of discs or lines"
    status = rows.wipe_out.astype("Int64").fillna(-1).map({1: "exact", 0: "no_line", -1: "bounded"})
    yield rows.status != status, "wipe_out does not fit the status"


def line_faults(rows: pd.DataFrame, lines: Lines) -> Iterator[tuple[Any, str]]:
    is_exact = rows.status == "exact"
    yield is_exact != rows.best_line.notna(), "an exact row has a line, and no other row"
    yield from shape_faults(rows, lines)
    yield is_exact & (lines.others_discs != 0), "best_line is no wipe-out"


def settled_by_counting(rows: pd.DataFrame) -> "pd.Series[bool]":
    theirs = rows.player.map(OTHER).map(DISC)
    has_a_corner = pd.concat([rows.board.str[corner] == theirs for corner in _CORNERS], axis=1).any(axis=1)
    return pd.Series((_plies_ruled_out(rows) < 1) | has_a_corner, dtype=bool)


def within_reach(rows: pd.DataFrame) -> "tuple[pd.Series[bool], pd.Series[bool]]":
    quick = (_plies_ruled_out(rows) < MAX_PLIES) | (rows.empties <= MAX_EMPTIES)
    return quick, ~quick & (_plies_ruled_out(rows) == MAX_PLIES)


def is_right(row: Any, first_moves: Iterable[Any]) -> bool:
    boards, side, passes = {row.board}, row.to_move, row.rules == "passes"
    for _ in range(_plies_ruled_out(row)):
        boards = {
            play(each, side, move, passes) for each in boards for move in legal_moves(each, side, passes)
        }
        if side == row.player and any(DISC[OTHER[side]] not in each for each in boards):
            return False
        side = OTHER[side]
    return True


def claims(row: Any) -> list[Claim]:
    """Return claims that deny each wipe-out which the row rules out."""
    longest, empties = int(_plies_ruled_out(row)), row.board.count("-")
    shortest = 2 - longest % 2  # The player's first move is the first ply or the second.
    if longest < 1:
        return []
    if row.rules == "passes":
        # A wipe-out lasts, so one claim will do. Any two plies fill a square, or the game is over.
        lengths = [min(longest, shortest + 2 * empties)]
    else:
        # Each N needs a claim of its own, if the board has room for its line.
        lengths = list(range(shortest, min(longest, empties) + 1, 2))
    question = row.board, row.to_move, row.player
    return [Claim(*question, plies, row.rules == "passes", denies_a_wipe_out=True) for plies in lengths]
