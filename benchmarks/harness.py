"""Measure the command, and sum the times of the C baselines."""

import contextlib
import re
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

import pandas as pd
import psutil

from discmax.solver.cooperative.searcher import own_searcher
from tests.support.scratch import fresh_folder

DISCMAX = str(Path(sys.executable).with_name("discmax"))


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float  # of the driver and every process below it
    driver_seconds: float
    mebibytes: int

    def __str__(self) -> str:
        return "{:.2f} s, {:.1f} CPU s, of which the driver {:.1f}, largest process {} MiB".format(*self)


def measure(*command: object, expected_status: int | None = 0) -> Cost:
    """The processes are looked at ten times a second, so the last moments of each are missed."""
    started, peak, cpu = time.monotonic(), 0, {}
    driver = psutil.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while True:
        with contextlib.suppress(psutil.NoSuchProcess, OSError):
            for process in [driver, *driver.children(recursive=True)]:
                cpu[process.pid] = sum(process.cpu_times()[:2])
                found = re.search(r"VmHWM:\s*([0-9]+)", Path(f"/proc/{process.pid}/status").read_text())
                peak = max(peak, int(found[1]) >> 10 if found else 0)
        with contextlib.suppress(psutil.TimeoutExpired):
            if expected_status not in (None, status := driver.wait(0.1)):
                raise SystemExit(f"{command}: exit status {status}")
            return Cost(time.monotonic() - started, sum(cpu.values()), cpu[driver.pid], peak)


def cpu_seconds(baseline_rows: list[list[str]]) -> float:
    return sum(float(row[-1]) for row in baseline_rows)


def discmax_run(positions: Path, *options: object) -> tuple[pd.DataFrame, float]:
    """The `positions` table, and the wall seconds of the whole command with the search already compiled."""
    own_searcher().load_kernel()
    out, started = fresh_folder(), time.monotonic()
    subprocess.run(
        [DISCMAX, "run", positions, "-o", out, *map(str, options)], check=True, stderr=subprocess.DEVNULL
    )
    seconds = time.monotonic() - started
    return pd.read_parquet(out / "positions"), seconds
