"""Measure how much faster a job runs on 2 workers than on 1, start-up aside."""

import argparse
from pathlib import Path

from benchmarks.harness import discmax_run
from tests.support.many_boards import game_boards
from tests.support.scratch import write_obf


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("positions", type=Path, nargs="?", help="an OBF file; by default, random games")
    parser.add_argument("--record", type=int, help="use only this line of the file")
    parser.add_argument("--count", type=int, default=3000, help="positions from random games")
    parser.add_argument("-n", default="5")
    parser.add_argument("--perfect", action="store_true")
    arguments = parser.parse_args()
    positions = arguments.positions or write_obf(game_boards(arguments.count))
    if arguments.record:
        line = positions.read_text().splitlines()[arguments.record - 1]
        (positions := write_obf([])).write_text(line)
    trivial, seconds = write_obf(game_boards(600, discs=range(60, 63))), {}
    question = ["--perfect"] if arguments.perfect else ["-n", arguments.n]
    for workers in (1, 2):
        start_up = min(discmax_run(trivial, *question, "--workers", workers)[1] for _ in range(2))
        rows, wall = discmax_run(positions, *question, "--workers", workers)
        seconds[workers] = wall - start_up
        print(
            f"{workers}: {wall:.1f} s less {start_up:.1f} s to start; search {rows.seconds.sum():.1f} CPU s"
        )
    print(f"speed-up: {seconds[1] / seconds[2]:.2f}")


if __name__ == "__main__":
    main()
