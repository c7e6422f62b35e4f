"""What the benchmarks share: the C baselines, the command, and made-up positions."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from discmax.solver.cooperative.searcher import own_searcher
from discmax.solver.rules.notation import format_boards
from discmax.solver.rules.random_boards import random_boards

DISCMAX = str(Path(sys.executable).with_name("discmax"))
_scratch = tempfile.TemporaryDirectory()
SCRATCH = Path(_scratch.name)


def baseline(program: str, positions: Path, *arguments: object) -> list[list[str]]:
    """The words that `pruned` or `exhaustive` prints for each position. The last is its CPU seconds."""
    binary = SCRATCH / program
    if not binary.exists():
        source = Path(__file__).with_name("baseline") / f"{program}.c"
        subprocess.run(["cc", "-O3", "-march=native", source, "-o", binary], check=True)
    lines = [line for line in positions.read_text().splitlines() if line.strip() and line[0] != "%"]
    done = subprocess.run(
        [binary, *map(str, arguments)],
        input="\n".join(lines) + "\n",
        capture_output=True,
        text=True,
        check=True,
    )
    return [line.split() for line in done.stdout.splitlines()]


def cpu_seconds(baseline_rows: list[list[str]]) -> float:
    return sum(float(row[-1]) for row in baseline_rows)


def fresh_folder() -> Path:
    return Path(tempfile.mkdtemp(dir=SCRATCH))


def discmax_run(positions: Path, *options: object) -> tuple[pd.DataFrame, float]:
    """The `positions` table, and the wall seconds of the whole command with the search already compiled."""
    own_searcher().load_kernel()
    out, started = fresh_folder(), time.monotonic()
    subprocess.run(
        [DISCMAX, "run", positions, "-o", out, *map(str, options)], check=True, stderr=subprocess.DEVNULL
    )
    seconds = time.monotonic() - started
    return pd.read_parquet(out / "positions"), seconds


def write_obf(boards: list[bytes]) -> Path:
    path = fresh_folder() / "positions.obf"
    path.write_bytes(b"".join(board + b" X;\n" for board in boards))
    return path


def game_boards(count: int, seed: int = 1, discs: range = range(8, 64)) -> list[bytes]:
    """Distinct boards from all stages of random games, with Black to move."""
    boards = format_boards(*random_boards(seed, np.resize(discs, 2 * count))).tolist()
    return list(dict.fromkeys(boards))[:count]
