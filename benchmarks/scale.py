"""Large jobs: time, the largest process, a rerun, and the driver's share of the work."""

import contextlib
import subprocess
import time
from pathlib import Path

import pandas as pd
import psutil

from benchmarks.harness import DISCMAX, fresh_folder, game_boards, write_obf
from solver.search import own_searcher


def measure(title: str, positions: Path, n: int, out: Path | None = None) -> Path:
    out, started, largest = out or fresh_folder(), time.monotonic(), 0
    command = [DISCMAX, "run", positions, "-n", str(n), "-o", out, "--workers", "2"]
    driver = psutil.Popen(command, stderr=subprocess.DEVNULL)
    while driver.poll() is None:
        with contextlib.suppress(psutil.NoSuchProcess):
            largest = max(
                largest, *(each.memory_info().rss for each in [driver, *driver.children(recursive=True)])
            )
        time.sleep(0.05)
    seconds, run = time.monotonic() - started, pd.read_parquet(out / "runs").iloc[-1]
    if driver.returncode:
        raise SystemExit(f"{title}: exit status {driver.returncode}")
    print(f"{title}, N={n}: {seconds:.1f} s, largest process {largest >> 20} MiB, {run.searched:,} searched")
    if run.workers:
        search = pd.read_parquet(out / "positions", columns=["seconds"]).seconds.sum()
        print(
            f"  {run.tasks} tasks; the driver spent {1000 * run.driver_seconds / run.tasks:.1f} ms on each, "
            f"a worker {1000 * search / run.tasks:.0f} ms: fit for {search / run.driver_seconds:.0f} cores"
        )
    return out


def main() -> None:
    own_searcher()
    boards = game_boards(1_000_000)
    tenth = write_obf(boards[:100_000])
    out = measure("100,000 positions", tenth, 2)
    measure("the same again", tenth, 2, out)
    measure("1,000,000 positions", write_obf(boards), 2)
    files = fresh_folder()
    for number, board in enumerate(boards[:50_000]):
        (files / f"{number}.obf").write_bytes(board + b" X;\n")
    measure("50,000 files", files, 2)
    measure("100,000 positions", tenth, 3)
    measure("300 positions", write_obf(boards[:300]), 6)


if __name__ == "__main__":
    main()
