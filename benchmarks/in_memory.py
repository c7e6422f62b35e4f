"""Measure what the calls on boards in memory take beyond their search."""

import argparse
import resource
import time
import timeit
from pathlib import Path

import numpy as np

import discmax
from benchmarks.harness import discmax_run
from benchmarks.positions import game_positions
from discmax.solver.rules.notation import START
from tests.support.many_boards import game_boards
from tests.support.scratch import fresh_folder, write_obf


def digits_of(boards: list[bytes]) -> np.ndarray:
    cells = np.frombuffer(b"".join(boards), np.uint8).reshape(-1, 8, 8)
    return (cells == ord("X")).view(np.int8) + 2 * (cells == ord("O")).view(np.int8)


def one_board() -> None:
    array = digits_of([START.encode()])[0]
    calls = {
        "solve, of a string": lambda: discmax.solve(START, "black", 1),
        "solve, of an array": lambda: discmax.solve(array, "black", 1),
        "solve_many, of one board": lambda: discmax.solve_many([START], "black", 1),
    }
    for name, call in calls.items():
        call()
        print(f"{name}: {10 * np.median(timeit.repeat(call, timer=time.process_time, number=100)):.3f} ms")


def a_million_boards() -> None:
    boards = digits_of(texts := game_boards(1_000_000))
    started = time.process_time()
    discmax.move_values(boards, "black", 2, quiet=True)
    seconds, peak = time.process_time() - started, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    search = discmax_run(write_obf(texts), "-n", 2, "--each-move")[0].seconds.sum()
    print(f"move_values of a million at N=2: {seconds:.1f} CPU s, {search:.1f} of search; {peak // 1024} MiB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", type=Path)
    parser.add_argument("--count", type=int, default=20_000)
    options = parser.parse_args()
    one_board()
    boards = game_positions(options.games).sample(options.count, random_state=1)
    started = time.monotonic()
    answers = discmax.solve_many(boards, n=3)
    print(f"solve_many: {time.monotonic() - started:.2f} s, with {answers.seconds.sum():.2f} s of search")
    boards.to_parquet(path := fresh_folder() / "boards.parquet")
    if discmax_run(path, "-n", 3)[0].max_discs.fillna(-1).tolist() != answers.max_discs.fillna(-1).tolist():
        raise SystemExit("the answers differ from those of run")
    a_million_boards()


if __name__ == "__main__":
    main()
