"""Compare discmax with `pruned` on five seeded sets of 60 positions. A few hard questions decide each sum."""

import argparse
import itertools
import math
import statistics
from pathlib import Path

import numpy as np
import pandas as pd

import discmax
from benchmarks.positions import game_positions, middle_questions
from discmax.pipeline.compute import when_ray
from discmax.pipeline.options.parsers import parse_n
from tests.support.baselines import baseline
from tests.support.scratch import fresh_folder

GROUPS = ("3", "4", "5", "6-12")
TIME_LIMIT = 10
SHARES = (0.5, 0.9, 0.99)  # It prints the time within which each of these shares of the questions is proved.


def seconds_of_both(positions, n: int) -> np.ndarray:
    """Return a row for each question: the CPU seconds of `pruned` and of discmax, and which left it open."""
    file = fresh_folder() / "positions.obf"
    file.write_text("".join(positions.board + positions.to_move.map({"black": " X;\n", "white": " O;\n"})))
    theirs = baseline("pruned", file, n, TIME_LIMIT)
    discmax.run(file, out := fresh_folder(), n, time_limit=TIME_LIMIT, quiet=True)
    ours = pd.read_parquet(out / "positions").fillna({"lower_bound": -1, "upper_bound": -1})
    for (value, state, _), row in zip(theirs, ours.itertuples(), strict=True):
        found = -1 if value == "-" else int(value)
        if found > row.upper_bound or (state == "proved" and found < row.lower_bound):
            raise SystemExit(f"the answers differ for {row.board} at N={n}")
    their_seconds, left_open = [float(row[-1]) for row in theirs], [row[1] == "open" for row in theirs]
    return np.column_stack([their_seconds, ours.seconds, left_open, ours.status == "bounded"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", type=Path, nargs="+")
    parser.add_argument("--seeds", default="1-5")
    options = parser.parse_args()
    when_ray.SECONDS_BEFORE_RAY = math.inf  # Ray never starts, so the search has one core.
    everything = pd.concat(map(game_positions, options.games)).drop_duplicates("board")
    sets = [middle_questions(everything, 60, seed, (1,)) for seed in parse_n(options.seeds)]
    print("| N | Median | Lowest | Highest | pruned, s | open | discmax, s | open |")
    all_questions = {}
    for group in GROUPS:
        by_set = np.array(
            [np.concatenate([seconds_of_both(each, n) for n in parse_n(group)]) for each in sets]
        )
        sums, all_questions[group] = by_set.sum(axis=1), np.concatenate(by_set)
        ratios, (theirs, ours, their_open, our_open) = sums[:, 0] / sums[:, 1], sums.sum(axis=0)
        figures = statistics.median(ratios), min(ratios), max(ratios), theirs, their_open, ours, our_open
        print(f"| {group} |", " | ".join(f"{each:.3g}" for each in figures), "|", flush=True)
    print("\n| N | Share of questions | pruned, s | discmax, s |")
    for group, share in itertools.product(GROUPS[1:], SHARES):
        theirs, ours = np.quantile(all_questions[group][:, :2], share, axis=0)
        print(f"| {group} | {share:.0%} | {theirs:.2g} | {ours:.2g} |")


if __name__ == "__main__":
    main()
