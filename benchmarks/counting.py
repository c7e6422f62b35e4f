"""Time the counting of best lines by discmax on one worker, and by the C baseline `exhaustive`."""

import argparse
from pathlib import Path

from benchmarks.harness import cpu_seconds, discmax_run
from tests.support.baselines import baseline


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("positions", type=Path)
    parser.add_argument("-n", type=int, default=4)
    arguments = parser.parse_args()
    theirs = baseline("exhaustive", arguments.positions, arguments.n)
    ours, _ = discmax_run(arguments.positions, "-n", arguments.n, "--count-lines", "--workers", 1)
    if [int(row[1]) for row in theirs] != list(ours.best_lines):
        raise SystemExit("the counts differ")
    seconds = cpu_seconds(theirs), ours.seconds.sum()
    print(f"exhaustive {seconds[0]:.3g} s, discmax {seconds[1]:.3g} s: ratio {seconds[0] / seconds[1]:.0f}")


if __name__ == "__main__":
    main()
