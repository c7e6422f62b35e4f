"""Measure whole runs at N=1 on the same boards, or the same games, in each format.

The figure for a format is its CPU time over that of the first format in its table.
"""

import argparse
import shutil
from collections.abc import Sequence
from itertools import cycle, islice
from pathlib import Path

import pandas as pd

from benchmarks.harness import DISCMAX, Cost, measure
from discmax.pipeline.inputs.document import MAX_FILE_BYTES
from tests.support import large_files
from tests.support.many_boards import game_boards
from tests.support.scratch import fresh_folder

OPTIONS = ("-n", 1, "--plies", 30, "--to-move", "white")
_MOST_RECORDS = 4_200_000


def run(path: Path, program: str = DISCMAX) -> tuple[Cost, list[str]]:
    """Return the cost of a run, and the boards in its table."""
    cost = measure(program, "run", path, *OPTIONS, "-o", out := fresh_folder())
    boards = pd.read_parquet(out / "positions", columns=["board"]).board.tolist()
    shutil.rmtree(out)
    return cost, boards


def print_table(names: Sequence[str], records: Sequence[object]) -> None:
    sizes, usual = (len(records) // 10, len(records)), {}
    print("| File |", " | ".join(f"{size:,}: CPU s | Ratio | MiB" for size in sizes), "|")
    for name in names:
        cells = []
        for size in sizes:
            cost, boards = run(path := large_files.write(fresh_folder(), name, records[:size]))
            path.unlink()
            usual_cost, usual_boards = usual.setdefault(size, (cost, boards))
            if boards != usual_boards:
                raise SystemExit(f"{name} gives other boards than {names[0]}")
            cells += [
                f"{cost.cpu_seconds:.1f}",
                f"{cost.cpu_seconds / usual_cost.cpu_seconds:.1f}",
                cost.mebibytes,
            ]
        print(f"| `{name}` |", " | ".join(map(str, cells)), "|", flush=True)


def print_memory_at_the_limit(names: Sequence[str], records: Sequence[object]) -> None:
    """A format that packs its records tightly stops at _MOST_RECORDS."""
    for name in names:
        sample = large_files.write(fresh_folder(), name, records[:1000])
        count = min(int(0.98 * MAX_FILE_BYTES * 1000 / sample.stat().st_size), _MOST_RECORDS)
        path = large_files.write(fresh_folder(), name, list(islice(cycle(records[:1000]), count)))
        cost = measure(DISCMAX, "run", path, *OPTIONS, "-o", out := fresh_folder())
        print(f"{name}, {count:,} records in {path.stat().st_size >> 20} MiB: {cost}", flush=True)
        path.unlink()
        shutil.rmtree(out)


def print_many_files(boards: Sequence[str], programs: Sequence[str]) -> None:
    folder = fresh_folder()
    for number, board in enumerate(boards):
        large_files.BOARD_FORMATS["boards.obf"](folder / f"{number}.obf", [board])
    for program in programs:
        print(f"{len(boards):,} files of one board, with {program}: {run(folder, program)[0]}", flush=True)


def print_solve(boards: Sequence[str]) -> None:
    path = large_files.write(fresh_folder(), "boards.obf", boards)
    print(f"{len(boards):,} boards with `solve`: {measure(DISCMAX, 'solve', path, *OPTIONS)}")
    print(f"  with `run`: {run(path)[0]}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--boards", type=int, default=200_000)
    parser.add_argument("--games", type=int, default=50_000)
    parser.add_argument("--beside", help="the command of another discmax, to compare with on many files")
    parser.add_argument(
        "--at-the-limit", nargs="*", metavar="FILE", help="only measure these, or all, at their largest"
    )
    options = parser.parse_args()
    boards = [board.decode() for board in game_boards(options.boards)]
    if options.at_the_limit is not None:
        for formats, records in (
            (large_files.BOARD_FORMATS, boards),
            (large_files.GAME_FORMATS, large_files.many_games(1000)),
        ):
            print_memory_at_the_limit(
                [name for name in formats if name in (options.at_the_limit or formats)], records
            )
        return
    run(large_files.write(fresh_folder(), "games.wtb", large_files.many_games(1000)))  # This compiles.
    print_table(list(large_files.BOARD_FORMATS), boards)
    print_table(list(large_files.GAME_FORMATS), large_files.many_games(options.games))
    print_many_files(boards[: len(boards) // 4], [DISCMAX, *filter(None, [options.beside])])
    print_solve(boards[: len(boards) // 2])


if __name__ == "__main__":
    main()
