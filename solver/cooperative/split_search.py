"""One hard question, whose subtrees are dealt out to any number of workers."""

from dataclasses import dataclass

import numpy as np

from ..questions.records import Goal, Questions, merge
from ..questions.search import SplitSearch, WorkUnit
from . import checkpoint
from .subtrees import SUBTREE, Subtrees, settle

_SUMMED = ("nodes", "seconds", "lines", "credit")


@dataclass(frozen=True)
class CooperativeTask:
    """Work for one worker. It comes back as another task: the questions, updated, and the subtrees left."""

    questions: Questions
    goal: Goal
    seconds: float  # CPU time after which to hand back; a beam search under way is finished first
    # Only these subtrees, all of one question, are searched. With None, every question is, from its start.
    subtrees: Subtrees | None = None


class CooperativeSplit(SplitSearch):
    def __init__(self, question: Questions, subtrees: Subtrees | None, goal: Goal) -> None:
        """Take over a question of which only `subtrees` are left. They are None if it has not been split."""
        super().__init__(question, goal)
        self._waiting: list[Subtrees] = []
        if subtrees is not None:
            self._waiting.append(subtrees.copy())
            self._waiting[0]["question"] = 0
        # Only this unit carries the question's credit, so that wide beams are not run twice.
        self._leader: WorkUnit | None = None

    def _has_work_to_spare(self) -> bool:
        return bool(self._waiting)

    def hand_out(self, seconds: float, workers: int = 1) -> WorkUnit:
        if not self._waiting:  # This is so at the start, and whenever a new round or the count begins.
            self._units_out.append(WorkUnit(CooperativeTask(self.question.copy(), self._goal, seconds), 0))
            return self._units_out[-1]
        if len(self._waiting) < workers:
            self._split_longest(workers - len(self._waiting) + 1)
        subtrees = self._waiting.pop()
        leads = self._leader not in self._units_out
        free = self._free_seconds()
        # A wide beam outlasts its slice, so the leader may go on for longer.
        allowance = min(free, max(seconds, free / 2) if leads else seconds)
        question = self.question.copy()
        # The copy keeps its nodes, since their total decides when the rounds start to descend.
        question["seconds"], question["lines"] = 0, 0
        if not leads:
            question["credit"] = 0
        question["time_left"] = allowance
        task = CooperativeTask(question, self._goal, seconds, subtrees)
        self._units_out.append(WorkUnit(task, allowance if np.isfinite(allowance) else 0))
        if leads:
            self._leader = self._units_out[-1]
        return self._units_out[-1]

    def _split_longest(self, ways: int) -> None:
        self._waiting.sort(key=len)
        subtrees = self._waiting.pop()
        # Subtrees grow from the front of the list to its back, so they are dealt out like cards.
        self._waiting += [subtrees[hand::ways] for hand in reversed(range(min(ways, len(subtrees))))]

    def take_back(self, unit: WorkUnit) -> None:
        self._units_out.remove(unit)
        if unit.task.subtrees is not None:
            self._waiting.append(unit.task.subtrees)

    def absorb(self, unit: WorkUnit, result: CooperativeTask) -> None:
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
        out = [unit.task.subtrees for unit in self._units_out if unit.task.subtrees is not None]
        if not self._waiting and not out:
            return np.zeros(0, SUBTREE)
        return np.concatenate([*reversed(self._waiting), *out], dtype=SUBTREE)

    @property
    def checkpoint(self) -> bytes:
        if self.is_solved:
            return b""
        return checkpoint.written(self.question, self._subtrees_left(), self._goal)
