"""Harm a job, resume it, and compare it with a clean run."""

import contextlib
import os
import random
import re
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd
import psutil

from benchmarks.harness import game_boards
from pipeline.output.folder import BEING_REPLACED
from tests.local_cluster import busy_workers, command_of, kill
from tests.support import (
    ANSWER_COLUMNS,
    assert_lines_replay,
    assert_no_row_twice,
    cli,
    table,
    wait_until,
)

STAGES = ("read", "lookup", "search", "compact", "write")
FAULTS = (
    "kill the driver",
    "remove a node",
    "kill the driver and its own Ray",
    "kill a task of each stage",
)
IN_S3 = ("throttle S3", "stall S3", "shift the clock of S3")
_SECONDS_OF_TROUBLE = 12
JOB_N = "2,7,8"

# The command, but even a small job is cut up and read and written on Ray, and a dead run's lease is short.
_IN_PIECES = """
from pipeline.__main__ import main
from pipeline.job import context
from pipeline.storage import lease
context.SIZES, lease.LEASE_SECONDS = context.Sizes(chunk=60, bucket=50, small_job=0), 4
"""
IN_PIECES = [sys.executable, "-P", "-c", _IN_PIECES + "main()"]
# The same, and the stages go out in crews, as if there were 16 workers.
_IN_CREWS = """
from pipeline.compute import task_map
crews, task_map._MOST_TASKS_SENT_SINGLY = task_map.TaskMap._crews, 3
task_map.TaskMap._crews = lambda tasks, workers, idle: crews(tasks, 16, 16 - workers + idle)
"""
IN_CREWS = [sys.executable, "-P", "-c", _IN_PIECES + _IN_CREWS + "main()"]


def write_job(folder):
    """Cheap questions and some that outlast a slice: about 5 s of search. Returns the clean run's rows."""
    found = game_boards(110, seed=3)
    (folder / "in").mkdir()
    for number in range(10):
        (folder / "in" / f"{number}.obf").write_bytes(
            b"".join(board + b" X\n" for board in found[number::10])
        )
    assert cli("run", folder / "in", "-n", JOB_N, "-o", folder / "clean", "--workers", 2).returncode == 0
    return table(folder / "clean")


def kill_with_its_ray(driver):
    """After kill -9 of the driver alone, its Ray must go, and Ray's folder too."""
    ours = psutil.Process(driver.pid).children(recursive=True)
    commands = " ".join(" ".join(command_of(process)) for process in ours)
    groups = set()
    for process in ours:
        with contextlib.suppress(ProcessLookupError):
            groups.add(os.getpgid(process.pid))
    driver.send_signal(signal.SIGKILL)
    driver.wait()
    try:
        assert len(groups) <= 1, "a worker that is still starting would outlive the reaper"
        wait_until(lambda: not any(map(command_of, ours)), 40)
        wait_until(lambda: not any(map(os.path.exists, re.findall(r"/tmp/dm\w+", commands))), 20)
    finally:
        kill(ours)


def kill_a_task(driver, cluster, stage):
    """Returns whether one was killed while it ran. It is frozen first, so that it cannot end meanwhile."""
    title, workers, next_listing = f"ray::work:{stage}", [], 0
    while driver.poll() is None:
        if time.monotonic() > next_listing:
            workers, next_listing = cluster.processes(), time.monotonic() + 0.2
        for worker in workers:
            if "".join(command_of(worker)).startswith(title):
                worker.suspend()
                if "".join(command_of(worker)).startswith(title):
                    worker.kill()
                    return True
                worker.resume()
        time.sleep(0.001)
    return False


def trouble(fault, command, bucket):
    if "clock" not in fault:
        with bucket.behaving(fault=lambda _: "stall" if "stall" in fault else "slow down"):
            time.sleep(_SECONDS_OF_TROUBLE)
        return
    with bucket.behaving(clock_shift=-600):  # so a second run's clock is fast
        second = subprocess.run(command, capture_output=True, text=True)
    assert second.returncode == 0 or "in use" in second.stderr  # the first may have ended meanwhile


def is_searching(driver, cluster):
    workers = [*busy_workers(psutil.Process(driver.pid)), *cluster.busy_workers()]
    return any("work:search" in "".join(command_of(worker)) for worker in workers)


def harm(fault, driver, cluster, rng, bucket):
    """Returns whether the fault hit a running job. Without `rng`, it comes as soon as the search is seen."""
    if "stage" in fault:
        return all(kill_a_task(driver, cluster, stage) for stage in STAGES)
    if rng and "driver" in fault and rng.random() < 0.25:  # while it starts, connects, reads or looks up
        time.sleep(rng.uniform(0.3, 4))
    else:
        wait_until(lambda: driver.poll() is not None or is_searching(driver, cluster))
        time.sleep(rng.uniform(0, 3) if rng else 0)
    if driver.poll() is not None:
        return False
    if fault in IN_S3:
        trouble(fault, driver.args, bucket)
    elif "own Ray" in fault:
        kill_with_its_ray(driver)
    elif fault == "kill the driver":
        driver.kill()
    else:
        cluster.remove_node(rng.randrange(2) if rng else 0)
        cluster.add_node()
    return True


def harmed_round(seed, cluster, folder, clean, bucket=None, at_random=False):
    """Returns what was done, and whether it hit. With a `bucket` of tests/fake_s3.py, all files are in S3."""
    faults = FAULTS + IN_S3 * bool(bucket)
    fault, copy = faults[seed % len(faults)], Path(tempfile.mkdtemp(dir=folder))
    source, out = (
        (bucket.upload(folder / "in"), f"{bucket.address}/{copy.name}") if bucket else (folder / "in", copy)
    )
    where = ["--workers", "2"] if "own Ray" in fault else ["--address", cluster.address]
    has_crews = (seed // len(faults)) % 2 == 0  # in every other round of each fault
    command = [*(IN_CREWS if has_crews else IN_PIECES), "run", source, "-n", JOB_N, "-o", out, *where]
    driver = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
    try:
        hit = harm(fault, driver, cluster, random.Random(seed) if at_random else None, bucket)
        said = driver.communicate(timeout=300)[1]
    finally:
        driver.kill()
    if "driver" in fault:
        if not bucket and not list(copy.glob(f"*/{BEING_REPLACED}")):
            assert_no_row_twice(copy)
        time.sleep(5 if bucket else 0)  # for the lease
        driver = subprocess.run(command, capture_output=True, text=True, timeout=300)
        said = driver.stderr
    assert driver.returncode == 0, said
    if bucket:
        bucket.download(out, copy)
    columns = ANSWER_COLUMNS[1:]  # but for `source`
    pd.testing.assert_frame_equal(table(copy)[columns], clean[columns])
    assert_lines_replay(table(copy))
    assert_no_row_twice(copy)
    return fault, hit
