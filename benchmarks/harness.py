"""Time the command, and sum the times of the C baselines."""

import subprocess
import sys
import time
from pathlib import Path

import pandas as pd

from discmax.solver.cooperative.searcher import own_searcher
from tests.support.scratch import fresh_folder

DISCMAX = str(Path(sys.executable).with_name("discmax"))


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
