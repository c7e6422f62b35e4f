"""Seeded boards in the puzzle's format, one a file."""

import numpy as np

from pipeline.errors import Failed, Refused
from pipeline.options import PathLike
from pipeline.storage import Place, at_once
from pipeline.store.folder import check_output_folder
from solver.notation import format_boards
from solver.questions import MAX_N
from solver.random_boards import random_boards

MAX_COUNT = 1_000_000
_DIGITS = bytes.maketrans(b"-XO", b"012")


def generate(
    folder: PathLike, count: int, seed: int, *, discs: int = 20, arbitrary: bool = False, n: int = 3
) -> list[Place]:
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
    root, width = Place.of(folder), max(4, len(str(count)))
    names = [f"board-{number:0{width}}.txt" for number in range(1, count + 1)]
    check_output_folder(root)
    if taken := {entry.name for entry in root.entries()}.intersection(names):
        raise Refused(f"{root / min(taken)} exists already; nothing was written")
    white, black = random_boards(seed, np.full(count, discs), arbitrary)

    def write(item: tuple[str, bytes]) -> Place:
        place, digits = root / item[0], item[1].translate(_DIGITS).decode()
        rows = "".join(" ".join(digits[start : start + 8]) + "\n" for start in range(0, 64, 8))
        try:
            place.write(f"{n}\n{rows}".encode(), durable=False)
        except OSError as error:
            raise Failed(f"cannot write {place}: {error.strerror}") from error
        return place

    return at_once(write, list(zip(names, format_boards(black, white).tolist(), strict=True)), root)
