"""Made-up workers and a made-up S3, on a made-up clock."""

import heapq
import itertools
import math
import pickle
import time
from collections import Counter
from typing import NamedTuple

import numpy as np

from benchmarks.simulation.costs import FILES_IN_A_PAGE, Costs
from discmax.pipeline.compute.executor import TASKS_AT_A_TIME, Task
from discmax.pipeline.files.backend import REQUESTS_AT_ONCE
from discmax.pipeline.job.scheduler import RangeResult, RowRange
from discmax.solver.questions.search import SplitSearch, WorkUnit

MOST_WAYS = 8  # A hard question is taken to split into at most this many parts.
LATENCY = 0.03  # seconds, of one request to S3
READS_A_SECOND, WRITES_A_SECOND = 5500, 3500  # for each prefix
PREFIXES = 256  # of the scratch files, and of the store's


class Requests(NamedTuple):
    """The requests that one task makes to S3."""

    reads: float
    writes: float
    round_trips: float  # fewer than the requests, since some go side by side
    read_prefixes: int = PREFIXES  # over which they can spread: the input has one, and so has each table
    write_prefixes: int = PREFIXES


OF_A_SEARCH = Requests(2, 1, 3)


def of_ranges(files: int, writes: int) -> Requests:
    """Return the requests to read a range of each file, which takes two reads: the index, and the blocks."""
    return Requests(2 * files, writes, 2 * math.ceil(files / REQUESTS_AT_ONCE) + writes)


class HardQuestion(SplitSearch):
    """A made-up question that is a number of seconds of work, which workers can share."""

    def __init__(self, seconds: float) -> None:
        self._whole, self._left, self._units_out = seconds, seconds, []

    @property
    def seconds(self) -> float:
        return self._whole - self._left

    @property
    def can_hand_out(self) -> bool:
        return self._left > 0 and len(self._units_out) < MOST_WAYS

    def hand_out(self, seconds: float, workers: int = 1) -> WorkUnit:
        share = min(
            seconds, self._left, max(self._left / min(workers, MOST_WAYS - len(self._units_out)), 0.05)
        )
        self._left -= share
        self._units_out.append(WorkUnit(None, share))
        return self._units_out[-1]

    def _has_work_to_spare(self) -> bool:
        return self.can_hand_out

    take_back = checkpoint = None  # No worker is lost, and nothing is saved.

    def absorb(self, unit: WorkUnit, result: None) -> None:
        self._units_out.remove(unit)


class Cluster:
    """An executor that runs nothing, and moves a made-up clock on by what each task would take."""

    def __init__(self, workers: int, costs: Costs, prefixes: int) -> None:
        """With no `prefixes`, storage is as quick as the disk on which the costs were measured."""
        self.workers, self._costs, self._rng = workers, costs, np.random.default_rng(1)
        self._prefixes, self._free_at = prefixes, Counter()
        self.requests_per_call, self.requests, self.ranges_searched = Requests(0, 0, 0), Counter(), 0
        self.busy = 0
        self.now = self.worked = self.seconds_per_call = 0.0
        self._running, self._order, self._real = [], itertools.count(), time.perf_counter()
        per_question = self._rng.choice(costs.per_question, 2**22) + costs.per_row["search"]
        self._until = np.append(0, np.tile(per_question, 2).cumsum())

    def _spend(self, seconds: float) -> None:
        self.now += seconds + time.perf_counter() - self._real

    def submit(self, stage: str, task: Task) -> None:
        costs = self._costs
        pickle.dumps(task.arguments)
        for sample in costs.samples.get(stage, [])[: 1 if stage == "search" else len(task.tag)]:
            pickle.loads(sample.result)
        self._spend(costs.submit)
        seconds, result = self._carry_out(stage, task)
        heapq.heappush(
            self._running, (self.now + costs.delay + seconds, next(self._order), (task.tag, result))
        )
        self.busy += 1
        self._real = time.perf_counter()

    def _carry_out(self, stage: str, task: Task) -> tuple[float, object]:
        """Return how long the task takes, and its result."""
        tag = task.tag
        if stage != "search":
            seconds, result = len(tag) * self.seconds_per_call, tag
            waiting = self._waiting_for(self.requests_per_call, len(tag))
        elif tag.unit:
            seconds, result, waiting = tag.unit.allowance, tag.unit.task, 0
        else:
            self.ranges_searched += 1
            seconds, result = self._search(tag.work, tag.seconds)
            waiting = self._waiting_for(OF_A_SEARCH, 1)
        self.worked += seconds
        return seconds + waiting, result

    def page_through(self, kind: str, files: int, folders: int = 1) -> None:
        """Let the driver list ("reads") or delete ("writes") the files, in several folders side by side."""
        pages = math.ceil(files / folders / FILES_IN_A_PAGE)
        self.requests[kind] += pages * folders
        self.now += LATENCY * pages * bool(self._prefixes) + self._costs.per_page * files / FILES_IN_A_PAGE

    def _waiting_for(self, each: Requests, calls: int) -> float:
        """Return the seconds until S3 has answered and the prefixes' rates have let the requests through."""
        waiting = LATENCY * each.round_trips * calls
        for kind, rate, most_prefixes in (
            ("reads", READS_A_SECOND, each.read_prefixes),
            ("writes", WRITES_A_SECOND, each.write_prefixes),
        ):
            self.requests[kind] += (count := calls * getattr(each, kind))
            prefixes = min(max(self._prefixes, 1), most_prefixes)
            self._free_at[kind] = max(self._free_at[kind], self.now) + count / rate / prefixes
            waiting = max(waiting, self._free_at[kind] - self.now)
        return waiting if self._prefixes else 0

    def _search(self, span: RowRange, limit: float) -> tuple[float, RangeResult]:
        start = self._rng.integers(2**22)
        until = self._until[start : start + len(span.rows) + 1]
        done = int(until.searchsorted(until[0] + limit, "right")) - 1
        if done == len(span.rows):
            return until[-1] - until[0], RangeResult(done, done, until[-1] - until[0])
        if (left := until[done + 1] - until[0] - limit) < 0.15:  # It is finished within its slice.
            return limit + left, RangeResult(done + 1, done + 1, limit + left)
        return limit, RangeResult(done + 1, done, limit, split=HardQuestion(left))

    def collect(self, wait: bool = True) -> list:
        self._spend(self._costs.look * len(self._running))
        if wait:
            self.now = max(self.now, min(self._running[0][0], self.now + 0.1))
        ended = []
        while self._running and self._running[0][0] <= self.now and len(ended) < TASKS_AT_A_TIME:
            ended.append(heapq.heappop(self._running)[2])
        self.now += self._costs.collect * len(ended)
        self.busy -= len(ended)
        self._real = time.perf_counter()
        return ended

    def want(self, cpus: int) -> None:
        pass
