"""Time perfect play through the command, on one core: single positions, whole games, and outcomes.

The figure is the sum of the column `seconds`. `--beside` takes the command of another discmax.
"""

import argparse
import io
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd

from benchmarks.harness import DISCMAX
from benchmarks.perfect import SETS
from benchmarks.positions import game_positions
from tests.support.scratch import fresh_folder

_WTHOR_HEADER, _WTHOR_GAME = 16, 68


def solve(program: str, *arguments: object) -> pd.DataFrame:
    command = [program, "solve", *map(str, arguments), "--perfect", "--format", "csv"]
    return pd.read_csv(io.BytesIO(subprocess.run(command, check=True, capture_output=True).stdout))


def run(program: str, *arguments: object) -> pd.DataFrame:
    command = [
        program,
        "run",
        *map(str, arguments),
        "--perfect",
        "--workers",
        "1",
        "-o",
        out := fresh_folder(),
    ]
    subprocess.run(command, check=True, capture_output=True)
    return pd.read_parquet(out / "positions")


def compare(title: str, programs: list[str], command, *arguments: object) -> pd.DataFrame:
    """Each program has a core of its own, at the same time, so that both meet the same noise."""
    with ThreadPoolExecutor() as threads:
        ours, *others = threads.map(lambda program: command(program, *arguments), programs)
    text = f"{title}: {ours.seconds.sum():.2f} s for {len(ours):,} positions"
    for theirs in others:
        if not ours.margin.equals(theirs.margin):
            raise SystemExit(f"{title}: the scores differ")
        text += f"; the other takes {theirs.seconds.sum() / ours.seconds.sum():.2f} times as long"
    print(text, flush=True)
    return ours


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", type=Path, nargs="+", help="WTHOR files")
    parser.add_argument("--problems", type=Path, help="an OBF file, of which the first ten lines are solved")
    parser.add_argument("--sets", default=SETS, help="empty squares:positions")
    parser.add_argument("--beside")
    options, file = parser.parse_args(), fresh_folder() / "positions.csv"
    programs = [DISCMAX, *filter(None, [options.beside])]
    positions = pd.concat(map(game_positions, options.games))
    for empties, count in (map(int, each.split(":")) for each in options.sets.split(",")):
        positions[positions.empties == empties].sample(count, random_state=1).to_csv(file, index=False)
        exact = compare(f"{empties} empty squares", programs, solve, file)
        outcomes = solve(DISCMAX, file, "--outcome")
        if not outcomes.outcome.equals(exact.outcome):
            raise SystemExit("the outcomes differ")
        print(f"  --outcome is {exact.seconds.sum() / outcomes.seconds.sum():.1f} times as fast", flush=True)
    if options.problems:
        (file := file.with_suffix(".obf")).write_text(
            "".join(options.problems.read_text().splitlines(True)[:10])
        )
        compare(options.problems.name, programs, solve, file)
    data = bytearray(options.games[-1].read_bytes()[: _WTHOR_HEADER + 150 * _WTHOR_GAME])
    data[4:8] = (150).to_bytes(4, "little")
    (file := file.with_suffix(".wtb")).write_bytes(data)
    for command in (run, solve):
        compare(
            f"150 games from 18 empty squares, with {command.__name__}",
            programs,
            command,
            file,
            "--plies",
            "42-60",
        )


if __name__ == "__main__":
    main()
