"""Compare the maxima and their counts of lines with those of the C program `exhaustive`."""

import pandas as pd

import discmax
from discmax.solver.questions.records import MAX_LINES
from tests.support.baselines import baseline
from tests.support.scratch import fresh_folder, write_obf

# N, the numbers of empty squares at which `exhaustive` can manage it, and the share of the boards.
DEPTHS = [
    (2, range(65), 0.16),
    (3, range(5, 25), 0.25),
    (4, range(7, 13), 0.36),
    (4, range(52, 58), 0.005),
    (5, range(9, 11), 0.07),
    (8, range(11), 0.17),
]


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
