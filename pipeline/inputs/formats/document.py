"""One input file, as bytes or as lines of text."""

import io
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cached_property
from typing import BinaryIO

import webencodings

from pipeline.inputs.formats.records import ParseError
from pipeline.inputs.formats.squares import SPREADSHEET_ERROR

MAX_FILE_BYTES = 256 * 2**20
MAX_LINE_LENGTH = 1_000_000
WORTH_ARRAYS = 100_000  # characters; a shorter text is read sooner than Arrow is imported
_PIECE_BYTES = 2**22
_START_OF_JSON = re.compile(r'\s*(?:\{\s*["}]|\[\s*[{"\]])')

Opener = Callable[[], AbstractContextManager[BinaryIO]]


def too_large(unpacked: bool) -> ParseError:
    return ParseError(
        f"the file is larger than {MAX_FILE_BYTES >> 20} MiB{' when unpacked' * unpacked}; split it"
    )


@dataclass
class Document:
    name: str
    open: Opener
    size: int = 0  # if it is known
    is_packed: bool = False
    beside: Sequence[Mapping[str, Opener]] = ()  # files that may belong with it, the nearest first
    row_groups: range | None = None
    # What reading it has shown.
    is_json: bool = False
    format: str | None = None
    columns: str | None = None

    @classmethod
    def of_text(cls, name: str, text: str) -> "Document":
        return cls(name, lambda: io.BytesIO(text.encode(errors="replace")))

    def note_columns(self, names: Sequence[str], columns: Mapping[str, int]) -> None:
        chosen = ((role, names[at][:40]) for role, at in columns.items())
        self.columns = ", ".join(role if name == role else f"{name!r} as {role}" for role, name in chosen)

    @property
    def suffix(self) -> str:
        stem, dot, suffix = self.name.rpartition("/")[2].rpartition(".")
        return (dot + suffix).lower() if stem else ""

    def _chunks(self) -> Iterator[bytes]:
        size = 0
        with self.open() as stream:
            while max(size, self.size) <= MAX_FILE_BYTES:
                if not (chunk := stream.read(_PIECE_BYTES)):
                    return
                size += len(chunk)
                yield chunk
        raise too_large(self.is_packed)

    @cached_property
    def data(self) -> bytes:
        return b"".join(self._chunks())

    @cached_property
    def pieces(self) -> list[tuple[int, str]]:
        """The text, with plain newlines, cut between lines. Each piece comes with its first line's number."""
        pieces, number, rest = list[tuple[int, str]](), 1, ""
        for text in webencodings.iter_decode(self._chunks(), "utf-8")[0]:
            if "\0" in text:
                raise ParseError("this is a binary file, or UTF-16 text without a byte-order mark")
            text = rest + text
            carriage_return = "\r" * text.endswith("\r")  # its newline may be in the next chunk
            text = _with_plain_newlines(text.removesuffix("\r"))
            if not pieces and not rest:
                self.is_json = bool(_START_OF_JSON.match(text))
            if not self.is_json:  # which is often one long line
                _check_line_lengths(text, number)
            whole, newline, rest = text.rpartition("\n")
            if newline:
                pieces.append((number, whole))
                number += whole.count("\n") + 1
            rest += carriage_return
        return [*pieces, (number, rest.rstrip("\x1a\r"))]

    @cached_property
    def text(self) -> str:
        return "\n".join(piece for _, piece in self.pieces)

    @property
    def length(self) -> int:
        return sum(len(piece) + 1 for _, piece in self.pieces)

    def raw_lines(self) -> Iterator[tuple[int, str]]:
        for first, piece in self.pieces:
            yield from enumerate(piece.split("\n"), first)

    def lines(self, comments: bool = False) -> Iterator[tuple[int, str]]:
        """The number and the trimmed text of each line that is not blank."""
        for number, raw in self.raw_lines():
            if has_content(line := raw.strip(), comments):
                yield number, line


def _with_plain_newlines(text: str) -> str:
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return text.replace("\ufeff", "")  # files joined end to end have byte-order marks in the middle


def _check_line_lengths(text: str, first_number: int) -> None:
    start = 0
    while len(text) - start > MAX_LINE_LENGTH:
        if (end := text.rfind("\n", start, start + MAX_LINE_LENGTH + 1)) < 0:
            number = first_number + text.count("\n", 0, start)
            raise ParseError(f"this line is longer than {MAX_LINE_LENGTH:,} characters", number)
        start = end + 1


def has_content(line: str, comments: bool = False) -> bool:
    return bool(line.strip('",; \t')) and (comments or not is_comment(line))


def is_comment(line: str) -> bool:
    """Not so a first column named #, nor a spreadsheet's #NAME?."""
    return line[0] in "%#" and not (re.match(r"#([,;]|\t.*\t)", line) or SPREADSHEET_ERROR.match(line))
