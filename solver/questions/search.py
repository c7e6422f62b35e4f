"""What a search must offer, so that it can be paused, resumed and shared among workers."""

import time
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from .records import Goal, Questions, conclude, solved

_SHORTEST_UNIT = 0.02  # seconds


@dataclass(frozen=True, eq=False)
class WorkUnit:
    """A part of one question, for one worker and one slice of time."""

    task: Any  # for `Searcher.run`
    allowance: float  # the seconds of the question's time limit that are set aside for it


class SplitSearch(ABC):
    """The search of one hard question, which is handed out in work units to any number of workers."""

    def __init__(self, question: Questions, goal: Goal) -> None:
        self.question = question.copy()  # an array of one
        self._goal = goal
        self._units_out: list[WorkUnit] = []

    @property
    def units_out(self) -> int:
        return len(self._units_out)

    @property
    def seconds(self) -> float:
        """The CPU seconds that the question has been searched for, in all runs together."""
        return float(self.question["seconds"][0])

    @property
    def is_solved(self) -> bool:
        return bool(solved(self.question, self._goal)[0])

    @property
    def can_hand_out(self) -> bool:
        has_time = self._free_seconds() > (_SHORTEST_UNIT if self._units_out else 0)
        return has_time and not self.is_solved and (not self._units_out or self._has_work_to_spare())

    @property
    def over(self) -> bool:
        """Whether the search has ended, because the question is solved or time has run out."""
        return not self._units_out and not self.can_hand_out

    def _free_seconds(self) -> float:
        return float(self.question["time_left"][0]) - sum(unit.allowance for unit in self._units_out)

    @abstractmethod
    def _has_work_to_spare(self) -> bool:
        """Say whether there is work to hand out besides the units that are out."""

    @abstractmethod
    def hand_out(self, seconds: float, workers: int = 1) -> WorkUnit:
        """Return a unit of about `seconds` of work for one of `workers` idle workers."""

    @abstractmethod
    def take_back(self, unit: WorkUnit) -> None:
        """Make the unit's work available again, because its worker was lost."""

    @abstractmethod
    def absorb(self, unit: WorkUnit, result: Any) -> None:
        """Take in the `result` that `Searcher.run` returned for the unit's task."""

    @property
    @abstractmethod
    def checkpoint(self) -> bytes:
        """The bytes from which `Searcher.resume` goes on. They are empty if the question is solved."""

    def search_here(self, searcher: "Searcher", seconds: float) -> None:
        """Search for one slice of time in this thread."""
        unit = self.hand_out(seconds)
        self.absorb(unit, searcher.run(unit.task))


class Paused(NamedTuple):
    """Many questions after a slice of search."""

    questions: Questions
    split: SplitSearch | None = None  # of the one question that was left half searched, if any
    split_at: int = 0  # its index


class Searcher(Protocol):
    """A search together with its memory, for use by one thread."""

    def start(self, questions: Questions, goal: Goal, seconds: float) -> Paused:
        """Search the questions that need it, in order, for about `seconds` of CPU time."""

    def resume(self, question: Questions, saved: bytes, goal: Goal) -> SplitSearch:
        """Return the question's search, taken up from the checkpoint `saved`.

        If the checkpoint is empty or does not fit, the search starts from the question's bounds.
        """

    def run(self, task: Any) -> Any:
        """Carry out the task of a work unit, which may come from another process, and return its result."""


class Standing(NamedTuple):
    """How some questions stand after a slice of search."""

    questions: Questions
    concluded: NDArray[np.bool_]  # These are solved, or have no time left.
    split: SplitSearch | None  # The slice was spent on this hard question.
    split_at: int  # its index

    @property
    def first_open(self) -> int:
        """The number of questions before the first that is not concluded."""
        return len(self.concluded) if self.concluded.all() else int(self.concluded.argmin())


def slices(
    questions: Questions,
    goal: Goal,
    searcher: Searcher,
    seconds: float,
    saved: bytes = b"",
    deadline: float | None = None,
) -> Iterator[Standing]:
    """Search the questions in order, and yield how they stand after each slice of about `seconds`.

    It ends when each is solved or has no time left, and the caller may leave it sooner. `saved` is a
    checkpoint of the first question. With a `deadline` on the monotonic clock, a hard question is not paused
    before then.
    """
    split, at = (searcher.resume(questions, saved, goal) if saved else None), 0
    while True:
        if split and not split.over:
            split.search_here(searcher, seconds if deadline is None else max(deadline - time.monotonic(), 0))
        else:
            questions, split, at = searcher.start(questions, goal, seconds)
        if split:
            questions[at] = split.question[0]
        concluded = conclude(questions, goal)
        if split and not split.over:  # It may go on past its time limit, to find the line to a proved score.
            concluded[at] = False
        yield Standing(questions, concluded, split, at)
        if concluded.all():
            return


def finish(questions: Questions, goal: Goal, searcher: Searcher, seconds: float = 1.0) -> Questions:
    """Search until each question is solved or has no time left."""
    for standing in slices(questions, goal, searcher, seconds):
        questions = standing.questions
    return questions
