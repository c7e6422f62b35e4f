"""One input file, as bytes or as lines of text."""

import codecs
import io
import re
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import BinaryIO

import webencodings

from ..options.reading_choices import Choices
from .encodings import encoding_of
from .fields import Fields, Picker
from .records import ParseError
from .symbols.rounding import RoundingCheck
from .symbols.squares import SPREADSHEET_ERROR

MAX_FILE_BYTES = 256 * 2**20
# A file of up to so many bytes is read at once.
READ_WHOLE = 32 * 2**20
MAX_LINE_LENGTH = 1_000_000
# This allows for a title of 200 lines, and enough records after it.
_FIRST_LINES, _LONGEST_FIRST_LINE = 400, 100_000
_PIECE_BYTES, _START_BYTES = 2**22, 4000
# This matches the start of an object, or of an array of objects or strings, as in `{"`, `[{` and `[["`.
_START_OF_JSON = re.compile(r'\s*(?:\{\s*["}]|\[\s*(?:[{\]]|(?:\[\s*)*"))')

# This matches 64 one-digit numbers in brackets, as in `[[0, 1, -1, ...`.
_START_OF_NUMBERS = re.compile(r"[\s\[]+(?:-?[0-9](?:\.0)?[\s,\[\]]+){64}")

Opener = Callable[[], AbstractContextManager[BinaryIO]]


def too_large(unpacked: bool) -> ParseError:
    when = " when unpacked" if unpacked else ""
    return ParseError(f"the file is larger than {MAX_FILE_BYTES >> 20} MiB{when}; split it")


@dataclass
class Document:
    name: str
    open: Opener
    size: int = 0  # if it is known
    is_packed: bool = False
    beside: Sequence[Mapping[str, Opener]] = ()  # files that may belong with it, the nearest first
    row_groups: range | None = None
    choices: Choices = Choices()  # noqa: RUF009 (frozen)
    # A byte-order mark overrides this. If it is None, reading the text fills it in.
    encoding: str | None = None
    # The readers fill these in.
    starts_as_json: bool = False
    format: str | None = None
    columns: str | None = None
    fields: Fields = field(default_factory=Fields)
    rounding: RoundingCheck = field(default_factory=RoundingCheck)

    @classmethod
    def of_lines(cls, name: str, lines: Iterable[str], choices: Choices = Choices()) -> "Document":  # noqa: B008
        data = io.BytesIO()
        data.writelines(line.encode(errors="replace") for line in lines)
        return cls(name, lambda: io.BytesIO(data.getvalue()), choices=choices, encoding="utf-8")

    def picker(self, used: Collection[str]) -> Picker:
        return Picker(self.choices.keep, self.fields, used)

    @property
    def suffix(self) -> str:
        stem, dot, suffix = self.name.rpartition("/")[2].rpartition(".")
        return (dot + suffix).lower() if stem else ""

    def _byte_blocks(self) -> Iterator[bytes]:
        if (data := vars(self).get("data")) is not None:  # The property `data` is cached already.
            yield from (data[at : at + _PIECE_BYTES] for at in range(0, len(data), _PIECE_BYTES))
            return
        size = 0
        # Setting aside a large block takes longer than reading a small file.
        block_bytes = min(max(self.size, _START_BYTES), _PIECE_BYTES) if self.size else _PIECE_BYTES
        with self.open() as stream:
            while max(size, self.size) <= MAX_FILE_BYTES:
                if not (block := stream.read(block_bytes)):
                    return
                size += len(block)
                yield block
        raise too_large(self.is_packed)

    @cached_property
    def data(self) -> bytes:
        return b"".join(self._byte_blocks())

    @property
    def is_small(self) -> bool:
        return self.size <= READ_WHOLE and not self.row_groups

    @cached_property
    def start(self) -> bytes:
        """The first bytes, by which a format may be known.

        A pipe can be opened only once. It has no size, so it counts as small and is read whole.
        """
        if self.is_small and not self.is_packed:
            return self.data[:_START_BYTES]
        with self.open() as stream:
            return stream.read(_START_BYTES)

    def _decoded_blocks(self) -> Iterator[str]:
        blocks = deque(self._byte_blocks())
        name = self.encoding or encoding_of(blocks)
        # Each block is let go as it is decoded, so that the file is never in memory twice.
        taken = (blocks.popleft() for _ in range(len(blocks)))
        texts, used = webencodings.iter_decode(
            taken, webencodings.lookup(name) or webencodings.Encoding(name, codecs.lookup(name))
        )
        self.encoding = used.name
        yield from texts

    @cached_property
    def _pieces(self) -> list[tuple[int, bytes]]:
        """The pieces of the text, kept in UTF-8 since one emoji would make a `str` four times as large."""
        pieces, number, rest = list[tuple[int, bytes]](), 1, ""
        for text in self._decoded_blocks():
            if "\0" in text:
                raise ParseError("this is a binary file, or UTF-16 text without a byte-order mark")
            text = rest + text
            carriage_return = "\r" if text.endswith("\r") else ""  # Its newline may be in the next block.
            text = _with_plain_newlines(text.removesuffix("\r"))
            if not pieces and not rest:
                self.starts_as_json = bool(_START_OF_JSON.match(text))
            if not self.starts_as_json:  # JSON is often one long line.
                _check_line_lengths(text, number)
            cut = text.rfind("\n") + 1
            if len(text) - cut > MAX_LINE_LENGTH:
                cut = len(text)
            if cut:
                pieces.append((number, text[:cut].encode()))
                number += text.count("\n")
            rest = text[cut:] + carriage_return
        return [*pieces, (number, rest.rstrip("\x1a\r").encode())]

    def pieces(self) -> Iterator[tuple[int, str]]:
        """Yield the text in pieces with plain newlines, each with the number of its first line.

        A piece ends with a newline, unless it is the last, or ends inside a line of JSON that is too long.
        """
        return ((number, piece.decode()) for number, piece in self._pieces)

    @property
    def is_json(self) -> bool:
        return bool(self._pieces) and self.starts_as_json

    @property
    def may_be_json(self) -> bool:
        """Whether the text starts like JSON, or with a board of numbers, which is read as digits."""
        return self.is_json or bool(_START_OF_NUMBERS.match(next(self.pieces())[1]))

    @property
    def length(self) -> int:
        """The length of the text in bytes of UTF-8."""
        return sum(len(piece) for _, piece in self._pieces)

    def raw_lines(self) -> Iterator[tuple[int, str]]:
        for first, piece in self.pieces():
            yield from enumerate(piece.removesuffix("\n").split("\n"), first)

    def lines(self, comments: bool = False) -> Iterator[tuple[int, str]]:
        """Yield the number and the trimmed text of each line that is not blank."""
        for number, raw in self.raw_lines():
            if has_content(line := raw.strip(), comments):
                yield number, line

    @cached_property
    def first_lines(self) -> list[tuple[int, str]]:
        """The first of `lines`, by which the format is judged."""
        return [(number, line[:_LONGEST_FIRST_LINE]) for number, line in islice(self.lines(), _FIRST_LINES)]


def too_long(what: str, line: int | None = None) -> ParseError:
    return ParseError(f"this {what} is longer than {MAX_LINE_LENGTH:,} characters", line)


def _with_plain_newlines(text: str) -> str:
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return text.replace("\ufeff", "")  # Files joined end to end have byte-order marks in the middle.


def _check_line_lengths(text: str, first_number: int) -> None:
    start = 0
    while len(text) - start > MAX_LINE_LENGTH:
        if (end := text.rfind("\n", start, start + MAX_LINE_LENGTH + 1)) < 0:
            number = first_number + text.count("\n", 0, start)
            raise too_long("line", number)
        start = end + 1


def has_content(line: str, comments: bool = False) -> bool:
    return bool(line.strip('",; \t')) and (comments or not is_comment(line))


def is_comment(line: str) -> bool:
    """Say whether a line is a comment. A first column named # is not one, nor is a spreadsheet's #NAME?."""
    return line[0] in "%#" and not (re.match(r"#([,;]|\t.*\t)", line) or SPREADSHEET_ERROR.match(line))
