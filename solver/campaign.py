"""One hard question, whose pieces are lent to any number of workers for a slice of time each."""

from dataclasses import dataclass

import numpy as np

from solver import remainder
from solver.pieces import PIECE, Pieces, settle
from solver.questions import Goal, Questions, merge, solved
from solver.search import Searcher, Task

_SUMMED = ("nodes", "seconds", "lines", "credit")
_SHORTEST_LOAN = 0.02


@dataclass(frozen=True, eq=False)
class Loan:
    task: Task
    allowance: float  # the seconds set aside for it
    leads: bool  # it carries the question's credit, so that wide beams are not run twice


class Campaign:
    def __init__(self, question: Questions, pieces: Pieces | None, goal: Goal) -> None:
        """`pieces` are all that is left of the question, or None if it has not been split."""
        self.question = question.copy()  # an array of one
        self._goal = goal
        self._waiting: list[Pieces] = []
        if pieces is not None:
            self._waiting.append(pieces.copy())
            self._waiting[0]["question"] = 0
        self._loans: list[Loan] = []

    @property
    def loans(self) -> int:
        return len(self._loans)

    @property
    def seconds(self) -> float:
        """Of search so far, in all runs."""
        return float(self.question["seconds"][0])

    @property
    def can_lend(self) -> bool:
        unspoken_for = self._free_seconds() > (_SHORTEST_LOAN if self._loans else 0)
        has_work = bool(self._waiting) or not self._loans
        return has_work and unspoken_for and not solved(self.question, self._goal)[0]

    @property
    def over(self) -> bool:
        """The question is solved, or time has run out."""
        return not self._loans and not self.can_lend

    def _free_seconds(self) -> float:
        return float(self.question["time_left"][0]) - sum(loan.allowance for loan in self._loans)

    def lend(self, seconds: float, workers: int = 1) -> Loan:
        """A task for one of `workers` idle workers."""
        if not self._waiting:  # at the start, and again when the lines are to be counted
            self._loans.append(Loan(Task(self.question.copy(), self._goal, seconds), 0, True))
            return self._loans[-1]
        if len(self._waiting) < workers:
            self._split_longest(workers - len(self._waiting) + 1)
        pieces = self._waiting.pop()
        leads = not any(loan.leads for loan in self._loans)
        free = self._free_seconds()
        # A wide beam outlasts its slice, so the leader may go on for longer.
        allowance = min(free, max(seconds, free / 2) if leads else seconds)
        question = self.question.copy()
        for field in _SUMMED:
            question[field] = 0
        if leads:
            question["credit"] = self.question["credit"]
        question["time_left"] = allowance
        task = Task(question, self._goal, seconds, pieces)
        self._loans.append(Loan(task, allowance if np.isfinite(allowance) else 0, leads))
        return self._loans[-1]

    def _split_longest(self, ways: int) -> None:
        self._waiting.sort(key=len)
        pieces = self._waiting.pop()
        # Pieces grow from the front of the list to its back, so they are dealt out like cards.
        self._waiting += [pieces[hand::ways] for hand in reversed(range(min(ways, len(pieces))))]

    def take_back(self, loan: Loan) -> None:
        """The loan's worker was lost."""
        self._loans.remove(loan)
        if loan.task.pieces is not None:
            self._waiting.append(loan.task.pieces)

    def absorb(self, loan: Loan, result: Task) -> None:
        self._loans.remove(loan)
        if result.pieces is not None and len(result.pieces):
            self._waiting.append(result.pieces)
        if loan.task.pieces is None:
            self.question = result.questions
            return
        question, news = self.question, result.questions
        totals = {field: question[field] + news[field] - loan.task.questions[field] for field in _SUMMED}
        merge(question, news)
        for field, total in totals.items():
            question[field] = total
        question["time_left"] -= news["seconds"]
        for field in ("floor", "descending", "beams", "beam_cost"):
            np.maximum(question[field], news[field], out=question[field])
        settle(question, self._goal, np.ones(1, bool), self._pieces_left())

    def _pieces_left(self) -> Pieces:
        lent = [loan.task.pieces for loan in self._loans if loan.task.pieces is not None]
        return (
            np.concatenate([*reversed(self._waiting), *lent], dtype=PIECE)
            if self._waiting or lent
            else np.zeros(0, PIECE)
        )

    @property
    def remainder(self) -> bytes:
        """From which `resumed` goes on; empty if nothing is left."""
        is_solved = solved(self.question, self._goal)[0]
        return b"" if is_solved else remainder.written(self.question, self._pieces_left(), self._goal)

    @classmethod
    def resumed(cls, question: Questions, left: bytes, goal: Goal) -> "Campaign":
        question = question.copy()
        return cls(question, remainder.restored(question, left, goal), goal)

    def pursue(self, searcher: Searcher, seconds: float) -> None:
        """One slice of search in this thread."""
        loan = self.lend(seconds)
        self.absorb(loan, searcher.run(loan.task))
