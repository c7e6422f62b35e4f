"""Time the whole command on many cheap positions, against the C baseline's search alone."""

import argparse

from benchmarks.harness import cpu_seconds, discmax_run
from tests.support.baselines import baseline
from tests.support.many_boards import game_boards
from tests.support.scratch import write_obf


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=100_000)
    parser.add_argument("-n", type=int, default=3)
    arguments = parser.parse_args()
    positions = write_obf(game_boards(arguments.count))
    theirs = baseline("pruned", positions, arguments.n)
    ours, wall = discmax_run(positions, "-n", arguments.n, "--workers", 2)
    if [row[0] for row in theirs] != ours.max_discs.astype("string").fillna("-").tolist():
        raise SystemExit("the answers differ")
    print(f"{len(ours):,} positions at N={arguments.n}")
    print(f"pruned, one core: {cpu_seconds(theirs):.1f} s")
    print(f"discmax, 2 workers: {wall:.1f} s for the command, with {ours.seconds.sum():.1f} CPU s of search")


if __name__ == "__main__":
    main()
