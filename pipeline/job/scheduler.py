"""Decide what each worker searches next, and take account of what comes back.

Questions wait in files, and go out as ranges of rows. A worker stores the answers itself. A question that it
could not finish comes back as a split search, whose work units are shared among the idle workers.

A *slice* is the time for which one task may search. A *turn* is the time for which one question is searched,
in any number of slices. Every question gets a short turn before any gets an unlimited one: a split search
that has used up its turn *rests* until every other question has had a turn.
"""

import enum
import math
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from ...solver.questions.search import SplitSearch, WorkUnit
from ..compute.executor import Lost
from ..compute.task_map import MAX_ATTEMPTS
from ..support.errors import Failed

SLICE = 0.15  # Workers that share a question learn of a better line after this many seconds.
LONG_SLICE = 1.0  # This applies while no workers share a question. A crash can waste this much.
TURN = 1.0  # seconds of search that a question gets after it has outlasted its first task
# On a large cluster, slices grow so that the driver gets this long for each task.
_DRIVER_SECONDS, _DRIVER_SECONDS_WHEN_LONG = 0.003, 0.008
_FIRST_RANGE = 256  # the most rows in a task until the pace is known
_SMALLEST_RANGE = 16  # rows, unless a worker's fair share is fewer
_RANGE_SLACK = 1.25  # A range gets more time than it should need, so that it seldom comes back unfinished.
_RETRY_PARTS = 8  # the parts into which a range is cut when its worker dies
_WEIGHT_OF_THE_PAST = 0.98  # The totals behind the pace decay by this factor with each range.
_SECONDS_WORTH_A_CPU = 10.0  # One CPU is asked for per this many seconds of work left.
# So many deaths in a row, over so many questions, show that the workers are at fault and not the questions.
_MOST_LOSSES_IN_A_ROW, _MOST_GIVEN_UP = 20 * MAX_ATTEMPTS, 5


class History(enum.IntEnum):
    """What has happened to a question so far. Questions go out in this order."""

    UNSEEN = enum.auto()  # It has no answer yet, not even bounds.
    BOUNDED = enum.auto()  # It ran out of time in an earlier run.
    HAD_ITS_TURN = enum.auto()  # It was too hard for its turn in this run, and was put back in a file.


class RowRange(NamedTuple):
    file: str
    rows: range
    history: History = History.UNSEEN

    def cut(self, start: int, stop: int | None = None) -> "RowRange":
        return self._replace(rows=self.rows[start:stop])


class _Turn(NamedTuple):
    history: History
    ends_at: float  # in the question's own seconds of search


class RangeResult(NamedTuple):
    """What became of a range."""

    taken: int  # This many of its first rows were searched, and the others were not touched.
    done: int  # This many of those need no more search.
    seconds: float
    unfinished: RowRange | None = None  # the questions that were taken and are neither done nor `split`
    split: SplitSearch | None = None  # a question that goes on as a split search


@dataclass(frozen=True, eq=False)
class Assignment:
    """One task: a range of questions, or one `unit` of a split search, with its slice in `seconds`."""

    seconds: float
    work: RowRange | SplitSearch
    unit: WorkUnit | None = None
    failures: int = 0  # how often this work had failed when it went out


class Scheduler:
    def __init__(self, ranges: Iterable[RowRange]) -> None:
        self._queue = deque[RowRange]()
        self._queued = 0  # the questions in `_queue`
        self._retries: list[RowRange] = []
        self._ready: set[SplitSearch] = set()  # those with work to hand out
        self._failures: dict[RowRange | SplitSearch, int] = {}
        self._losses_in_a_row = 0
        self._recent_questions = self._recent_seconds = 0.0
        self.splits: dict[SplitSearch, _Turn] = {}  # the unfinished ones, oldest first
        self.changed: set[SplitSearch] = set()  # The caller saves these, and clears the set.
        self.given_up: list[RowRange | SplitSearch] = []  # single questions that kept killing their workers
        self.done = self.tasks = 0
        self._add(sorted(ranges, key=lambda span: span.history))
        self.total = self._queued
        # This counts the questions that have no answer yet, not even bounds.
        self.unseen = sum(len(span.rows) for span in self._queue if span.history is History.UNSEEN)

    def _add(self, ranges: Iterable[RowRange]) -> None:
        for span in ranges:
            if span.rows:
                self._queue.append(span)
                self._queued += len(span.rows)

    @property
    def finished(self) -> bool:
        return self.done == self.total

    @property
    def useful_cpus(self) -> float:
        """The number of CPUs that are worth having. A hard question, whose end is unknown, can use all."""
        if any(split.seconds > 2 * LONG_SLICE for split in self.splits):
            return math.inf
        if not self._pace:
            return 1
        left = self.total - self.done
        return min(left, left / (self._pace * _SECONDS_WORTH_A_CPU))

    @property
    def seconds_left(self) -> float:
        """The seconds that one worker would still need at the present pace, or infinity if unknown."""
        is_known = self._pace and not any(split.seconds > LONG_SLICE for split in self.splits)
        return (self.total - self.done) / self._pace if is_known else math.inf

    @property
    def _pace(self) -> float:
        """The questions that one worker does in a second, or 0 until that is known."""
        return self._recent_questions / self._recent_seconds if self._recent_seconds else 0

    @property
    def resting(self) -> list[SplitSearch]:
        """The split searches that have used up their turns, while other questions wait for theirs."""
        if not self._queue or self._queue[0].history is History.HAD_ITS_TURN:
            return []
        return [split for split, turn in self.splits.items() if split.seconds >= turn.ends_at]

    def put_in_a_file(self, splits: Iterable[SplitSearch], span: RowRange) -> None:
        """Queue `span` in place of these resting searches, which are now its rows and count as `bounded`."""
        for split in splits:
            if self._forget(split) is History.UNSEEN:
                self.unseen -= 1
        self._add([span])

    def assign(self, workers: int, busy: int, most_seconds: float = math.inf) -> Assignment | None:
        """Return the next task, given that `busy` tasks are out already, or None if it is better to wait."""
        if (idle := workers - busy) <= 0:
            return None
        short_slice = max(SLICE, _DRIVER_SECONDS * busy)
        if self._queued >= workers or workers == 1:
            longest_slice = max(LONG_SLICE, _DRIVER_SECONDS_WHEN_LONG * workers)
        else:
            longest_slice = short_slice
        longest_slice = min(longest_slice, most_seconds)
        if self._retries:  # These go first, since a hard question could keep every worker for ever.
            span = self._retries.pop()
            return Assignment(short_slice, span, None, self._failures.get(span, 0))
        awake = self._ready.difference(self.resting)
        # The search with the fewest workers is next. In a tie it is the oldest, since the workers' tables of
        # positions are filled for it.
        split = min(
            (each for each in self.splits if each in awake), key=lambda each: each.units_out, default=None
        )
        # While questions wait in the queue, a split search gets only one worker.
        if split and (not self._queued or not split.units_out):
            workers_for_it = 1 if self._queued else math.ceil(idle / len(awake))
            unit = split.hand_out(longest_slice, workers_for_it)
            self._review(split)
            return Assignment(longest_slice, split, unit, self._failures.get(split, 0))
        if not self._queued:
            return None
        if not self._pace:
            return Assignment(short_slice, self._take(min(_FIRST_RANGE, math.ceil(self._queued / idle))))
        return self._assign_range(workers, idle, longest_slice)

    def _assign_range(self, workers: int, idle: int, longest_slice: float) -> Assignment:
        """Size the next range by the pace. Ranges shrink towards the end, so that workers finish together."""
        seconds_queued = self._queued / self._pace
        shortest_slice = max(SLICE, _DRIVER_SECONDS * workers) / 2  # The driver must keep up.
        seconds = min(max(seconds_queued / workers, shortest_slice), longest_slice)
        # More tasks each take less time, but cost the driver more. The sum is least for tasks of this length.
        break_even_seconds = math.sqrt(seconds_queued * _DRIVER_SECONDS)
        fair_seconds = max(seconds_queued / idle, break_even_seconds)
        size = max(int(self._pace * seconds), _SMALLEST_RANGE)
        size = min(size, math.ceil(self._pace * fair_seconds))
        return Assignment(max(_RANGE_SLACK * seconds, SLICE), self._take(size))

    def _take(self, size: int) -> RowRange:
        span = self._queue.popleft()
        self._queued -= len(span.rows)
        self._put_back(span.cut(size))
        return span.cut(0, size)

    def _put_back(self, span: RowRange | None) -> None:
        if span and span.rows:
            self._queue.appendleft(span)
            self._queued += len(span.rows)

    def absorb(self, assignment: Assignment, result: object) -> None:
        self.tasks += 1
        work = assignment.work
        if isinstance(work, SplitSearch) and work not in self.splits:  # It was given up meanwhile.
            return
        if isinstance(result, Lost):
            self._absorb_loss(assignment, result)
            return
        self._losses_in_a_row = 0
        self._failures.pop(work, None)
        if isinstance(work, RowRange) and isinstance(result, RangeResult):
            self._absorb_range(work, result)
        elif isinstance(work, SplitSearch) and assignment.unit:
            work.absorb(assignment.unit, result)
            self.changed.add(work)
            self._review(work)

    def _absorb_range(self, span: RowRange, result: RangeResult) -> None:
        self._recent_questions = _WEIGHT_OF_THE_PAST * self._recent_questions + result.taken
        self._recent_seconds = _WEIGHT_OF_THE_PAST * self._recent_seconds + result.seconds
        self._count_as_done(result.done, span.history)
        self._put_back(span.cut(result.taken))
        self._put_back(result.unfinished)
        if result.split:
            turn = math.inf if span.history is History.HAD_ITS_TURN else TURN
            self.splits[result.split] = _Turn(span.history, result.split.seconds + turn)
            self._review(result.split)

    def _absorb_loss(self, assignment: Assignment, cause: Lost) -> None:
        work = assignment.work
        if cause is Lost.WORKER:
            self._losses_in_a_row += 1
            if isinstance(work, RowRange) and len(work.rows) > 1:
                # Smaller ranges will show which question is to blame, if any is.
                cuts = [len(work.rows) * part // _RETRY_PARTS for part in range(_RETRY_PARTS + 1)]
                self._retries += [work.cut(start, stop) for start, stop in pairwise(cuts) if start < stop]
                return
            # Tasks that were out together count once: a lost node takes many at a stroke.
            self._failures[work] = max(self._failures.get(work, 0), assignment.failures + 1)
        if self._failures.get(work, 0) >= MAX_ATTEMPTS:
            self._give_up(work)
        elif isinstance(work, RowRange):
            self._retries.append(work)
        elif assignment.unit:
            work.take_back(assignment.unit)
            self._review(work)

    def _give_up(self, work: RowRange | SplitSearch) -> None:
        if self._losses_in_a_row > _MOST_LOSSES_IN_A_ROW and len(self.given_up) >= _MOST_GIVEN_UP:
            raise Failed(
                "the workers keep dying, whatever they are given; Ray's logs on the nodes may say why"
            )
        self.given_up.append(work)
        history = work.history if isinstance(work, RowRange) else self._forget(work)
        self._count_as_done(1, history)

    def _review(self, split: SplitSearch) -> None:
        """Note whether the search has work to hand out, and count it as done if it is over."""
        if split.can_hand_out:
            self._ready.add(split)
            return
        self._ready.discard(split)
        if not split.units_out:
            self.changed.add(split)
            self._count_as_done(1, self._forget(split))

    def _forget(self, split: SplitSearch) -> History:
        """Stop scheduling the search, and return its question's history."""
        self._ready.discard(split)
        return self.splits.pop(split).history

    def _count_as_done(self, questions: int, history: History) -> None:
        self.done += questions
        if history is History.UNSEEN:
            self.unseen -= questions
