"""Harm a job, resume it, and compare it with a clean run."""

import contextlib
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd
import psutil

from discmax.pipeline.tables.folder import BEING_REPLACED
from tests.support.local_cluster import busy_workers, command_of, kill
from tests.support.many_boards import game_boards
from tests.support.running import (
    ANSWER_COLUMNS,
    assert_lines_replay,
    assert_no_row_twice,
    cli_subprocess,
    table,
    wait_until,
)

STAGES = ("read", "lookup", "search", "compact", "write")
FAULTS = (
    "kill a task of each stage",
    "kill the driver and its own Ray",
    "kill the driver",
    "remove a node",
)
IN_S3 = ("throttle S3", "stall S3", "shift the clock of S3")
KILL_THE_SERVER = "kill the real S3 server"
_SECONDS_OF_TROUBLE = 12
JOB_N = "2,7,8"

# The command, but even a small job is cut up and read and written on Ray, and a dead run's lease is short.
_IN_PIECES = """
from discmax.pipeline.process import main
from discmax.pipeline.job import context
from discmax.pipeline.files import lease
context.SIZES, lease.LEASE_SECONDS = context.Sizes(chunk=60, bucket=50, small_job=0), 4
"""
IN_PIECES = [sys.executable, "-P", "-c", _IN_PIECES + "main()"]
_GATED = """
from tests.support.gates import put_gates_after_tasks
put_gates_after_tasks({gates!r})
"""


def write_job(folder):
    """Write cheap questions and some that outlast a slice, about 5 s of search. Return a clean run's rows."""
    found = game_boards(110, seed=3)
    (folder / "in").mkdir()
    for number in range(10):
        (folder / "in" / f"{number}.obf").write_bytes(
            b"".join(board + b" X\n" for board in found[number::10])
        )
    assert (
        cli_subprocess("run", folder / "in", "-n", JOB_N, "-o", folder / "clean", "--workers", 2).returncode
        == 0
    )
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


class GatedRun:
    """This run is cut in pieces, and its tasks end only once the gate of their stage has been opened."""

    def __init__(self, arguments, cluster, gates):
        self.cluster, self._gates = cluster, Path(gates)
        for stage in STAGES:
            (self._gates / stage).touch()
        code = _IN_PIECES + _GATED.format(gates=gates) + "main()"
        self.command = [sys.executable, "-P", "-c", code, *arguments]
        self.driver = subprocess.Popen(self.command, stderr=subprocess.PIPE, text=True)

    def open_gates(self, stages=STAGES):
        for stage in stages:
            (self._gates / stage).unlink(missing_ok=True)

    def go_as_far_as(self, stage):
        """Let the run reach this stage, and return the workers that are first seen in it."""
        self.open_gates(STAGES[: STAGES.index(stage)])
        return wait_until(lambda: self._workers_in(stage))

    def _workers_in(self, stage):
        assert self.driver.poll() is None, self.driver.stderr.read()
        workers = [*busy_workers(psutil.Process(self.driver.pid)), *self.cluster.busy_workers()]
        return [worker for worker in workers if f"work:{stage}" in "".join(command_of(worker))]


def trouble(fault, command, bucket):
    if "clock" not in fault:
        with bucket.behaving(fault=lambda _: "stall" if "stall" in fault else "slow down"):
            time.sleep(_SECONDS_OF_TROUBLE)
        return
    with bucket.behaving(clock_shift=-600):  # so a second run's clock is fast
        second = subprocess.run(command, capture_output=True, text=True)
    assert second.returncode == 0 or "in use" in second.stderr  # the first may have ended meanwhile


def in_stage(stage):
    """Return a function for `harmed_round` that waits until the run is in this stage."""
    return lambda run: run.go_as_far_as(stage)


def harm(fault, run, wait_for_the_moment, bucket):
    """Cause the fault, and return whether it hit a running job."""
    if fault == "kill a task of each stage":
        for stage in STAGES:
            run.go_as_far_as(stage)[0].kill()
        return True
    wait_for_the_moment(run)
    if run.driver.poll() is not None:
        return False
    if fault in IN_S3:
        trouble(fault, run.command, bucket)
    elif fault == KILL_THE_SERVER:
        bucket.server.kill_gateway()
        run.open_gates()
        time.sleep(_SECONDS_OF_TROUBLE)
        bucket.server.start_gateway()
    elif fault == "kill the driver and its own Ray":
        kill_with_its_ray(run.driver)
    elif fault == "kill the driver":
        run.driver.kill()
    else:
        run.cluster.remove_busiest_node()
        run.cluster.add_node()
    return True


def harmed_round(fault, wait_for_the_moment, cluster, job, bucket=None, is_increment=False):
    """Harm a run and check its rows. Return whether the fault hit. With a `bucket`, all files are in S3.

    An increment follows a finished run of some of the files.
    """
    folder, clean = job
    copy = Path(tempfile.mkdtemp(dir=folder))
    source, out = (
        (bucket.upload(folder / "in"), f"{bucket.address}/{copy.name}") if bucket else (folder / "in", copy)
    )
    where = ["--workers", "2"] if "own Ray" in fault else ["--address", cluster.address]
    if is_increment:
        earlier = [f"{source}/{number}.obf" for number in (1, 4, 8)]
        subprocess.run(
            [*IN_PIECES, "run", *earlier, "-n", JOB_N, "-o", out, *where], check=True, capture_output=True
        )
    with tempfile.TemporaryDirectory() as gates:  # not in `folder`, which the nodes cannot see
        run = GatedRun(["run", source, "-n", JOB_N, "-o", out, *where], cluster, gates)
        driver = run.driver
        try:
            hit = harm(fault, run, wait_for_the_moment, bucket)
            run.open_gates()
            said = driver.communicate(timeout=300)[1]
        finally:
            driver.kill()
    if "driver" in fault:
        if not bucket and not list(copy.glob(f"*/{BEING_REPLACED}")):
            assert_no_row_twice(copy)
        time.sleep(5 if bucket else 0)  # for the lease
        driver = subprocess.run(run.command, capture_output=True, text=True, timeout=300)
        said = driver.stderr
    assert driver.returncode == 0, said
    if bucket:
        bucket.download(out, copy)
    columns = ANSWER_COLUMNS[1:]  # but for `source`
    pd.testing.assert_frame_equal(table(copy)[columns], clean[columns])
    assert_lines_replay(table(copy))
    assert_no_row_twice(copy)
    return hit
