"""Time deep questions under a time limit, with discmax on one worker and with the C baseline."""

import argparse
from pathlib import Path

from benchmarks.harness import cpu_seconds, discmax_run
from discmax.pipeline.options.parsers import parse_n
from tests.support.baselines import baseline
from tests.support.running import assert_lines_replay


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("positions", type=Path)
    parser.add_argument("-n", default="6-12")
    parser.add_argument("--time-limit", type=float, default=10)
    arguments = parser.parse_args()
    limit, totals = arguments.time_limit, [0.0, 0.0]
    print("| N | pruned, s | open | discmax, s | open | slowest, s |\n|---|---|---|---|---|---|")
    for n in parse_n(arguments.n):
        theirs = baseline("pruned", arguments.positions, n, limit)
        ours, _ = discmax_run(arguments.positions, "-n", n, "--time-limit", limit, "--workers", 1)
        assert_lines_replay(ours)
        for (value, state, _), lower, upper in zip(
            theirs, ours.lower_bound.fillna(-1), ours.upper_bound.fillna(-1), strict=True
        ):
            found = -1 if value == "-" else int(value)
            if found > upper or (state == "proved" and found < lower):
                raise SystemExit(f"the answers differ at N={n}")
        seconds = cpu_seconds(theirs), ours.seconds.sum()
        totals = [total + more for total, more in zip(totals, seconds, strict=True)]
        left_open = sum(row[1] == "open" for row in theirs), (ours.status == "bounded").sum()
        cells = [
            n,
            f"{seconds[0]:.3g}",
            left_open[0],
            f"{seconds[1]:.3g}",
            left_open[1],
            f"{ours.seconds.max():.2g}",
        ]
        print("|", " | ".join(map(str, cells)), "|", flush=True)
    print(f"pruned {totals[0]:.1f} s, discmax {totals[1]:.1f} s: {totals[0] / totals[1]:.1f} times faster")


if __name__ == "__main__":
    main()
