"""Harm a job at random moments, resume it, and compare it with a clean run."""

import random
import re
import shutil
import signal
import subprocess
import time

import pandas as pd
import psutil

from benchmarks.harness import game_boards
from tests.local_cluster import busy_workers, kill
from tests.support import ANSWER_COLUMNS, DISCMAX, assert_lines_replay, assert_no_row_twice, discmax, table

FAULTS = ("kill the driver", "kill a worker", "remove a node", "kill the driver and its own Ray")


def write_job(folder):
    """Cheap questions and some that outlast a slice: about 6 s of search. Returns the clean run's rows."""
    (folder / "in.obf").write_bytes(b"".join(board + b" X\n" for board in game_boards(110, seed=3)))
    assert (
        discmax("run", folder / "in.obf", "-n", "2,4,6", "-o", folder / "clean", "--workers", 2).returncode
        == 0
    )
    return table(folder / "clean")


def kill_with_its_ray(driver):
    """After kill -9, some of an embedded Ray would linger for a minute and its folder for ever."""
    ours = psutil.Process(driver.pid).children(recursive=True)
    commands = " ".join(
        " ".join(process.as_dict(["cmdline"])["cmdline"] or []) for process in ours if process.is_running()
    )
    driver.send_signal(signal.SIGKILL)
    driver.wait()
    kill(ours)
    for folder in set(re.findall(r"/tmp/dm\w+", commands)):
        shutil.rmtree(folder, ignore_errors=True)


def harmed_round(seed, cluster, folder, clean):
    """Returns what was done, and whether it hit the job before the job had finished."""
    rng, fault, out = random.Random(seed), FAULTS[seed % len(FAULTS)], folder / f"round{seed}"
    where = ["--workers", "2"] if "own Ray" in fault else ["--address", cluster.address]
    command = ["run", str(folder / "in.obf"), "-n", "2,4,6", "-o", str(out), *where]
    driver = subprocess.Popen([DISCMAX, *command], stderr=subprocess.PIPE, text=True)
    try:
        if "driver" in fault and rng.random() < 0.25:  # while it starts, reads or connects
            time.sleep(rng.uniform(0.3, 2))
        else:
            while driver.poll() is None and not (
                busy_workers(psutil.Process(driver.pid)) or cluster.busy_workers()
            ):
                time.sleep(0.05)
            time.sleep(rng.uniform(0, 3))
        hit = driver.poll() is None
        if hit and "own Ray" in fault:
            kill_with_its_ray(driver)
        elif fault == "kill the driver":
            driver.kill()
        elif fault == "kill a worker":
            workers = cluster.busy_workers()
            hit = bool(workers)
            kill(rng.sample(workers, min(len(workers), 1)))
        elif fault == "remove a node":
            cluster.remove_node(rng.randrange(2))
            cluster.add_node()
        said = driver.communicate(timeout=300)[1]
    finally:
        driver.kill()
    assert "driver" in fault or driver.returncode == 0, said
    assert_no_row_twice(out)
    resumed = discmax(*command)
    assert resumed.returncode == 0, resumed.stderr
    pd.testing.assert_frame_equal(table(out)[ANSWER_COLUMNS], clean[ANSWER_COLUMNS])
    assert_lines_replay(table(out))
    assert_no_row_twice(out)
    return fault, hit
