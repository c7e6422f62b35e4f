"""Solve a sample of the shallow questions again, by visiting every line."""

from collections import Counter
from typing import Any

import pandas as pd

from pipeline.plain_rules import DISC, OTHER, legal_moves, play
from pipeline.terminal import counted
from pipeline.verify.consistency import QUESTION
from pipeline.verify.findings import Findings
from pipeline.verify.replay import plies_of

MAX_PLIES = 5
MAX_EMPTIES = 7  # with so few, any N is shallow
_DEEP_FOR_EACH_SAMPLED = 0.1  # a question beyond 4 plies takes seconds, and the others milliseconds


def _values(board: str, side: str, plies: int, row: Any) -> Counter[int]:
    """How many lines end with each value."""
    if plies == 0:
        return Counter([board.count(DISC[row.player])])
    passes = row.rules == "passes"
    if passes and not legal_moves(board, side, False) and not legal_moves(board, OTHER[side], False):
        return _values(board, side, 0, row)
    values: Counter[int] = Counter()
    for move in legal_moves(board, side, passes):
        values.update(_values(play(board, side, move, passes), OTHER[side], plies - 1, row))
    return values


def _within(value: int, row: Any) -> bool:
    lower, upper = (-1 if pd.isna(bound) else int(bound) for bound in (row.lower_bound, row.upper_bound))
    return lower <= value <= upper


def _is_right(row: Any, first_moves: pd.DataFrame) -> bool:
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
    moves_right = all(
        _within(max(after.get(str(each.move), ()), default=-1), each) for each in first_moves.itertuples()
    )
    return moves_right and _within(best, row)


def check_sample(
    positions: pd.DataFrame, moves: pd.DataFrame, size: int, seed: int, findings: Findings
) -> None:
    questions = (
        positions.drop_duplicates(QUESTION).sample(frac=1, random_state=seed).astype({"all_counted": object})
    )
    plies = 2 * questions.n - (questions.player == questions.to_move)
    quick = (plies < MAX_PLIES) | (questions.board.str.count("-") <= MAX_EMPTIES)
    slow = questions[~quick & (plies == MAX_PLIES)][: int(size * _DEEP_FOR_EACH_SAMPLED + 0.99)]
    sample = pd.concat([questions[quick][: size - len(slow)], slow])
    their_moves = dict(iter(moves.merge(sample[QUESTION]).groupby(QUESTION)))
    right = [
        _is_right(row, their_moves.get((row.board, row.to_move, row.n), moves[:0]))
        for row in sample.itertuples()
    ]
    findings.blame(sample[~pd.Series(right, sample.index, bool)], "brute force gives another answer")
    if len(sample):
        findings.checked.append(
            f"{counted(len(sample), 'question')} solved again by brute force (seed {seed})"
        )
    if left := len(questions) - len(sample):
        deep = int((~quick & (plies > MAX_PLIES)).sum())
        findings.not_checked.append(
            f"that no better line exists, and any count of lines, for {counted(left, 'question')}: "
            f"{deep:,} too deep for brute force, {left - deep:,} outside the sample"
        )
