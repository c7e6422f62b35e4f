"""`discmax generate`: seeded boards in the contest format, each in a file of its own."""

import contextlib
import random
import re
from collections.abc import Mapping, Sequence
from itertools import islice

import numpy as np

from ...solver.questions.columns import Keys
from ...solver.questions.records import MAX_N
from ...solver.rules.notation import SIDES, format_boards, parse_boards
from ...solver.rules.random_boards import random_boards
from ..files import StoragePath, at_once
from ..options.parsers import NumberChoice, PathLike, parse_numbers
from ..options.settings import Settings
from ..support.errors import Failed, Refused
from ..support.progress import Progress
from ..support.terminal import note
from ..tables.folder import check_output_folder
from .traps import KINDS, MAX_TRAP_N, drawn_discs, traps

MAX_COUNT = 1_000_000
_DIGITS = bytes.maketrans(b"-XO", b"012")
_LARGEST_FILE = 131  # bytes: N, and 8 rows of 16
_NAME = re.compile(r"board-([0-9]{4,9})\.(txt|out)")


def generate(
    folder: PathLike,
    count: int,
    seed: int,
    *,
    discs: NumberChoice = 20,
    arbitrary: bool = False,
    n: int = 3,
    kinds: str | None = None,
    answers: bool = False,
) -> list[StoragePath]:
    """Write `count` boards with White to move. The same arguments give the same bytes."""
    ranges = {"--count": (count, 1, MAX_COUNT), "--seed": (seed, 0, 2**64 - 1), "-n": (n, 1, MAX_N)}
    for option, (value, lowest, highest) in ranges.items():
        if not lowest <= value <= highest:
            raise Refused(f"{option} is from {lowest} to {highest:,}, not {value}")
    sizes = parse_numbers(discs, "--discs takes", 0 if arbitrary else 4, 64, "20 or 20-40")
    root = StoragePath.of(folder)
    check_output_folder(root)
    if kinds is None:
        white, black = random_boards(seed, drawn_discs(random.Random(seed), sizes, count), arbitrary)
        boards = format_boards(black, white).tolist()
    else:
        boards = _traps(_parse_kinds(kinds, n), count, seed, sizes, arbitrary, n)
    return _add_to_folder(root, boards, n, answers)


def _add_to_folder(root: StoragePath, boards: Sequence[bytes], n: int, answers: bool) -> list[StoragePath]:
    """Write the new boards, and return their files. One that is there already may still get its answer."""
    there, taken = _survey(root)
    texts = [_as_puzzle(board, n) for board in boards]
    new_count = sum(text not in there for text in texts)
    new_names = iter(_next_names(taken, new_count))
    new, unanswered = dict[str, bytes](), dict[str, bytes]()
    for board, text in zip(boards, texts, strict=True):
        name = there.get(text) or next(new_names)
        if text not in there:
            new[f"{name}.txt"] = text
        if answers and f"{name}.out" not in taken:
            unanswered[f"{name}.out"] = board
    if not new and not unanswered:
        raise Refused(f"{root} has these boards already; nothing was written. Another --seed gives others")
    if repeats := len(texts) - new_count:
        note(f"{root} has {repeats:,} of these boards already, so they are not written again.")
    if unanswered:  # These go first, so that no new board is ever there without its answer.
        _write(root, dict(zip(unanswered, _answers(list(unanswered.values()), n), strict=True)))
    return _write(root, new)


def _parse_kinds(text: str, n: int) -> list[str]:
    kinds = list(dict.fromkeys(word.strip().lower().replace("_", "-") for word in text.split(",")))
    if not set(kinds) <= set(KINDS):
        raise Refused(f"--kind is one or more of {','.join(KINDS)}, not {text!r}")
    if n > MAX_TRAP_N:
        raise Refused(
            f"with --kind, -n is at most {MAX_TRAP_N}, since many boards are solved for each that is kept"
        )
    return kinds


def _traps(
    kinds: list[str], count: int, seed: int, discs: Sequence[int], arbitrary: bool, n: int
) -> list[bytes]:
    boards: list[bytes] = []
    with contextlib.closing(Progress(quiet=False)) as progress:
        for board in islice(traps(kinds, seed, discs, arbitrary, n), count):
            boards.append(board)
            progress.show("Looking for traps", len(boards), count, "board")
    return boards


def _as_puzzle(board: bytes, n: int) -> bytes:
    digits = board.translate(_DIGITS).decode()
    rows = "".join(" ".join(digits[start : start + 8]) + "\n" for start in range(0, 64, 8))
    return f"{n}\n{rows}".encode()


def _answers(boards: Sequence[bytes], n: int) -> list[bytes]:
    from ..api.solve_many import answered

    size = len(boards)
    white = np.full(size, SIDES.index("white"), np.uint8)
    keys = Keys(
        *parse_boards([board.decode() for board in boards]),
        white,
        white,
        np.full(size, n, np.uint8),
        passes=np.zeros(size, bool),
        kind=np.zeros(size, np.uint8),
    )
    # The puzzle's judge expects 0 where there is no line.
    return [f"{value}\n".encode() for value in answered(keys, Settings()).max_discs.fillna(0)]


def _survey(root: StoragePath) -> tuple[dict[bytes, str], set[str]]:
    """Return the name of each board in the folder by its text, and all the file names that look like ours."""
    ours = [entry for entry in root.entries() if _NAME.fullmatch(entry.name)]
    boards = [
        root / entry.name
        for entry in ours
        if entry.kind == "file" and entry.name.endswith(".txt") and entry.size <= _LARGEST_FILE
    ]
    names = (place.name.removesuffix(".txt") for place in boards)
    texts = at_once(StoragePath.read, boards, root)
    return dict(zip(texts, names, strict=True)), {entry.name for entry in ours}


def _next_names(taken: set[str], count: int) -> list[str]:
    numbers = [name.removeprefix("board-").partition(".")[0] for name in taken]
    before = max(map(int, numbers), default=0)
    width = max(4, len(str(before + count)), *map(len, numbers))
    return [f"board-{before + number:0{width}}" for number in range(1, count + 1)]


def _write(root: StoragePath, files: Mapping[str, bytes]) -> list[StoragePath]:
    def write(item: tuple[str, bytes]) -> StoragePath:
        try:
            (place := root / item[0]).write(item[1], durable=False)
        except OSError as error:
            raise Failed(f"cannot write {place}: {error.strerror}") from error
        return place

    return at_once(write, list(files.items()), root)
