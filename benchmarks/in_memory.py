"""What `solve_many` takes beyond its search, on its first call in a process and on its second."""

import argparse
import time
from pathlib import Path

import discmax
from benchmarks.harness import discmax_run, fresh_folder
from benchmarks.positions import game_positions


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", type=Path)
    parser.add_argument("--count", type=int, default=20_000)
    options = parser.parse_args()
    boards = game_positions(options.games).sample(options.count, random_state=1)
    for call in ("first", "second"):
        started = time.monotonic()
        answers = discmax.solve_many(boards, n=3)
        print(
            f"{call} call: {time.monotonic() - started:.2f} s, with {answers.seconds.sum():.2f} s of search"
        )
    boards.to_parquet(path := fresh_folder() / "boards.parquet")
    if discmax_run(path, "-n", 3)[0].max_discs.fillna(-1).tolist() != answers.max_discs.fillna(-1).tolist():
        raise SystemExit("the answers differ from those of run")


if __name__ == "__main__":
    main()
