"""Decide what each worker does next, and merge what comes back.

Questions go out in batches that take about one slice of time. A question that outlasts its slice becomes a
campaign, whose pieces are shared among whichever workers are idle.
"""

from dataclasses import dataclass

import numpy as np

from pipeline.ledger import Ledger, Numbers
from solver.campaign import Campaign, Loan
from solver.questions import Goal, Questions, solved
from solver.search import Task

SLICE = 0.15  # CPU seconds; also how soon a better line reaches the workers that share a question
LONG_SLICE = 1.0  # for a question that has one worker while the others have work of their own
_SMALLEST_BATCH, _LARGEST_BATCH = 16, 8192


@dataclass(frozen=True, eq=False)
class Assignment:
    task: Task
    numbers: Numbers
    loan: Loan | None = None


class Scheduler:
    def __init__(self, ledger: Ledger, goal: Goal, time_limit: float | None) -> None:
        self._ledger, self._goal, self._time_limit = ledger, goal, time_limit or np.inf
        self._returned: Numbers = np.zeros(0, np.int64)
        self._fresh = np.concatenate(
            [self._returned, *(numbers[~solved(questions, goal)] for numbers, questions in ledger.chunks())]
        )
        self._campaigns: dict[int, Campaign] = {}
        self._batch_size = 256
        self.total = len(self._fresh)
        self.done = 0

    @property
    def finished(self) -> bool:
        return self.done == self.total

    def assign(self, workers: int, busy: int) -> Assignment | None:
        """The next task, given that `busy` tasks are out already; None if it is better to wait."""
        queued = len(self._returned) + len(self._fresh)
        ready = [number for number, campaign in self._campaigns.items() if campaign.can_lend]
        if busy < workers and ready:
            number = min(ready, key=lambda number: self._campaigns[number].loans)
            campaign = self._campaigns[number]
            enough_for_all = queued + len(self._campaigns) >= workers and (queued or not campaign.loans)
            if enough_for_all:
                loan = campaign.lend(LONG_SLICE if queued >= workers else SLICE)
            else:
                loan = campaign.lend(SLICE, workers=-((busy - workers) // len(ready)))
            return Assignment(loan.task, np.array([number]), loan)
        # While batches are quick, one more waits behind each worker, to hide the round trip.
        if queued and busy < workers * (1 if self._campaigns else 2):
            numbers = self._take(
                min(self._batch_size, -(-queued // (1 if busy >= workers else workers - busy)))
            )
            questions = self._ledger.read(numbers)
            np.minimum(questions["time_left"], self._time_limit, out=questions["time_left"])
            return Assignment(Task(questions, self._goal, SLICE), numbers)
        return None

    def _take(self, size: int) -> Numbers:
        returned, self._returned = self._returned[:size], self._returned[size:]
        fresh, self._fresh = np.split(self._fresh, [size - len(returned)])
        return np.concatenate([returned, fresh])

    def absorb(self, assignment: Assignment, result: Task) -> None:
        numbers = assignment.numbers
        if assignment.loan:
            self._campaigns[int(numbers[0])].absorb(assignment.loan, result)
            self._review_campaign(int(numbers[0]))
            return
        self._resize_batches(assignment.task.questions, result.questions)
        whole = np.ones(len(numbers), bool)
        if result.pieces is not None:
            split = result.pieces["question"][0]
            whole[split] = False
            self._campaigns[int(numbers[split])] = Campaign(
                result.questions[~whole], result.pieces, self._goal
            )
            self._review_campaign(int(numbers[split]))
        self._file(numbers[whole], result.questions[whole])

    def _resize_batches(self, before: Questions, after: Questions) -> None:
        started = np.count_nonzero(after["upper"].sum(axis=1) != before["upper"].sum(axis=1)) + 1
        seconds = max(after["seconds"].sum() - before["seconds"].sum(), 1e-4)
        # Too large a batch costs little, because the worker hands back what it does not get to.
        self._batch_size = int(np.clip(1.5 * SLICE * started / seconds, _SMALLEST_BATCH, _LARGEST_BATCH))

    def _review_campaign(self, number: int) -> None:
        if self._campaigns[number].over:
            self._file(np.array([number]), self._campaigns.pop(number).question)

    def _file(self, numbers: Numbers, questions: Questions) -> None:
        done = solved(questions, self._goal)
        out_of_time = ~done & (questions["time_left"] <= 0)
        questions["timed_out"] |= out_of_time
        done |= out_of_time
        self._ledger.write(numbers, questions)
        self._returned = np.concatenate([numbers[~done], self._returned])
        self.done += int(done.sum())
