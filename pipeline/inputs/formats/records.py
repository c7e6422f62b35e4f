"""What every reader takes and gives."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import BinaryIO, NamedTuple, ParamSpec, TypeVar

import webencodings

from solver.notation import START, Side
from solver.questions import MAX_N

MAX_FILE_BYTES = 256 * 2**20
MAX_LINE_LENGTH = 1_000_000
_LONG_LINE = re.compile(f"^.{{{MAX_LINE_LENGTH + 1}}}", re.MULTILINE)


class Position(NamedTuple):
    line: int | None
    board: str  # 64 of X, O and -
    to_move: Side | None
    n: str | None = None  # as written: it is checked only if -n does not override it
    label: str | None = None
    # Only discmax's own tables say these.
    rules: str | None = None
    player: Side | None = None


class Game(NamedTuple):
    line: int | None
    moves: bytes  # as solver.games.replay takes them
    board: str = START
    to_move: Side = "black"
    n: str | None = None
    label: str | None = None
    black: str | None = None
    white: str | None = None
    event: str | None = None
    date: str | None = None


class Fault(NamedTuple):
    """A record that cannot be used. It keeps its place in the numbering."""

    line: int | None
    message: str


Record = Position | Game | Fault


class Unreadable(ValueError):
    """Raised about one record, it becomes a Fault. If it escapes a reader, it is about the whole file."""

    def __init__(self, message: str, line: int | None = None) -> None:
        super().__init__(message)
        self.line = line


P = ParamSpec("P")
R = TypeVar("R")


def attempt(line: int | None, read: Callable[P, R], *args: P.args, **options: P.kwargs) -> R | Fault:
    """Read the record that starts on `line`, or say why it cannot be read."""
    try:
        return read(*args, **options)
    except Unreadable as error:
        return Fault(error.line or line, str(error))


@dataclass
class Document:
    """One input file."""

    path: Path
    data: bytes

    @classmethod
    def read(cls, path: Path, stream: BinaryIO) -> "Document":
        too_large = Unreadable(f"the file is larger than {MAX_FILE_BYTES >> 20} MiB; split it")
        if path.is_file() and path.stat().st_size > MAX_FILE_BYTES:
            raise too_large
        data = stream.read(MAX_FILE_BYTES + 1)
        if len(data) > MAX_FILE_BYTES:
            raise too_large
        return cls(path, data)

    @cached_property
    def text(self) -> str:
        """With plain newlines."""
        text: str = webencodings.decode(self.data, "utf-8")[0]
        if "\0" in text:
            raise Unreadable("this is a binary file, or UTF-16 text without a byte-order mark")
        # Files joined end to end have byte-order marks in the middle.
        text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\ufeff", "").rstrip("\x1a")
        if len(text) > MAX_LINE_LENGTH and (long := _LONG_LINE.search(text)):
            number = text.count("\n", 0, long.start()) + 1
            raise Unreadable(f"this line is longer than {MAX_LINE_LENGTH:,} characters", number)
        return text

    def lines(self, comments: bool = False) -> Iterator[tuple[int, str]]:
        """The number and the trimmed text of each line that is not blank."""
        for number, match in enumerate(re.finditer(r"^.*", self.text, re.MULTILINE), 1):
            line = match[0].strip()
            if line.strip('",; \t') and (comments or not is_comment(line)):
                yield number, line


def is_comment(line: str) -> bool:
    """Not so a first column named #, nor a spreadsheet's #NAME?."""
    return line[0] in "%#" and not re.match(r"#([,;]|\t.*\t|[A-Z/0]+[?!])", line)


def excerpt(text: str) -> str:
    return repr(text if len(text) <= 30 else text[:27] + "...")


def read_n(text: str) -> int:
    """Spreadsheets write 3 as 3.0, 3,00 or 3E+00."""
    number = re.fullmatch(r"\+?[0-9]{1,9}([.,]0{0,2})?([Ee]\+?[0-9]{1,2})?", text)
    if not number or not 1 <= (n := float(text.replace(",", "."))) <= MAX_N:
        raise Unreadable(f"N must be a whole number from 1 to {MAX_N}, not {excerpt(text)}")
    return int(n)
