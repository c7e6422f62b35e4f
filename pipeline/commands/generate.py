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
from .traps import MAX_TRAP_N, TRAPS, boards_with_traps, drawn_discs

MAX_COUNT = 1_000_000
_CONTEST_DIGITS = bytes.maketrans(b"-XO", b"012")
_MOST_BYTES_IN_A_BOARD_FILE = 3 + 8 * 16  # a line for an N of two digits, and 8 lines of 16 bytes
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
    fewest_discs = 0 if arbitrary else 4  # A game starts with four discs.
    disc_counts = parse_numbers(discs, "--discs takes", fewest_discs, 64, "20 or 20-40")
    root = StoragePath.of(folder)
    check_output_folder(root)
    if kinds is None:
        white, black = random_boards(seed, drawn_discs(random.Random(seed), disc_counts, count), arbitrary)
        boards = format_boards(black, white).tolist()
    else:
        boards = _find_traps(_parse_traps(kinds, n), count, seed, disc_counts, arbitrary, n)
    return _add_to_folder(root, boards, n, answers)


def _add_to_folder(root: StoragePath, boards: Sequence[bytes], n: int, answers: bool) -> list[StoragePath]:
    """Write the boards that the folder lacks, and return their files.

    With `answers`, also write each answer that it lacks, even that of a board which it has already.
    """
    stem_of_text, file_names = _existing_files(root)
    texts = [_in_contest_format(board, n) for board in boards]
    new_count = sum(text not in stem_of_text for text in texts)
    new_stems = iter(_next_stems(file_names, new_count))
    new: dict[str, bytes] = {}  # the text of each new board, by the name of its file
    unanswered: dict[str, bytes] = {}  # the boards to solve, by the name of the answer's file
    for board, text in zip(boards, texts, strict=True):
        if text in stem_of_text:
            stem = stem_of_text[text]
        else:
            stem = next(new_stems)
            new[f"{stem}.txt"] = text
        if answers and f"{stem}.out" not in file_names:
            unanswered[f"{stem}.out"] = board
    if not new and not unanswered:
        raise Refused(f"{root} has these boards already; nothing was written. Another --seed gives others")
    if repeats := len(texts) - new_count:
        note(f"{root} has {repeats:,} of these boards already, so they are not written again.")
    if unanswered:  # These go first, so that no new board is ever there without its answer.
        answer_texts = _answers(list(unanswered.values()), n)
        _write(root, dict(zip(unanswered, answer_texts, strict=True)))
    return _write(root, new)


def _parse_traps(text: str, n: int) -> list[str]:
    """Return the distinct traps that `--kind` names, in the order given."""
    traps = list(dict.fromkeys(word.strip().lower().replace("_", "-") for word in text.split(",")))
    if not set(traps) <= set(TRAPS):
        raise Refused(f"--kind is one or more of {','.join(TRAPS)}, not {text!r}")
    if n > MAX_TRAP_N:
        raise Refused(
            f"with --kind, -n is at most {MAX_TRAP_N}, since many boards are solved for each that is kept"
        )
    return traps


def _find_traps(
    traps: list[str], count: int, seed: int, discs: Sequence[int], arbitrary: bool, n: int
) -> list[bytes]:
    boards: list[bytes] = []
    with contextlib.closing(Progress(quiet=False)) as progress:
        for board in islice(boards_with_traps(traps, seed, discs, arbitrary, n), count):
            boards.append(board)
            progress.show("Looking for traps", len(boards), count, "board")
    return boards


def _in_contest_format(board: bytes, n: int) -> bytes:
    digits = board.translate(_CONTEST_DIGITS).decode()
    rows = "".join(" ".join(digits[start : start + 8]) + "\n" for start in range(0, 64, 8))
    return f"{n}\n{rows}".encode()


def _answers(boards: Sequence[bytes], n: int) -> list[bytes]:
    """Solve the boards, and return the text of each one's `.out` file."""
    from ..api.solve_many import answered

    size = len(boards)
    white = np.full(size, SIDES.index("white"), np.uint8)
    keys = Keys(
        *parse_boards([board.decode() for board in boards]),
        to_move=white,
        player=white,
        n=np.full(size, n, np.uint8),
        passes=np.zeros(size, bool),
        kind=np.zeros(size, np.uint8),
    )
    # The contest's judge expects 0 where there is no line.
    return [f"{value}\n".encode() for value in answered(keys, Settings()).max_discs.fillna(0)]


def _existing_files(root: StoragePath) -> tuple[dict[bytes, str], set[str]]:
    """Return the stem of each board's file by its text, and the names of all files that match `_NAME`."""
    ours = [entry for entry in root.entries() if _NAME.fullmatch(entry.name)]
    boards = [
        root / entry.name
        for entry in ours
        if entry.kind == "file" and entry.name.endswith(".txt") and entry.size <= _MOST_BYTES_IN_A_BOARD_FILE
    ]
    stems = (place.name.removesuffix(".txt") for place in boards)
    texts = at_once(StoragePath.read, boards, root)
    return dict(zip(texts, stems, strict=True)), {entry.name for entry in ours}


def _next_stems(file_names: set[str], count: int) -> list[str]:
    """Return `count` stems such as `board-0007`, numbered on from the highest in `file_names`."""
    numbers = [name.removeprefix("board-").partition(".")[0] for name in file_names]
    highest = max(map(int, numbers), default=0)
    width = max(4, len(str(highest + count)), *map(len, numbers))
    return [f"board-{highest + number:0{width}}" for number in range(1, count + 1)]


def _write(root: StoragePath, files: Mapping[str, bytes]) -> list[StoragePath]:
    def write(item: tuple[str, bytes]) -> StoragePath:
        name, text = item
        place = root / name
        try:
            place.write(text, durable=False)
        except OSError as error:
            raise Failed(f"cannot write {place}: {error.strerror}") from error
        return place

    return at_once(write, list(files.items()), root)
