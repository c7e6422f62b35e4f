"""A simulation of a large cluster: the real scheduling code, with made-up workers and a made-up clock.

What tasks and Ray's calls cost is first measured on this machine. The scheduling code's own time is real.
With --requests, which needs a network that has only loopback, it compares the requests that it supposes with
those of real runs on our own S3 server.
"""

import argparse
import contextlib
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
from pipeline.job.read import CHUNK_KEYS
from pipeline.job.scheduler import RangeResult, RowRange, Scheduler
from pipeline.job.search import exchange_tasks
from pipeline.output.block_file import EVERYTHING
from pipeline.output.folder import Folder
from pipeline.output.segments import read_segments, segments_in
from pipeline.output.shuffle import FAN_IN, ScratchFiles, buckets
from pipeline.storage import StoragePath
from solver.questions.search import SplitSearch, WorkUnit
from tests.fake_s3 import fake_s3

MOST_WAYS = 8  # that a hard question is taken to split into
LATENCY = 0.03  # seconds, of one request to S3
READS_A_SECOND, WRITES_A_SECOND = 5500, 3500  # for each prefix
PREFIXES = 256  # of the scratch files, and of the store's


class Requests(NamedTuple):
    """Those of one task."""

    reads: float
    writes: float
    round_trips: float  # as some go side by side
    in_one_prefix: str = ""  # "reads" or "writes": those go to the input, or to one table


def of_ranges(files: int, writes: int) -> Requests:
    """A range of a file takes two reads: the index, and the blocks."""
    return Requests(2 * files, writes, 2 * -(-files // 16) + writes)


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
    pool, tasks = WorkerPool(2, None, [], Interrupts()), 1000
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
    seconds["merge"] = seconds_per_merged_row(boards) * len(boards)
    return Costs(
        {stage: each / len(boards) for stage, each in seconds.items()},
        seconds_per_range(boards),
        sample,
        *ray_costs(),
    )


def seconds_per_merged_row(boards: list[bytes]) -> float:
    """Of answers, which are larger than keys."""
    out = fresh_folder()
    discmax.run(write_obf(boards), out, 1, quiet=True)
    rows = read_segments(segments_in(Folder.with_results(out).answers), EVERYTHING)[0]
    files, scratch = ScratchFiles("merged", rows.schema, "hash"), StoragePath.of(fresh_folder())
    for number in range(FAN_IN):
        files.write(scratch, number, rows.take(np.arange(number, len(rows), FAN_IN)))
    started = time.monotonic()
    files._merge(scratch, range(FAN_IN), EVERYTHING, "all")
    return (time.monotonic() - started) / len(rows)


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

    def __init__(self, workers: int, costs: Costs, prefixes: int) -> None:
        """With no `prefixes`, storage is as quick as this machine's disk."""
        self.workers, self._costs, self._rng = workers, costs, np.random.default_rng(1)
        self._prefixes, self._free_at = prefixes, Counter()
        self.requests_per_call, self.requests, self.search_tasks = Requests(0, 0, 0), Counter(), 0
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
            waiting = self._waiting_for(self.requests_per_call, len(tag))
        else:
            self.search_tasks += not tag.unit
            waiting = 0 if tag.unit else self._waiting_for(search_requests(len(tag.work.rows)), 1)
            seconds, result = (
                (tag.unit.allowance, tag.unit.task) if tag.unit else self._search(tag.work, tag.seconds)
            )
        self.worked += seconds
        heapq.heappush(
            self._running, (self.now + self._costs.delay + seconds + waiting, next(self._order), tag, result)
        )
        self._real = time.perf_counter()

    def _waiting_for(self, each: Requests, calls: int) -> float:
        """Until the answers are there, or until the prefixes' rates have let the requests through."""
        waiting = LATENCY * each.round_trips * calls
        for kind, rate in (("reads", READS_A_SECOND), ("writes", WRITES_A_SECOND)):
            self.requests[kind] += (count := calls * getattr(each, kind))
            prefixes = 1 if each.in_one_prefix == kind else max(self._prefixes, 1)
            self._free_at[kind] = max(self._free_at[kind], self.now) + count / rate / prefixes
            waiting = max(waiting, self._free_at[kind] - self.now)
        return waiting if self._prefixes else 0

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


def search_requests(rows: int) -> Requests:
    windows = -(-rows // 65_536)
    return Requests(2 * windows, 1, 2 * windows + 1)


def run_stages(cluster: Cluster, questions: int, sizes: Sizes, costs: Costs, in_s3: bool) -> list[str]:
    """Returns how each stage went."""
    chunks, hashes, phases = -(-questions // sizes.chunk), buckets(questions, sizes.bucket), []
    scratch = StoragePath("s3://bucket/scratch" if in_s3 else "/scratch")

    @contextlib.contextmanager
    def timed(name: str):
        started, worked = cluster.now, cluster.worked
        yield
        seconds = cluster.now - started
        phases.append(
            f"{name} {seconds:.1f} s at {(cluster.worked - worked) / seconds / cluster.workers:.0%}"
        )

    def stage(name: str, calls: int, requests: Requests, ranges: int = 0) -> None:
        cluster.seconds_per_call = costs.per_row.get(name, 0) * questions / calls + costs.per_range * ranges
        cluster.requests_per_call, tasks = requests, TaskMap(name, len, [(name,)] * calls)
        with timed(name):
            while not tasks.finished:
                list(tasks.step(cluster))

    def gathered(files: int, wanted: list[range]) -> int:
        """The real plan of merges. Returns the files that a task then reads."""

        def merge(_, calls):
            fan_in = round(np.mean([len(call[1]) for call in calls]))
            stage("merge", len(calls), of_ranges(fan_in, 1), fan_in)

        return len(CHUNK_KEYS.gathered(scratch, range(files), wanted, merge)[0])

    stage("read", chunks, Requests(1, 2, 3, "reads"))
    files = gathered(chunks, hashes)
    stage("lookup", len(hashes), of_ranges(files, 2), files)
    scheduler = Scheduler(RowRange(str(at), range(questions // len(hashes))) for at in range(len(hashes)))
    with timed("search"):
        while not scheduler.finished:
            exchange_tasks(scheduler, cluster, None)
    segments = cluster.search_tasks / len(hashes)  # each has two indexes; a single one is kept as it is
    stage("compact", len(hashes), Requests(2 + 3 * segments, 1 + min(segments - 1, 1), 7))
    files = gathered(len(hashes), [range(at, at + 1) for at in range(chunks)])
    own = of_ranges(files, 2)
    stage("write", chunks, Requests(own.reads + 2, 2, own.round_trips + 2, "writes"), files)
    for _ in ("moves", "positions") * in_s3:
        stage("commit", chunks, Requests(0, 1, 1, "writes"))
    return phases


def simulate(questions: int, cores: int, costs: Costs, prefixes: int) -> None:
    cluster = Cluster(cores, costs, prefixes)
    phases = run_stages(cluster, questions, Sizes(), costs, bool(prefixes))
    where = f"in S3, {prefixes} prefixes, {cluster.requests['reads']:,.0f} reads" if prefixes else "on a disk"
    print(f"  {questions:,} {where}: {cluster.now:,.0f} s, {cluster.worked / cluster.now / cores:.0%} busy")
    print(f"    {', '.join(phases)}", flush=True)


def compare_requests() -> None:
    """All is scaled down alike, so that a small job has rounds of merging, and no file fits one read."""
    sizes, free = Sizes(2048, 2048, 10**9), Costs({"search": 0}, 0, np.array([1e-9]), 0, 0, 0, 1e-3)
    with (
        fake_s3() as bucket,
        mock.patch.object(context, "SIZES", sizes),
        mock.patch("pipeline.output.block_file._FIRST_READ", 256),
        mock.patch("pipeline.output.shuffle.FAN_IN", 4),
        mock.patch("pipeline.output.shuffle.MOST_FILES_IN_S3", 8),
        mock.patch("pipeline.job.search.SECONDS_BEFORE_RAY", 1e9),
        mock.patch("pipeline.job.publish.SECONDS_BETWEEN_TABLES", 1e9),
    ):
        for chunks in (16, 64):
            boards = game_boards(chunks * 1900)
            for at in range(chunks):
                bucket.put(f"in{chunks}/{at:02}.obf", b"".join(each + b" X\n" for each in boards[at::chunks]))
            with bucket.behaving() as requests:
                discmax.run(f"s3://boards/in{chunks}", f"s3://boards/out{chunks}", 1, quiet=True)
            real = Counter("reads" if each.method in ("GET", "HEAD") else "writes" for each in requests)
            run_stages(cluster := Cluster(1, free, PREFIXES), chunks * sizes.chunk, sizes, free, in_s3=True)
            print(f"{chunks} chunks: simulated {dict(cluster.requests)}, real {dict(real)}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cores", type=int, default=1000)
    parser.add_argument("--requests", action="store_true")
    options = parser.parse_args()
    if options.requests:
        return compare_requests()
    for n, jobs in ((3, (80_000_000, 1_000_000_000)), (6, (4_000_000, 80_000_000))):
        costs = measure(n, 2000)
        search, besides = 1e3 * costs.per_question.mean(), 1e6 * sum(costs.per_row.values())
        task, look = 1e3 * (costs.submit + costs.collect), 1e3 * costs.look * options.cores
        print(f"N={n}: a question takes {search:.3g} ms of search and {besides:.1f} µs besides")
        print(
            f"  a range {1e3 * costs.per_range:.2f} ms; the driver: {task:.2f} ms a task, {look:.2f} a look"
        )
        for questions, prefixes in itertools.product(jobs, (0, PREFIXES, 1)):
            simulate(questions, options.cores, costs, prefixes)
    return None


if __name__ == "__main__":
    main()
