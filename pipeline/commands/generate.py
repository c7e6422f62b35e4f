"""Seeded boards in the puzzle's format, one a file."""

import os
from pathlib import Path

import numpy as np

from pipeline.errors import Failed, Refused
from pipeline.settings import PathLike, local_path
from pipeline.store.folder import refuse_inside_a_table
from solver.notation import format_boards
from solver.questions import MAX_N
from solver.random_boards import random_boards

MAX_COUNT = 1_000_000
_DIGITS = bytes.maketrans(b"-XO", b"012")


def generate(
    folder: PathLike, count: int, seed: int, *, discs: int = 20, arbitrary: bool = False, n: int = 3
) -> list[Path]:
    """Write `count` boards with White to move. The same arguments give the same bytes."""
    ranges = {
        "--count": (count, 1, MAX_COUNT),
        "--seed": (seed, 0, 2**64 - 1),
        "--discs": (discs, 0 if arbitrary else 4, 64),
        "-n": (n, 1, MAX_N),
    }
    for option, (value, lowest, highest) in ranges.items():
        if not lowest <= value <= highest:
            raise Refused(f"{option} is from {lowest} to {highest:,}, not {value}")
    root, width = Path(local_path(folder)), max(4, len(str(count)))
    paths = [root / f"board-{number:0{width}}.txt" for number in range(1, count + 1)]
    refuse_inside_a_table(paths[0])
    if taken := next(filter(os.path.lexists, paths), None):
        raise Refused(f"{taken} exists already; nothing was written")
    try:
        root.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise Refused(f"cannot use {root} as the output folder: {error.strerror}") from error
    white, black = random_boards(seed, np.full(count, discs), arbitrary)
    for path, board in zip(paths, format_boards(black, white).tolist(), strict=True):
        digits = board.translate(_DIGITS).decode()
        rows = [" ".join(digits[start : start + 8]) for start in range(0, 64, 8)]
        try:
            with path.open("x", newline="\n") as file:
                print(n, *rows, sep="\n", file=file)
        except OSError as error:
            raise Failed(f"cannot write {path}: {error.strerror}") from error
    return paths
