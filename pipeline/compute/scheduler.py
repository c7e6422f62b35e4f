"""Decide what each worker does next, and merge what comes back.

Questions go out in batches that take about one slice of time. A question that outlasts its slice becomes a
campaign, whose pieces are shared among whichever workers are idle.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from pipeline.compute.ledger import Ledger, Numbers
from pipeline.errors import Failed
from solver.campaign import Campaign, Loan
from solver.questions import Goal, Questions, solved
from solver.search import Task

SLICE = 0.15  # CPU seconds; also how soon a better line reaches the workers that share a question
LONG_SLICE = 1.0  # for a question that has one worker while the others have work of their own
MAX_STRIKES = 4  # workers that one question may cost in a row
_SMALLEST_BATCH, _LARGEST_BATCH = 16, 8192


@dataclass(frozen=True, eq=False)
class Assignment:
    task: Task
    numbers: Numbers
    loan: Loan | None = None
    strikes: int = 0  # of its first question, when it went out


class Scheduler:
    def __init__(
        self,
        ledger: Ledger,
        goal: Goal,
        time_limit: float | None,
        on_news: Callable[[Numbers, Questions], None],
    ) -> None:
        self._ledger, self._goal, self._time_limit, self._on_news = (
            ledger,
            goal,
            time_limit or np.inf,
            on_news,
        )
        self._returned: Numbers = np.zeros(0, np.int64)
        unsolved = (numbers[~solved(questions, goal)] for numbers, questions in ledger.chunks())
        self._fresh = self.to_search = np.concatenate([self._returned, *unsolved])
        self._suspects: list[Numbers] = []  # parts of batches whose worker died
        self._campaigns: dict[int, Campaign] = {}
        self._strikes: dict[int, int] = {}
        self._losses_in_a_row = 0
        self._batch_size = 256
        self.total = len(self._fresh)
        self.done = self.tasks = 0
        self.given_up: list[int] = []  # the questions that kept killing their workers

    @property
    def finished(self) -> bool:
        return self.done == self.total

    def assign(self, workers: int, busy: int) -> Assignment | None:
        """The next task, given that `busy` tasks are out already; None if it is better to wait."""
        queued, idle = len(self._returned) + len(self._fresh), workers - busy
        ready = (
            [number for number, campaign in self._campaigns.items() if campaign.can_lend] if idle > 0 else []
        )
        number = min(ready, key=lambda number: self._campaigns[number].loans, default=None)
        if number is not None and not (queued and self._campaigns[number].loans):
            sharing = 1 if queued else -(-idle // len(ready))
            loan = self._campaigns[number].lend(LONG_SLICE if queued >= workers else SLICE, sharing)
            return Assignment(loan.task, np.array([number]), loan, self._strikes.get(number, 0))
        if self._suspects and idle > 0:
            return self._batch(self._suspects.pop())
        # While batches are quick, one more waits behind each worker, to hide the round trip.
        if queued and busy < workers * (1 if self._campaigns else 2):
            return self._batch(self._take(min(self._batch_size, -(-queued // max(idle, 1)))))
        return None

    def _take(self, size: int) -> Numbers:
        returned, self._returned = self._returned[:size], self._returned[size:]
        fresh, self._fresh = np.split(self._fresh, [size - len(returned)])
        return np.concatenate([returned, fresh])

    def _batch(self, numbers: Numbers) -> Assignment:
        questions = self._ledger.read(numbers)
        np.minimum(questions["time_left"], self._time_limit, out=questions["time_left"])
        return Assignment(
            Task(questions, self._goal, SLICE), numbers, None, self._strikes.get(int(numbers[0]), 0)
        )

    def absorb(self, assignment: Assignment, result: Task | None) -> None:
        """`result` is None if the worker was lost."""
        self.tasks += 1
        number = int(assignment.numbers[0])
        if number in self.given_up:
            return
        if result is None:
            self._absorb_loss(assignment)
            return
        self._losses_in_a_row = 0
        self._strikes.pop(number, None)
        if assignment.loan:
            self._campaigns[number].absorb(assignment.loan, result)
            self._review_campaign(number)
        else:
            self._absorb_batch(assignment, result)

    def _absorb_batch(self, assignment: Assignment, result: Task) -> None:
        numbers, before, after = assignment.numbers, assignment.task.questions, result.questions
        started = np.count_nonzero(after["nodes"] != before["nodes"]) + 1
        seconds = max(after["seconds"].sum() - before["seconds"].sum(), 1e-4)
        # Too large a batch costs little, because the worker hands back what it does not get to.
        self._batch_size = int(np.clip(1.5 * SLICE * started / seconds, _SMALLEST_BATCH, _LARGEST_BATCH))
        whole = np.ones(len(numbers), bool)
        if result.pieces is not None:
            split = result.pieces["question"][0]
            whole[split] = False
            self._campaigns[int(numbers[split])] = Campaign(after[~whole], result.pieces, self._goal)
            self._review_campaign(int(numbers[split]))
        self._file(numbers[whole], after[whole])

    def _absorb_loss(self, assignment: Assignment) -> None:
        numbers, number = assignment.numbers, int(assignment.numbers[0])
        self._losses_in_a_row += 1
        if len(numbers) > 1:  # narrow down which question is to blame, if any is
            self._suspects += [part for part in np.array_split(numbers, 8) if len(part)]
            return
        # Tasks that were out together count once: a lost node takes many at a stroke.
        self._strikes[number] = max(self._strikes.get(number, 0), assignment.strikes + 1)
        if self._strikes[number] >= MAX_STRIKES:
            if self._losses_in_a_row > 20 * MAX_STRIKES and len(self.given_up) >= 5:
                raise Failed("the workers keep dying, whatever they are given; check the nodes' memory")
            self._campaigns.pop(number, None)
            self.given_up.append(number)
            self.done += 1
        elif assignment.loan:
            self._campaigns[number].take_back(assignment.loan)
            self._review_campaign(number)
        else:
            self._suspects.append(numbers)

    def _review_campaign(self, number: int) -> None:
        campaign = self._campaigns[number]
        if campaign.over:
            self._file(np.array([number]), self._campaigns.pop(number).question)
        else:
            self._store(np.array([number]), campaign.question.copy())

    def _store(self, numbers: Numbers, questions: Questions) -> None:
        if self._goal.count_lines:  # a count starts again from 0, and may not get as far as the last
            np.maximum(questions["lines"], self._ledger.read(numbers)["lines"], out=questions["lines"])
        self._ledger.write(numbers, questions)
        has_news = (questions["nodes"] > 0) | solved(questions, self._goal)
        self._on_news(numbers[has_news], questions[has_news])

    def _file(self, numbers: Numbers, questions: Questions) -> None:
        done = solved(questions, self._goal)
        out_of_time = ~done & (questions["time_left"] <= 0)
        questions["timed_out"] |= out_of_time
        done |= out_of_time
        self._store(numbers, questions)
        self._returned = np.concatenate([numbers[~done], self._returned])
        self.done += int(done.sum())
