"""Measure what the stages of a job, and Ray's calls, cost."""

import pickle
import time
import timeit
from collections import Counter, defaultdict
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import botocore.parsers
import botocore.session
import numpy as np
import pandas as pd

import discmax
from discmax.pipeline.compute.executor import InProcess, Task
from discmax.pipeline.compute.pool import WorkerPool
from discmax.pipeline.files import StoragePath
from discmax.pipeline.job import context
from discmax.pipeline.job.context import Sizes
from discmax.pipeline.store.block_file import EVERYTHING
from discmax.pipeline.store.segments import read_segments, segments_in
from discmax.pipeline.store.shuffle import FAN_IN, ScratchFiles
from discmax.pipeline.support.interrupts import Interrupts
from discmax.pipeline.tables.folder import Folder
from tests.support.many_boards import game_boards
from tests.support.scratch import fresh_folder, write_obf

FILES_IN_A_PAGE = 1000


class Sample(NamedTuple):
    """The arguments and the pickled result of a real call."""

    arguments: tuple
    result: bytes


class Costs(NamedTuple):
    """The measured costs of a job's parts, in seconds."""

    per_row: dict[str, float]  # by stage; for the search, all but the search itself
    per_range: float  # to read one bucket's share of one chunk
    samples: dict[str, list[Sample]]  # by stage; the driver pickles and opens them, which takes real time
    per_question: np.ndarray  # the search times of a sample of questions
    per_page: float  # the driver's, to list or delete a page of files
    submit: float  # the driver's time to send one task
    collect: float
    look: float  # the driver's, for each look at the tasks, and each task that is out
    delay: float  # between a task's submission and its start


def stage_seconds(positions: Path, n: int, sizes: Sizes) -> tuple[Counter, np.ndarray, dict]:
    seconds, submit, out = Counter(), InProcess.submit, fresh_folder()
    samples = defaultdict(list)

    def timed_submit(executor, stage, task):
        def timed():
            started, result = time.monotonic(), task.function(*task.arguments)
            seconds[stage] += time.monotonic() - started
            arguments = task.arguments if stage == "search" else task.arguments[1][0]
            samples[stage].append(Sample(arguments, pickle.dumps(result)))
            return result

        submit(executor, stage, Task(task.tag, timed, ()))

    with (
        mock.patch.object(InProcess, "submit", timed_submit),
        mock.patch.object(context, "SIZES", sizes),
        mock.patch("discmax.pipeline.compute.when_ray.SECONDS_BEFORE_RAY", 1e9),
        mock.patch("discmax.pipeline.job.publish.SECONDS_BETWEEN_TABLES", 1e9),
    ):
        discmax.run(positions, out, n, quiet=True)
    return seconds, pd.read_parquet(out / "positions", columns=["seconds"]).seconds.to_numpy(), samples


def ray_costs() -> tuple[float, float, float, float]:
    pool, tasks = WorkerPool(2, None, [], Interrupts()), 1000
    pool.executor_for(is_search=True)
    try:
        executor, submitting = pool.executor, 0.0
        for _ in range(2):  # The first round starts the workers.
            submitting, started, wall = 0.0, time.process_time(), time.monotonic()
            for _ in range(tasks):
                before = time.thread_time()
                executor.submit("test", Task(None, len, (bytes(2000),)))
                submitting += time.thread_time() - before
                while not executor.collect():
                    pass
            whole, wall = time.process_time() - started, time.monotonic() - wall
        for _ in range(tasks):
            executor.submit("test", Task(None, time.sleep, (5,)))
        started = time.thread_time()
        for _ in range(100):
            executor.collect(wait=False)
        look = 2 * (time.thread_time() - started) / 100 / tasks  # It looks twice if a task has ended.
    finally:
        pool.stop_workers()
    return submitting / tasks, (whole - submitting) / tasks, look, wall / tasks


def measure(n: int, count: int) -> Costs:
    boards, in_process = game_boards(250_000), 10**9
    positions = write_obf(boards)
    seconds, searched, _ = stage_seconds(positions, 3, Sizes(small_job=in_process))
    seconds["search"] -= searched.sum()
    sample = searched if n == 3 else stage_seconds(write_obf(boards[:count]), n, Sizes())[1]
    seconds["merge"] = seconds_per_merged_row(boards) * len(boards)
    return Costs(
        {stage: each / len(boards) for stage, each in seconds.items()},
        *seconds_per_range_and_samples(boards),
        sample,
        seconds_per_page(),
        *ray_costs(),
    )


def seconds_per_merged_row(boards: list[bytes]) -> float:
    """Return the seconds to merge one row of answers, which are larger than keys."""
    out = fresh_folder()
    discmax.run(write_obf(boards), out, 1, quiet=True)
    rows = read_segments(segments_in(Folder.with_results(out).answers), EVERYTHING)[0]
    files, scratch = ScratchFiles("merged", rows.schema, "hash"), StoragePath.of(fresh_folder())
    for number in range(FAN_IN):
        files.write(scratch, number, rows.take(np.arange(number, len(rows), FAN_IN)))
    started = time.monotonic()
    files._merge(scratch, range(FAN_IN), EVERYTHING, "all")
    return (time.monotonic() - started) / len(rows)


def seconds_per_range_and_samples(boards: list[bytes]) -> tuple[float, dict[str, list[Sample]]]:
    """Return the seconds to read one range, and samples of each stage's calls.

    They come from a job of 64 chunks and 64 buckets so small that reading ranges is most of the work.
    """
    folder = fresh_folder()
    for number in range(64):
        (folder / f"{number}.obf").write_bytes(b"".join(each + b" X\n" for each in boards[number:131_072:64]))
    seconds, _, samples = stage_seconds(folder, 1, Sizes(2048, 2048, 10**9))
    return (seconds["lookup"] + seconds["write"]) / (2 * 64 * 64), samples


def seconds_per_page() -> float:
    """Return the seconds to parse one page of a listing, as our client does."""
    fields = {"Key": "k" * 80, "LastModified": "2026-01-01T00:00:00Z", "ETag": "e" * 32, "Size": 10**6}
    entry = "".join(f"<{name}>{value}</{name}>" for name, value in fields.items())
    body = f"<ListBucketResult>{f'<Contents>{entry}</Contents>' * FILES_IN_A_PAGE}</ListBucketResult>"
    answer = {"status_code": 200, "headers": {}, "body": body.encode()}
    shape = botocore.session.Session().get_service_model("s3").operation_model("ListObjectsV2").output_shape
    parser = botocore.parsers.RestXMLParser(timestamp_parser=str)
    return timeit.timeit(lambda: parser.parse(answer, shape), number=10) / 10
