"""One hard question, whose subtrees are lent to any number of workers for a slice of time each."""

from dataclasses import dataclass

import numpy as np

from solver.cooperative import checkpoint
from solver.cooperative.searcher import Searcher, Task
from solver.cooperative.subtrees import SUBTREE, Subtrees, settle
from solver.questions.records import Goal, Questions, merge, solved

_SUMMED = ("nodes", "seconds", "lines", "credit")
_SHORTEST_UNIT = 0.02


@dataclass(frozen=True, eq=False)
class WorkUnit:
    task: Task
    allowance: float  # the seconds set aside for it
    leads: bool  # it carries the question's credit, so that wide beams are not run twice


class SplitSearch:
    def __init__(self, question: Questions, subtrees: Subtrees | None, goal: Goal) -> None:
        """`subtrees` are all that is left of the question, or None if it has not been split."""
        self.question = question.copy()  # an array of one
        self._goal = goal
        self._waiting: list[Subtrees] = []
        if subtrees is not None:
            self._waiting.append(subtrees.copy())
            self._waiting[0]["question"] = 0
        self._units_out: list[WorkUnit] = []

    @property
    def units_out(self) -> int:
        return len(self._units_out)

    @property
    def seconds(self) -> float:
        """Of search so far, in all runs."""
        return float(self.question["seconds"][0])

    @property
    def can_hand_out(self) -> bool:
        unspoken_for = self._free_seconds() > (_SHORTEST_UNIT if self._units_out else 0)
        has_work = bool(self._waiting) or not self._units_out
        return has_work and unspoken_for and not solved(self.question, self._goal)[0]

    @property
    def over(self) -> bool:
        """The question is solved, or time has run out."""
        return not self._units_out and not self.can_hand_out

    def _free_seconds(self) -> float:
        return float(self.question["time_left"][0]) - sum(unit.allowance for unit in self._units_out)

    def hand_out(self, seconds: float, workers: int = 1) -> WorkUnit:
        """A task for one of `workers` idle workers."""
        if not self._waiting:  # at the start, and again when the lines are to be counted
            self._units_out.append(WorkUnit(Task(self.question.copy(), self._goal, seconds), 0, True))
            return self._units_out[-1]
        if len(self._waiting) < workers:
            self._split_longest(workers - len(self._waiting) + 1)
        subtrees = self._waiting.pop()
        leads = not any(unit.leads for unit in self._units_out)
        free = self._free_seconds()
        # A wide beam outlasts its slice, so the leader may go on for longer.
        allowance = min(free, max(seconds, free / 2) if leads else seconds)
        question = self.question.copy()
        for field in _SUMMED:
            question[field] = 0
        if leads:
            question["credit"] = self.question["credit"]
        question["time_left"] = allowance
        task = Task(question, self._goal, seconds, subtrees)
        self._units_out.append(WorkUnit(task, allowance if np.isfinite(allowance) else 0, leads))
        return self._units_out[-1]

    def _split_longest(self, ways: int) -> None:
        self._waiting.sort(key=len)
        subtrees = self._waiting.pop()
        # Subtrees grow from the front of the list to its back, so they are dealt out like cards.
        self._waiting += [subtrees[hand::ways] for hand in reversed(range(min(ways, len(subtrees))))]

    def take_back(self, unit: WorkUnit) -> None:
        """The unit's worker was lost."""
        self._units_out.remove(unit)
        if unit.task.subtrees is not None:
            self._waiting.append(unit.task.subtrees)

    def absorb(self, unit: WorkUnit, result: Task) -> None:
        self._units_out.remove(unit)
        if result.subtrees is not None and len(result.subtrees):
            self._waiting.append(result.subtrees)
        if unit.task.subtrees is None:
            self.question = result.questions
            return
        question, news = self.question, result.questions
        totals = {field: question[field] + news[field] - unit.task.questions[field] for field in _SUMMED}
        merge(question, news)
        for field, total in totals.items():
            question[field] = total
        question["time_left"] -= news["seconds"]
        for field in ("floor", "descending", "beams", "beam_cost"):
            np.maximum(question[field], news[field], out=question[field])
        settle(question, self._goal, np.ones(1, bool), self._subtrees_left())

    def _subtrees_left(self) -> Subtrees:
        lent = [unit.task.subtrees for unit in self._units_out if unit.task.subtrees is not None]
        return (
            np.concatenate([*reversed(self._waiting), *lent], dtype=SUBTREE)
            if self._waiting or lent
            else np.zeros(0, SUBTREE)
        )

    @property
    def checkpoint(self) -> bytes:
        """From which `resumed` goes on; empty if nothing is left."""
        is_solved = solved(self.question, self._goal)[0]
        return b"" if is_solved else checkpoint.written(self.question, self._subtrees_left(), self._goal)

    @classmethod
    def resumed(cls, question: Questions, left: bytes, goal: Goal) -> "SplitSearch":
        question = question.copy()
        return cls(question, checkpoint.restored(question, left, goal), goal)

    def search_here(self, searcher: Searcher, seconds: float) -> None:
        """One slice of search in this thread."""
        unit = self.hand_out(seconds)
        self.absorb(unit, searcher.run(unit.task))
