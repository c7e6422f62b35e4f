"""What every reader takes and gives."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import BinaryIO, NamedTuple

import webencodings

from solver.notation import Side
from solver.questions import MAX_N

MAX_FILE_BYTES = 256 * 2**20
MAX_LINE_LENGTH = 1_000_000


class Position(NamedTuple):
    line: int | None
    board: str  # 64 of X, O and -
    to_move: Side | None
    n: int | None = None
    label: str | None = None


class Fault(NamedTuple):
    """A record that cannot be used. It keeps its place in the numbering."""

    line: int | None
    message: str


Record = Position | Fault


class Unreadable(ValueError):
    """Raised about one record, it becomes a Fault. If it escapes a reader, it is about the whole file."""

    def __init__(self, message: str, line: int | None = None) -> None:
        super().__init__(message)
        self.line = line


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
        return text.replace("\r\n", "\n").replace("\r", "\n").replace("\ufeff", "").rstrip("\x1a")

    def lines(self) -> Iterator[tuple[int, str]]:
        """The number and the trimmed text of each line that is neither blank nor a comment."""
        for number, match in enumerate(re.finditer(r"^.*", self.text, re.MULTILINE), 1):
            if match.end() - match.start() > MAX_LINE_LENGTH:
                raise Unreadable(f"this line is longer than {MAX_LINE_LENGTH:,} characters", number)
            line = match[0].strip()
            if line.strip(",; \t") and line[0] not in "%#":
                yield number, line


def excerpt(text: str) -> str:
    return repr(text if len(text) <= 30 else text[:27] + "...")


def read_n(text: str) -> int:
    if not re.fullmatch(r"\+?[0-9]{1,9}(\.0*)?", text) or not 1 <= float(text) <= MAX_N:
        raise Unreadable(f"N must be a whole number from 1 to {MAX_N}, not {excerpt(text)}")
    return int(float(text))
