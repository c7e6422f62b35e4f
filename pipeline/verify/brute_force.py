"""Solve a sample of the shallow questions again, by visiting every line."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

import pandas as pd

from pipeline.output.choice import sampling_keys
from pipeline.plain_rules import DISC, OTHER, legal_moves, play
from pipeline.terminal import counted
from pipeline.verify.counting import plies_in, settled_by_counting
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


def _is_right(row: Any, first_moves: Iterable[Any]) -> bool:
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
    moves_right = all(_within(max(after.get(str(each.move), ()), default=-1), each) for each in first_moves)
    return moves_right and _within(best, row)


class BruteForceSample:
    def __init__(self, size: int, seed: int) -> None:
        self._size, self._seed = size, seed
        self._quick: list[pd.DataFrame] = []
        self._slow: list[pd.DataFrame] = []
        self._too_deep = self._settled = self._counts = 0
        self.unsettled = 0  # by counting

    def offer(self, questions: pd.DataFrame) -> None:
        settled, plies = settled_by_counting(questions), plies_in(questions)
        questions = questions.assign(sampling_key=sampling_keys(questions, self._seed), settled=settled)
        quick = (plies < MAX_PLIES) | (questions.board.str.count("-") <= MAX_EMPTIES)
        self._settled += int(settled.sum())
        self.unsettled += int((~settled).sum())
        self._too_deep += int((~settled & ~quick & (plies > MAX_PLIES)).sum())
        self._counts += int((questions.best_lines > 0).sum())
        slow, most_slow = ~quick & (plies == MAX_PLIES), math.ceil(self._size * _DEEP_FOR_EACH_SAMPLED)
        self._quick = [pd.concat([*self._quick, questions[quick]]).sort_values("sampling_key")[: self._size]]
        self._slow = [pd.concat([*self._slow, questions[slow]]).sort_values("sampling_key")[:most_slow]]

    def check(self, moves: Iterable[pd.DataFrame], findings: Findings, is_last_word: bool) -> None:
        (quick,), (slow,) = self._quick, self._slow
        sample = pd.concat([quick[: self._size - len(slow)], slow], ignore_index=True)
        their_moves = defaultdict(list)
        for rows in moves if len(sample) else ():
            for move in rows[rows.board.isin(sample.board)].itertuples():
                their_moves[move.board, move.to_move, move.n].append(move)
        asked = sample.astype({"all_counted": object}).itertuples()
        wrong = [not _is_right(row, their_moves[row.board, row.to_move, row.n]) for row in asked]
        findings.blame(sample.loc[wrong], "brute force gives another answer")
        if len(sample):
            findings.checked.append(
                f"{counted(len(sample), 'question')} solved again by brute force (seed {self._seed})"
            )
        if self._settled:
            findings.checked.append(
                f"{counted(self._settled, 'question')} settled by counting: the line takes every disc that "
                "there can be, or the empty squares are too few for any line"
            )
        if is_last_word and (left := self.unsettled - int((~sample.settled).sum())):
            findings.not_checked.append(
                f"that no better line exists, for {counted(left, 'question')}: {self._too_deep:,} too deep "
                f"for brute force, {left - self._too_deep:,} outside the sample; --deep can check both"
            )
        if counts := self._counts - int((sample.best_lines > 0).sum()):
            findings.not_checked.append(f"by brute force, best_lines of {counted(counts, 'question')}")
