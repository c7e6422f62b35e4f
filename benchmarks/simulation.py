"""A simulation of a large cluster: the real scheduling code, with made-up workers and a made-up clock.

What tasks and Ray's calls cost is first measured on this machine. The scheduling code's own time is real.
"""

import argparse
import heapq
import itertools
import pickle
import time
from collections import Counter
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import numpy as np
import pandas as pd

import discmax
from benchmarks.harness import fresh_folder, game_boards, write_obf
from pipeline.compute.executor import InProcess
from pipeline.compute.pool import WorkerPool
from pipeline.compute.task_map import TaskMap
from pipeline.interrupts import Interrupts
from pipeline.job import context
from pipeline.job.context import Sizes
from pipeline.job.scheduler import RangeResult, RowRange, Scheduler
from pipeline.job.search import exchange_tasks
from pipeline.output.shuffle import buckets
from solver.questions.search import SplitSearch, WorkUnit

MOST_WAYS = 8  # that a hard question is taken to split into


class Costs(NamedTuple):
    """Seconds."""

    per_row: dict[str, float]  # by stage; for the search, all but the search itself
    per_range: float  # to read one bucket's share of one chunk
    per_question: np.ndarray  # of search: a sample
    submit: float  # the driver's, for a task
    collect: float
    look: float  # the driver's, for each look at the tasks, and each task that is out
    delay: float  # between a task's submission and its start


def stage_seconds(positions: Path, n: int, sizes: Sizes) -> tuple[Counter, np.ndarray]:
    seconds, submit, out = Counter(), InProcess.submit, fresh_folder()

    def timed_submit(executor, tag, stage, function, *arguments):
        def timed():
            started, result = time.monotonic(), function(*arguments)
            seconds[stage] += time.monotonic() - started
            return result

        submit(executor, tag, stage, timed)

    with (
        mock.patch.object(InProcess, "submit", timed_submit),
        mock.patch.object(context, "SIZES", sizes),
        mock.patch("pipeline.job.search.SECONDS_BEFORE_RAY", 1e9),
        mock.patch("pipeline.job.publish.SECONDS_BETWEEN_TABLES", 1e9),
    ):
        discmax.run(positions, out, n, quiet=True)
    return seconds, pd.read_parquet(out / "positions", columns=["seconds"]).seconds.to_numpy()


def ray_costs() -> tuple[float, float, float, float]:
    pool, tasks = WorkerPool(2, None, True, Interrupts()), 1000
    pool.executor_for(is_search=True)
    try:
        executor, submitting = pool.executor, 0.0
        for _ in range(2):  # the first round starts the workers
            submitting, started, wall = 0.0, time.process_time(), time.monotonic()
            for _ in range(tasks):
                before = time.thread_time()
                executor.submit(None, "test", len, bytes(2000))
                submitting += time.thread_time() - before
                while not executor.collect():
                    pass
            whole, wall = time.process_time() - started, time.monotonic() - wall
        for _ in range(tasks):
            executor.submit(None, "test", time.sleep, 5)
        started = time.thread_time()
        for _ in range(100):
            executor.collect(wait=False)
        look = 2 * (time.thread_time() - started) / 100 / tasks  # it looks twice if a task has ended
    finally:
        pool.stop_workers()
    return submitting / tasks, (whole - submitting) / tasks, look, wall / tasks


def measure(n: int, count: int) -> Costs:
    boards, in_process = game_boards(250_000), 10**9
    positions = write_obf(boards)
    seconds, searched = stage_seconds(positions, 3, Sizes(small_job=in_process))
    seconds["search"] -= searched.sum()
    sample = searched if n == 3 else stage_seconds(write_obf(boards[:count]), n, Sizes())[1]
    return Costs(
        {stage: each / len(boards) for stage, each in seconds.items()},
        seconds_per_range(boards),
        sample,
        *ray_costs(),
    )


def seconds_per_range(boards: list[bytes]) -> float:
    """From a job of 64 chunks and 64 buckets so small that reading ranges is most of the work."""
    folder = fresh_folder()
    for number in range(64):
        (folder / f"{number}.obf").write_bytes(b"".join(each + b" X\n" for each in boards[number:131_072:64]))
    seconds, _ = stage_seconds(folder, 1, Sizes(2048, 2048, 10**9))
    return (seconds["lookup"] + seconds["write"]) / (2 * 64 * 64)


class HardQuestion(SplitSearch):
    """So many seconds of work, which can be shared."""

    def __init__(self, seconds: float) -> None:
        self._left, self._units_out = seconds, []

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

    take_back = checkpoint = None  # no worker is lost, and nothing is saved

    def absorb(self, unit: WorkUnit, result: None) -> None:
        self._units_out.remove(unit)


class Cluster:
    """An executor."""

    def __init__(self, workers: int, costs: Costs) -> None:
        self.workers, self._costs, self._rng = workers, costs, np.random.default_rng(1)
        self.now = self.worked = self.seconds_per_call = 0.0
        self._running, self._order, self._real = [], itertools.count(), time.perf_counter()
        per_question = self._rng.choice(costs.per_question, 2**22) + costs.per_row["search"]
        self._until = np.append(0, np.tile(per_question, 2).cumsum())

    @property
    def busy(self) -> int:
        return len(self._running)

    def _spend(self, seconds: float) -> None:
        self.now += seconds + time.perf_counter() - self._real

    def submit(self, tag, stage, function, *arguments) -> None:
        pickle.dumps(arguments)
        self._spend(self._costs.submit)
        if stage != "search":
            seconds, result = len(tag) * self.seconds_per_call, tag
        else:
            seconds, result = (
                (tag.unit.allowance, tag.unit.task) if tag.unit else self._search(tag.work, tag.seconds)
            )
        self.worked += seconds
        heapq.heappush(
            self._running, (self.now + self._costs.delay + seconds, next(self._order), tag, result)
        )
        self._real = time.perf_counter()

    def _search(self, span: RowRange, limit: float) -> tuple[float, RangeResult]:
        start = self._rng.integers(2**22)
        until = self._until[start : start + len(span.rows) + 1]
        done = int(until.searchsorted(until[0] + limit, "right")) - 1
        if done == len(span.rows):
            return until[-1] - until[0], RangeResult(done, done, until[-1] - until[0])
        if (left := until[done + 1] - until[0] - limit) < 0.15:  # it is finished within its slice
            return limit + left, RangeResult(done + 1, done + 1, limit + left)
        return limit, RangeResult(done + 1, done, limit, split=HardQuestion(left))

    def collect(self, wait: bool = True) -> list:
        self._spend(self._costs.look * self.busy)
        if wait:
            self.now = max(self.now, min(self._running[0][0], self.now + 0.1))
        ended = []
        while self._running and self._running[0][0] <= self.now:
            ended.append(heapq.heappop(self._running)[2:])
        self.now += self._costs.collect * len(ended)
        self._real = time.perf_counter()
        return ended

    def want(self, cpus: int) -> None:
        pass


def simulate(questions: int, cores: int, costs: Costs) -> None:
    cluster, sizes, phases = Cluster(cores, costs), Sizes(), []
    chunks = [f"{number}-0" for number in range(-(-questions // sizes.chunk))]
    count = len(buckets(questions, sizes.bucket))
    ranges_to_search = [RowRange(str(number), range(questions // count)) for number in range(count)]
    for stage in ("read", "lookup", "search", "compact", "write"):
        before = cluster.now, cluster.worked
        if stage == "search":
            scheduler = Scheduler(ranges_to_search)
            while not scheduler.finished:
                exchange_tasks(scheduler, cluster, None)
        else:
            calls, others = (
                (len(ranges_to_search), len(chunks))
                if stage in ("lookup", "compact")
                else (len(chunks), len(ranges_to_search))
            )
            ranges = others * (stage in ("lookup", "write"))
            cluster.seconds_per_call = costs.per_row[stage] * questions / calls + costs.per_range * ranges
            spread = TaskMap(stage, len, [(chunks if stage == "lookup" else stage,)] * calls)
            while not spread.finished:
                list(spread.step(cluster))
        seconds, worked = cluster.now - before[0], cluster.worked - before[1]
        phases.append(f"{stage} {seconds:.1f} s at {worked / seconds / cores:.0%}")
    print(f"  {questions:,} questions: {cluster.now:,.0f} s, {cluster.worked / cluster.now / cores:.0%} busy")
    print(f"    {', '.join(phases)}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cores", type=int, default=1000)
    cores = parser.parse_args().cores
    for n, jobs in ((3, (80_000_000, 1_000_000_000)), (6, (4_000_000, 80_000_000))):
        costs = measure(n, 2000)
        search, besides = 1e3 * costs.per_question.mean(), 1e6 * sum(costs.per_row.values())
        task, look = 1e3 * (costs.submit + costs.collect), 1e3 * costs.look * cores
        print(f"N={n}: a question takes {search:.3g} ms of search and {besides:.1f} µs besides")
        print(
            f"  a range {1e3 * costs.per_range:.2f} ms; the driver: {task:.2f} ms a task, {look:.2f} a look"
        )
        for questions in jobs:
            simulate(questions, cores, costs)


if __name__ == "__main__":
    main()
