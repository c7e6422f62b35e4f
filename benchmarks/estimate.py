"""Compare the range that `run --estimate` gives with the CPU time that the search then takes."""

import argparse
from pathlib import Path

import discmax
from benchmarks.harness import discmax_run
from tests.support.scratch import fresh_folder


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", type=Path)
    games = parser.parse_args().games
    print("| N | Plies | Questions | Estimate, s | High / low | True, s |\n|---|---|---|---|---|---|")
    for n, plies in ((4, "all"), (5, "10,20,30,40,50"), (6, "20,40")):
        found = discmax.estimate(games, fresh_folder(), n, plies=plies, quiet=True)
        rows, _ = discmax_run(games, "-n", n, "--plies", plies, "--workers", 2)
        print(
            f"| {n} | {plies} | {found.new_questions:,} | {found.low:.3g} to {found.high:.3g} | "
            f"{found.high / found.low:.1f} | {rows.seconds.sum():.3g} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
