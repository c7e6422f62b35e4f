"""The contest format: N, then 8 rows of 8 digits (0 empty, 1 black, 2 white), White to move.

Without the N, the digits are just a board, and name no side.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ...support.memo import memoised
from ..annotations.hints import with_hints
from ..annotations.remarks import Hint, findings_beside_rows, hint_in
from ..batch import Batch
from ..document import Document, has_content, is_comment
from ..records import BadRecord, ParseError, Position, Record, excerpt
from ..symbols.alphabet import DIGITS, WHOLE
from ..symbols.squares import is_prose
from .rows import Cutter, Row, with_rows_gathered

NAME = "digits"

_SEPARATORS = re.compile(r"[\s,;\"\[\]]+")
# This matches a line such as "3", "N = 3" or "3.0,,,".
_N_LINE = re.compile(r"(?:[Nn]\s*+[=:]?\s*+)?([-+]?[0-9]{1,5}(?:\.[0-9]*)?)[\s,;]*")
_WITHOUT_SEPARATORS = str.maketrans("", "", ' \t,;"[]')
_PLAIN = str.maketrans("012", "-XO")


@memoised
def recognises(line: str) -> bool:
    short_row = re.fullmatch(r"0|[012](\s[012])+", line)
    return bool(
        short_row
        or re.fullmatch(r"[0-9]{0,4}[012]{6,}[0-9]{0,64}", _SEPARATORS.sub("", re.sub(WHOLE, "", line)))
    )


class _Heading(NamedTuple):
    """A line that gives N."""

    n: str
    may_be_a_count: bool = False  # It is a bare number.


class _Boards(NamedTuple):
    """A line that holds one or more whole boards, perhaps after their N."""

    cells: str
    n: str | None = None
    n_looks_like_a_cell: bool = False  # All 65 numbers stand apart.


class _Title(NamedTuple):
    """Any other text. It cannot hide a row, since the board would then have only 7."""

    findings: Sequence[Hint | BadRecord]  # Their lines are 0.
    is_comment: bool = False


def _row(cells: str) -> Row:
    if wrong := re.search(r"\S{2,}" if " " in cells else "[^012]", cells):
        return Row("", fault=f"a cell is 0 (empty), 1 (black) or 2 (white), not {excerpt(wrong[0])}")
    if len(cells) != 8:
        return Row("", fault=f"this line has {len(cells)} cells, not 8 (a row) or 64 (a board)")
    return Row(cells.translate(_PLAIN))


@memoised
def _classified(line: str) -> Row | _Heading | _Boards | _Title | None:
    line = line.strip()
    if not has_content(line, comments=True):
        return None
    if is_comment(line):
        hints = hint_in(0, line, is_comment=True) if is_prose(line) else []
        return _Title(hints, is_comment=True) if hints else None
    if len(cells := line.translate(_WITHOUT_SEPARATORS)) == 64 and not cells.strip("012"):
        return _Boards(cells)
    words = _SEPARATORS.split(line.strip('[],;"\t '))
    if len(words) >= 8 and "." in line:  # NumPy writes floats as 1. or 1.000e+00.
        words = [re.sub(rf"(?<=[0-9]){WHOLE}$", "", word) for word in words]
    cells = "".join(words)
    if cells in ("01234567", "12345678"):  # This line names the columns.
        return None
    if n_line := _N_LINE.fullmatch(line.replace('"', "")):
        return _Heading(n_line[1], may_be_a_count=line[0] not in "Nn")
    if len(words) == 65 or (len(words) == 2 and len(words[1]) == 64):
        return _Boards("".join(words[1:]), words[0], n_looks_like_a_cell=len(words) == 65)
    is_row = 2 * sum(map(cells.count, "0123456789")) > len(cells) >= 2 and "0" <= cells[0] <= "9"
    if not (is_row or len(words) == len(cells) == 8):
        if is_prose(line):
            return _Title(findings_beside_rows(line))
        return _Title(
            [BadRecord(0, f"{excerpt(line)} is not in the contest format, as the rest of the file is")]
        )
    if len(cells) % 64 == 0:
        return _Boards(cells)
    # Kept apart, "1 12 0 ..." cannot pass for a row of eight.
    return _row(cells if len(words) in (1, len(cells)) else " ".join(words))


def _pieces(document: Document) -> Iterable[tuple[int, str]]:
    """Return the text's pieces, or one line if the file is just 65 numbers.

    The contest's judge reads 65 numbers whatever the line breaks, and so do we. A file of 8 or 9 lines is the
    exception, since an uneven row there is more likely a slip.
    """
    text = "".join(piece for _, piece in document.pieces()) if document.length < 1000 else ""
    if len(numbers := text.split()) == 65 and text.isascii() and "".join(numbers).isdecimal():
        lines = document.first_lines
        if len(lines) not in (8, 9):
            return [(lines[0][0], " ".join(numbers))]
    return document.pieces()


def read(document: Document) -> Iterator[Batch]:
    return with_hints(_Reader(has_chosen_symbols=bool(document.choices.symbols)).read(_pieces(document)))


class _Reader:
    def __init__(self, has_chosen_symbols: bool) -> None:
        self._has_chosen_symbols = has_chosen_symbols
        self._cutter = Cutter()
        self._heading: tuple[int, _Heading] | None = None  # with its line, until a board has used it
        self._boards = 0
        self._count: tuple[int, _Heading] | None = None  # the first board's heading, if it is a bare number

    def read(self, pieces: Iterable[tuple[int, str]]) -> Iterator[Record | Hint]:
        for number, item in with_rows_gathered(pieces, _classified):
            if isinstance(item, list):
                for lines, rows in self._cutter.add(number, item):
                    yield self._board(lines, rows)
            elif isinstance(item, _Heading):
                if self._heading or self._cutter.waiting:
                    yield from self._flush()
                self._heading = number, item
            elif isinstance(item, _Boards):
                yield from self._whole_boards(number, item)
            else:
                if self._cutter.waiting and not (item.is_comment and self._cutter.waiting % 8):
                    yield from self._flush()
                yield from (finding._replace(line=number) for finding in item.findings)
        yield from self._flush()

    def _flush(self) -> Iterator[Record]:
        if self._cutter.waiting:
            for lines, rows in self._cutter.flush():
                yield self._board(lines, rows)
        elif self._heading:
            yield BadRecord(self._heading[0], "there is no board after this N")
            self._heading = None

    def _whole_boards(self, line: int, boards: _Boards) -> Iterator[Record]:
        may_be_a_cell = boards.n == "0" or (boards.n in DIGITS and self._has_chosen_symbols)
        if boards.n_looks_like_a_cell and may_be_a_cell:
            raise ParseError(
                "this line has 65 digits, so its board is the first 64 or the last; "
                "make a table with the board in one column",
                line,
            )
        if boards.n or self._cutter.waiting:
            yield from self._flush()
        if boards.n:
            self._heading = line, _Heading(boards.n)
        cells = boards.cells
        if len(cells) % 64 or cells.strip("012"):
            yield self._board([line], [_row(cells)])
            return
        for start in range(0, len(cells), 64):
            yield self._position(line, cells[start : start + 64].translate(_PLAIN))

    def _board(self, lines: Sequence[int], rows: Sequence[Row]) -> Record:
        board = "".join([row.cells for row in rows])
        if len(board) == 64 and len(rows) == 8:
            return self._position(lines[0], board)
        heading, self._heading, self._count = self._heading, None, None
        self._boards += 1
        for line, row in zip(lines, rows, strict=True):
            if row.fault:
                return BadRecord(line, row.fault)
        return BadRecord(heading[0] if heading else lines[0], f"the board has {len(rows)} rows, not 8")

    def _position(self, line: int, board: str) -> Position:
        heading, self._heading = self._heading, None
        self._boards += 1
        if heading:
            self._count = heading if self._boards == 1 and heading[1].may_be_a_count else None
            return Position(heading[0], board, "white", heading[1].n)
        if self._count:
            # The first board has not been passed on yet, since a hint below it could have been its own.
            raise ParseError(
                f"the number {self._count[1].n} above the first of several boards may count them, "
                "and not be N; remove it, or write N above every board",
                self._count[0],
            )
        return Position(line, board, None, usual_side="white", in_digits=not self._has_chosen_symbols)
