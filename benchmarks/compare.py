"""Compare the summed CPU seconds of discmax on one worker and of the C baseline, for any OBF file."""

import argparse
from pathlib import Path

from benchmarks.harness import cpu_seconds, discmax_run
from discmax.pipeline.options.parsers import parse_n
from tests.support.baselines import baseline


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("positions", type=Path)
    parser.add_argument("-n", default="4-6")
    arguments = parser.parse_args()
    print("| N | pruned, s | discmax, s | pruned / discmax |\n|---|---|---|---|")
    for n in parse_n(arguments.n):
        theirs = baseline("pruned", arguments.positions, n)
        ours, _ = discmax_run(arguments.positions, "-n", n, "--workers", 1)
        if [row[0] for row in theirs] != ours.max_discs.astype("string").fillna("-").tolist():
            raise SystemExit(f"the answers differ at N={n}")
        seconds = cpu_seconds(theirs), ours.seconds.sum()
        print(f"| {n} | {seconds[0]:.3g} | {seconds[1]:.3g} | {seconds[0] / seconds[1]:.2f} |", flush=True)


if __name__ == "__main__":
    main()
