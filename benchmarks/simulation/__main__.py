"""A simulation of a large cluster: the real scheduling code, with made-up workers and a made-up clock.

What tasks and Ray's calls cost is first measured locally. The scheduling code's own time is real.
With --requests, which needs a network that has only loopback, it compares the requests that it supposes with
those of real runs on our own S3 server.
"""

import argparse
import contextlib
import itertools
import math
import pickle
from collections import Counter
from collections.abc import Sequence
from unittest import mock

import numpy as np

import discmax
from benchmarks.simulation.cluster import PREFIXES, Cluster, Requests, of_ranges
from benchmarks.simulation.costs import Costs, Sample, measure
from discmax.pipeline.compute.task_map import TaskMap
from discmax.pipeline.files import StoragePath
from discmax.pipeline.files.backend import REQUESTS_AT_ONCE
from discmax.pipeline.job import context
from discmax.pipeline.job.chunks import CHUNK_KEYS
from discmax.pipeline.job.context import Sizes
from discmax.pipeline.job.publish import DRAFT_FOLDERS
from discmax.pipeline.job.scheduler import RowRange, Scheduler
from discmax.pipeline.job.search import exchange_tasks
from discmax.pipeline.store.shuffle import buckets
from tests.support.fake_s3 import fake_s3
from tests.support.many_boards import game_boards


def run_stages(cluster: Cluster, questions: int, sizes: Sizes, costs: Costs, in_s3: bool) -> list[str]:
    """Simulate the stages of one job, and return a line on how each went."""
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

    def stage(name: str, calls: int, requests: Requests, ranges: float = 0, real: Sequence = ()) -> None:
        cluster.seconds_per_call = costs.per_row.get(name, 0) * questions / calls + costs.per_range * ranges
        real = real or [sample.arguments for sample in costs.samples.get(name, [])] or [(name,)]
        cluster.requests_per_call = requests
        tasks = TaskMap(name, len, list(itertools.islice(itertools.cycle(real), calls)))
        with timed(name):
            while not tasks.finished:
                list(tasks.step(cluster))

    def gathered(files: int, wanted: list[range]) -> int:
        """Simulate the real plan of merges, and return how many files a task then reads."""

        def merge(_, calls):
            fan_in = round(np.mean([len(call[1]) for call in calls]))
            stage("merge", len(calls), of_ranges(fan_in, 1), fan_in, calls)

        return len(CHUNK_KEYS.gathered(scratch, range(files), wanted, merge)[0])

    stage("read", chunks, Requests(1, 2, 3, read_prefixes=1))
    files = gathered(chunks, hashes)
    stage("lookup", len(hashes), of_ranges(files, 2), files)
    scheduler = Scheduler(RowRange(str(at), range(questions // len(hashes))) for at in range(len(hashes)))
    with timed("search"):
        while not scheduler.finished:
            exchange_tasks(scheduler, cluster, costs.samples["search"][0].arguments[0])
    cluster.page_through("reads", cluster.ranges_searched)  # the segments
    segments = cluster.ranges_searched / len(hashes)  # a single one is kept as it is
    round_trips = 3 + math.ceil(segments / REQUESTS_AT_ONCE)
    stage("compact", len(hashes), Requests(1 + segments, 1 + min(segments - 1, 1), round_trips), segments)
    files = gathered(len(hashes), [range(at, at + 1) for at in range(chunks)])
    own = of_ranges(files, 2)
    with_rows = Requests(own.reads + 1, 2, own.round_trips + 1, write_prefixes=DRAFT_FOLDERS)
    stage("write", chunks, with_rows, files)
    moves = [(scratch / f"draft-{at}", scratch / f"part-{at}") for at in range(chunks)]
    for _ in ("moves", "positions") * in_s3:
        stage("commit", chunks, Requests(0, 1, 1, write_prefixes=1), real=moves)
    for kind in ("reads", "writes"):
        cluster.page_through(kind, 2 * chunks, min(chunks, DRAFT_FOLDERS))
    cluster.page_through("writes", cluster.ranges_searched)
    return phases


def simulate(questions: int, cores: int, costs: Costs, prefixes: int) -> None:
    cluster = Cluster(cores, costs, prefixes)
    phases = run_stages(cluster, questions, Sizes(), costs, bool(prefixes))
    where = f"in S3, {prefixes} prefixes, {cluster.requests['reads']:,.0f} reads" if prefixes else "on a disk"
    print(f"  {questions:,} {where}: {cluster.now:,.0f} s, {cluster.worked / cluster.now / cores:.0%} busy")
    print(f"    {', '.join(phases)}", flush=True)


def compare_requests() -> None:
    """Print the simulated requests beside those of real runs.

    Everything is scaled down alike, so that a small job has rounds of merging, and no file fits one read.
    """
    sizes, samples = Sizes(2048, 2048, 10**9), {"search": [Sample((None,), pickle.dumps(None))]}
    free = Costs({"search": 0}, 0, samples, np.array([1e-9]), 0, 0, 0, 0, 1e-3)
    with (
        fake_s3() as bucket,
        mock.patch.object(context, "SIZES", sizes),
        mock.patch("discmax.pipeline.store.block_file._FIRST_READ", 256),
        mock.patch("discmax.pipeline.store.shuffle.FAN_IN", 4),
        mock.patch("discmax.pipeline.store.shuffle.MOST_FILES_IN_S3", 8),
        mock.patch("discmax.pipeline.compute.when_ray.SECONDS_BEFORE_RAY", 1e9),
        mock.patch("discmax.pipeline.job.publish.SECONDS_BETWEEN_TABLES", 1e9),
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
