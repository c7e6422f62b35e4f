"""Try one N after another, for a batch of questions or for one that workers share."""

import time

import numpy as np

from ..cooperative import searcher as cooperative
from ..cooperative.split_search import CooperativeSplit, CooperativeTask
from ..questions.records import Goal, Questions, solved
from ..questions.search import Paused, SplitSearch, WorkUnit
from .steps import learnt, next_steps


class WipeOutSplit(SplitSearch):
    """The search for one hard wipe-out, in which the workers share one step at a time."""

    def __init__(self, question: Questions, goal: Goal, step: SplitSearch) -> None:
        super().__init__(question, goal)
        self._step = step

    def _has_work_to_spare(self) -> bool:
        return self._step.can_hand_out

    def hand_out(self, seconds: float, workers: int = 1) -> WorkUnit:
        if self._step.is_solved:
            self._step = CooperativeSplit(next_steps(self.question, self._goal), None, Goal())
        self._units_out.append(self._step.hand_out(seconds, workers))
        return self._units_out[-1]

    def take_back(self, unit: WorkUnit) -> None:
        self._units_out.remove(unit)
        self._step.take_back(unit)

    def absorb(self, unit: WorkUnit, result: CooperativeTask) -> None:
        self._units_out.remove(unit)
        before = self._step.question.copy()
        self._step.absorb(unit, result)
        self.question = learnt(self.question, before, self._step.question, self._goal)

    @property
    def checkpoint(self) -> bytes:
        return b"" if self._step.is_solved else _heading(self._step.question) + self._step.checkpoint


def _heading(step: Questions) -> bytes:
    return step["plies"].tobytes()


class WipeOutSearcher:
    def __init__(self, steps_searcher: cooperative.CooperativeSearcher) -> None:
        self._steps_searcher = steps_searcher

    def start(self, questions: Questions, goal: Goal, seconds: float) -> Paused:
        questions, deadline = questions.copy(), time.thread_time() + seconds
        while len(unsolved := np.flatnonzero(~solved(questions, goal) & (questions["time_left"] > 0))):
            before = next_steps(questions[unsolved], goal)
            steps, split, at = self._steps_searcher.start(before, Goal(), seconds)
            questions[unsolved] = learnt(questions[unsolved], before, steps, goal)
            if split:
                at = int(unsolved[at])
                return Paused(questions, WipeOutSplit(questions[at : at + 1], goal, split), at)
            if time.thread_time() >= deadline:
                break
        return Paused(questions)

    def resume(self, question: Questions, saved: bytes, goal: Goal) -> WipeOutSplit:
        step = next_steps(question, goal)
        of_the_step = saved[1:] if saved.startswith(_heading(step)) else b""
        return WipeOutSplit(question, goal, self._steps_searcher.resume(step, of_the_step, Goal()))

    def run(self, task: CooperativeTask) -> CooperativeTask:
        return self._steps_searcher.run(task)


def own_searcher() -> WipeOutSearcher:
    return WipeOutSearcher(cooperative.own_searcher())
