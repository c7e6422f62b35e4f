"""Check a perfect score. Its line can only show it to be wrong; to confirm it takes a search."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from ...array_rules import PASS, Lines, legal_squares, move_numbers
from ...plain_rules import OTHER, legal_moves, play
from ..maximum import checks as of_the_maximum
from ..maximum.checks import bounds_fault
from .plain_search import final_score, reaches

QUICK_EMPTIES, MOST_EMPTIES = 12, 14
METHOD = f"plain alpha-beta search of up to {MOST_EMPTIES} empty squares"
NOT_CHECKED = of_the_maximum.NOT_CHECKED
CLAIM = "that neither side can do better"
COUNTING = BY_SAT = ""


def minimises(rows: pd.DataFrame) -> "pd.Series[bool]":
    return rows.player != rows.to_move


def value_faults(rows: pd.DataFrame) -> "Iterator[tuple[pd.Series[bool], str]]":
    is_outcome, lower, upper = (
        rows.status == "outcome",
        rows.lower_bound.fillna(0),
        rows.upper_bound.fillna(64),
    )
    yield bounds_fault(rows.assign(status=rows.status.mask(is_outcome, "bounded")))
    settled = np.select(
        [each.to_numpy(bool) for each in (lower > 32, upper < 32, lower == upper)],
        ["win", "loss", "draw"],
        "",
    )
    yield rows.outcome.fillna("") != settled, "outcome does not fit the bounds"
    yield is_outcome & rows.outcome.isna(), "the status is outcome, and the bounds do not settle it"
    # The check does without `margin_of`, so that it would notice a mistake there.
    other_discs = 64 - rows.max_discs
    yield _differ(rows.margin, rows.max_discs - other_discs), "margin does not fit max_discs"


def column_faults(rows: pd.DataFrame) -> "Iterator[tuple[pd.Series[bool], str]]":
    yield (rows.n != 64) | (rows.rules != "passes"), "perfect play has N=64, and passes"
    yield (rows.status == "no_line") | rows.best_lines.notna(), "perfect play always has a line, and no count"
    yield _differ(rows.gain, rows.max_discs - rows.discs), "gain is not max_discs - discs"
    yield (rows.wipe_out != (rows.max_discs == 64)).fillna(False), "wipe_out does not fit max_discs"
    is_possible = (rows.loss >= 0) & (rows.loss % 2 == 0) & rows.played.notna() & (rows.status == "exact")
    yield rows.loss.notna() & ~is_possible.fillna(False), "loss is not possible"
    mover_wins = rows.outcome == np.where(rows.player == rows.to_move, "win", "loss")
    yield (
        (rows.status == "outcome") & (rows.best_move.notna() != mover_wins),
        "only a side that wins has a best_move",
    )
    yield ((rows.played == rows.best_move) & (rows.loss != 0)).fillna(False), "the best move has a loss"


def _differ(ours: "pd.Series[int]", right: "pd.Series[int]") -> "pd.Series[bool]":
    """Say where two columns differ. Null equals only null."""
    return (ours != right).fillna(False) | (ours.isna() != right.isna())


def next_ply_faults(rows: pd.DataFrame, following: pd.DataFrame) -> "Iterator[tuple[pd.Series[bool], str]]":
    def bounds(frame: pd.DataFrame) -> "tuple[pd.Series[int], pd.Series[int]]":
        """Return the bounds on the score of the side that moves in `rows`."""
        counts_the_mover = frame.player == rows.to_move
        lower, upper = frame.lower_bound, frame.upper_bound
        return lower.where(counts_the_mover, 64 - upper), upper.where(counts_the_mover, 64 - lower)

    (lower, upper), (lower_after, upper_after) = bounds(rows), bounds(following)
    yield (lower_after > upper).fillna(False), "the move played leads to more than the best move"
    both_exact = ((lower == upper) & (lower_after == upper_after)).fillna(False)
    yield both_exact & _differ(rows.loss, 2 * (upper - upper_after)), "loss does not fit the next ply"


def line_faults(rows: pd.DataFrame, lines: Lines) -> Iterator[tuple[Any, str]]:
    is_exact, mine, theirs = rows.status == "exact", lines.players_discs, lines.others_discs
    yield is_exact != rows.best_line.notna(), "an exact row has a line, and no other row"
    is_misshapen = (lines.first_moves != move_numbers(rows.best_move)) | (lines.last_moves == PASS)
    yield is_exact & is_misshapen, "best_line does not start with best_move, or goes on after the game"
    yield ~lines.are_legal, "best_line has an illegal move"
    can_move = (legal_squares(mine, theirs) | legal_squares(theirs, mine)) != 0
    yield is_exact & can_move, "best_line stops before the end of the game"
    scores = list(map(final_score, np.bitwise_count(mine).tolist(), np.bitwise_count(theirs).tolist()))
    yield (
        is_exact & (rows.max_discs.fillna(-1) != np.array(scores)),
        "best_line does not reach the value given",
    )


def settled_by_counting(rows: pd.DataFrame) -> "pd.Series[bool]":
    return pd.Series(False, rows.index)


def within_reach(rows: pd.DataFrame) -> "tuple[pd.Series[bool], pd.Series[bool]]":
    empties = rows.empties
    return empties <= QUICK_EMPTIES, (empties > QUICK_EMPTIES) & (empties <= MOST_EMPTIES)


def is_right(row: Any, first_moves: Iterable[Any]) -> bool:
    if not _is_within_bounds(row.board, row.to_move, row):
        return False
    legal = legal_moves(row.board, row.to_move, passes=True)
    return all(
        _is_within_bounds(play(row.board, row.to_move, each.move, passes=True), OTHER[row.to_move], each)
        for each in first_moves
        if each.move in legal
    )


def _is_within_bounds(board: str, side: str, row: Any) -> bool:
    """Say whether the counted player's score is within the row's bounds, with `side` to move on `board`."""
    if pd.isna(row.lower_bound) or pd.isna(row.upper_bound):
        return False
    lower, upper = int(row.lower_bound), int(row.upper_bound)
    if side != row.player:
        lower, upper = 64 - upper, 64 - lower
    return reaches(board, side, lower) and not reaches(board, side, upper + 1)
