"""Solve a sample of the shallow questions again, by the plainest method."""

import math
from collections import defaultdict
from collections.abc import Iterable
from operator import attrgetter

import pandas as pd

from ..kinds.protocols import KindChecks
from ..options.table import QUESTION_COLUMNS
from ..support.terminal import counted
from ..tables.row_choice import sampling_keys
from .findings import Findings

# Few of the sample are slow questions, since those take seconds each, and the others milliseconds.
_SHARE_OF_SLOW = 0.1

_question_of = attrgetter(*QUESTION_COLUMNS)


class BruteForceSample:
    def __init__(self, checks: KindChecks, size: int, seed: int) -> None:
        self._checks, self._size, self._seed = checks, size, seed
        self._quick: list[pd.DataFrame] = []
        self._slow: list[pd.DataFrame] = []
        self._too_deep = self._settled = self._counts = 0
        self.unsettled = 0  # questions that counting does not settle

    def offer(self, questions: pd.DataFrame) -> None:
        """Count these questions, and keep those that come first in the sample's random order."""
        settled = self._checks.settled_by_counting(questions)
        questions = questions.assign(sampling_key=sampling_keys(questions, self._seed), settled=settled)
        quick, slow = self._checks.within_reach(questions)
        self._settled += int(settled.sum())
        self.unsettled += int((~settled).sum())
        self._too_deep += int((~settled & ~quick & ~slow).sum())
        self._counts += int((questions.best_lines > 0).sum())
        most_slow = math.ceil(self._size * _SHARE_OF_SLOW)
        self._quick = [pd.concat([*self._quick, questions[quick]]).sort_values("sampling_key")[: self._size]]
        self._slow = [pd.concat([*self._slow, questions[slow]]).sort_values("sampling_key")[:most_slow]]

    def check(self, moves: Iterable[pd.DataFrame], findings: Findings, is_last_word: bool) -> None:
        """Solve the sample again. If `is_last_word`, no SAT solver follows, so note what stays unchecked."""
        (quick,), (slow,) = self._quick, self._slow
        sample = pd.concat([quick[: self._size - len(slow)], slow], ignore_index=True)
        their_moves = defaultdict(list)
        if len(sample):
            for rows in moves:
                for move in rows[rows.board.isin(sample.board)].itertuples():
                    their_moves[_question_of(move)].append(move)
        asked = sample.astype({"all_counted": object}).itertuples()
        wrong = [not self._checks.is_right(row, their_moves[_question_of(row)]) for row in asked]
        findings.blame(sample.loc[wrong], f"{self._checks.METHOD} gives another answer")
        if len(sample):
            questions = counted(len(sample), "question")
            findings.checked.append(f"{questions} solved again by {self._checks.METHOD} (seed {self._seed})")
        if self._settled:
            findings.checked.append(
                f"{counted(self._settled, 'question')} settled by counting: {self._checks.COUNTING}"
            )
        if is_last_word and (left := self.unsettled - int((~sample.settled).sum())):
            by_sat = "; --deep can check both" if self._checks.BY_SAT else ""
            findings.not_checked.append(
                f"{self._checks.CLAIM}, for {counted(left, 'question')}: {self._too_deep:,} too deep "
                f"for {self._checks.METHOD}, {left - self._too_deep:,} outside the sample{by_sat}"
            )
        if counts := self._counts - int((sample.best_lines > 0).sum()):
            findings.not_checked.append(f"by brute force, best_lines of {counted(counts, 'question')}")
