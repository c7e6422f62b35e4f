"""Check the maxima and their counts of lines against `exhaustive` on seeded boards, under every rule set."""

import argparse

import numpy as np
import pandas as pd

import discmax
from benchmarks.harness import baseline, fresh_folder, write_obf
from discmax.solver.questions.records import MAX_LINES
from discmax.solver.rules.notation import format_boards
from discmax.solver.rules.random_boards import random_boards

# N, the numbers of empty squares at which `exhaustive` can manage it, and the share of the boards.
DEPTHS = [
    (2, range(65), 0.16),
    (3, range(5, 25), 0.25),
    (4, range(7, 13), 0.36),
    (4, range(52, 58), 0.005),
    (5, range(9, 11), 0.07),
    (8, range(11), 0.17),
]


def seeded_boards(seed: int, count: int, empties: range) -> list[bytes]:
    """A third from games, a third scattered, and a third scattered with one colour scarce, for passes."""
    discs = 64 - np.resize(empties, count // 3 + 1)
    played = random_boards(seed, np.maximum(discs, 4))
    scattered = random_boards(seed, discs, arbitrary=True)
    black, white = random_boards(seed + 1000, discs, arbitrary=True)
    scarce = black & random_boards(seed + 2000, np.full(len(discs), 64), arbitrary=True)[0] & scattered[0]
    plenty = (black | white) ^ scarce
    swap = np.arange(len(discs)) // len(empties) % 2 == 0
    lopsided = np.where(swap, scarce, plenty), np.where(swap, plenty, scarce)
    return [board for discs in (played, scattered, lopsided) for board in format_boards(*discs).tolist()]


def disagreements(boards: list[bytes], n: int, passes: bool, waiting: bool) -> list[str]:
    positions, out = write_obf(boards), fresh_folder()
    theirs = baseline("exhaustive", positions, n, *["passes"] * passes, *["waiting"] * waiting)
    discmax.run(
        positions, out, n, passes=passes, player="white" if waiting else "black", count_lines=True, quiet=True
    )
    ours = pd.read_parquet(out / "positions")
    answers = ours.max_discs.astype("string").fillna("-") + " " + ours.best_lines.astype("string")
    return [
        f"{board} N={n} {passes=} {waiting=}: {answer}, not {row[0]} {row[1]}"
        for board, answer, row in zip(ours.board, answers, theirs, strict=True)
        if answer != f"{row[0]} {min(int(row[1]), MAX_LINES)}"
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=100_000)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    checked: set[bytes] = set()
    for n, empties, share in DEPTHS:
        boards = seeded_boards(100 * arguments.seed + n, round(share * arguments.count), empties)
        checked.update(boards)
        for passes in (False, True):
            for waiting in (False, True):
                if wrong := disagreements(boards, n, passes, waiting):
                    raise SystemExit("\n".join(wrong))
        print(f"N={n}: {len(boards):,} boards agree under all four rule sets", flush=True)
    print(f"{len(checked):,} distinct boards")


if __name__ == "__main__":
    main()
