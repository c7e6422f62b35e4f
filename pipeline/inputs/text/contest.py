"""The contest format: N, then 8 rows of 8 digits (0 empty, 1 black, 2 white), White to move.

Without the N, the digits are just a board, and name no side.
"""

import re
from collections.abc import Iterable, Iterator

from ..annotations.hints import with_hints
from ..annotations.remarks import Hint, hint_beside_rows, hint_in
from ..document import Document, is_comment
from ..records import BadRecord, ParseError, Position, Record, attempt, excerpt
from ..symbols.alphabet import DIGITS, WHOLE
from ..symbols.squares import is_prose
from .rows import Row, cut_into_boards

NAME = "digits"

_SEPARATORS = re.compile(r"[\s,;\"\[\]]+")
# This matches a line such as "3", "N = 3" or "3.0,,,".
_N_LINE = re.compile(r"(?:[Nn]\s*+[=:]?\s*+)?([-+]?[0-9]{1,5}(?:\.[0-9]*)?)[\s,;]*")
_PLAIN = str.maketrans("012", "-XO")


def recognises(line: str) -> bool:
    short_row = re.fullmatch(r"0|[012](\s[012])+", line)
    return bool(
        short_row
        or re.fullmatch(r"[0-9]{0,4}[012]{6,}[0-9]{0,64}", _SEPARATORS.sub("", re.sub(WHOLE, "", line)))
    )


def _lines(document: Document) -> Iterable[tuple[int, str]]:
    """Return the numbered lines, or one line if the file is just 65 numbers.

    The contest's judge reads 65 numbers whatever the line breaks, and so do we. A file of 8 or 9 lines is the
    exception, since an uneven row there is more likely a slip.
    """
    text = "".join(piece for _, piece in document.pieces()) if document.length < 1000 else ""
    if re.fullmatch(r"\s*+(?:[0-9]++\s*+){65}", text):
        lines = list(document.lines())
        if len(lines) not in (8, 9):
            return [(lines[0][0], " ".join(text.split()))]
    return document.lines(comments=True)


def read(document: Document) -> Iterator[Record]:
    records = with_hints(_boards_and_hints(document))
    if not document.choices.symbols:
        return records
    return (each._replace(in_digits=False) if isinstance(each, Position) else each for each in records)


def _boards_and_hints(document: Document) -> Iterator[Record | Hint]:
    heading: Row | None = None  # the line with N
    rows: list[Row] = []
    for number, line in _lines(document):
        if is_comment(line):
            hints = hint_in(number, line, is_comment=True) if is_prose(line) else []
            if hints and rows and len(rows) % 8 == 0:
                yield from _boards(heading, rows)
                heading, rows = None, []
            yield from hints
            continue
        words = _SEPARATORS.split(line.strip('[],;"\t '))
        if len(words) >= 8 and "." in line:  # NumPy writes floats as 1. or 1.000e+00.
            words = [re.sub(rf"(?<=[0-9]){WHOLE}$", "", word) for word in words]
        cells = "".join(words)
        if cells in ("01234567", "12345678"):  # This line names the columns.
            continue
        n_line = _N_LINE.fullmatch(line.replace('"', ""))
        on_one_line = len(words) == 65 or (len(words) == 2 and len(words[1]) == 64)
        if len(words) == 65 and (words[0] == "0" or (words[0] in DIGITS and document.choices.symbols)):
            raise ParseError(
                "this line has 65 digits, so its board is the first 64 or the last; "
                "make a table with the board in one column",
                number,
            )
        is_row = 2 * sum(map(cells.count, "0123456789")) > len(cells) >= 2 and "0" <= cells[0] <= "9"
        if n_line or on_one_line or not (is_row or len(words) == len(cells) == 8):
            # Any other text is a title or a caption. It cannot hide a row: the board would have only 7.
            if rows or n_line or on_one_line:
                yield from _boards(heading, rows)
                heading, rows = None, []
            if n_line or on_one_line:
                heading = Row(number, n_line[1] if n_line else words[0])
            elif not is_prose(line):
                yield BadRecord(
                    number, f"{excerpt(line)} is not in the contest format, as the rest of the file is"
                )
            else:
                found = attempt(number, hint_beside_rows, number, line)
                if isinstance(found, BadRecord):
                    yield found
                else:
                    yield from found
            if not on_one_line:
                continue
            cells = "".join(words[1:])
        if len(cells) % 64 == 0:
            rows += [Row(number, cells[start : start + 8]) for start in range(0, len(cells), 8)]
        else:
            # Kept apart, "1 12 0 ..." cannot pass for a row of eight.
            rows.append(
                Row(number, cells if len(words) in (1, len(cells)) or on_one_line else " ".join(words))
            )
    yield from _boards(heading, rows)


def _boards(heading: Row | None, rows: list[Row]) -> Iterator[Record]:
    if not rows and not heading:
        return
    for board in cut_into_boards(rows):
        line = (heading or board[0]).line
        yield attempt(line, _read_board, line, board, heading.cells if heading else None)
        heading = None


def _read_board(line: int, rows: list[Row], n: str | None) -> Position:
    if not rows:
        raise ParseError("there is no board after this N")
    for row in rows:
        if wrong := re.search(r"\S{2,}" if " " in row.cells else "[^012]", row.cells):
            raise ParseError(
                f"a cell is 0 (empty), 1 (black) or 2 (white), not {excerpt(wrong[0])}", row.line
            )
        if len(row.cells) != 8:
            raise ParseError(f"this line has {len(row.cells)} cells, not 8 (a row) or 64 (a board)", row.line)
    if len(rows) != 8:
        raise ParseError(f"the board has {len(rows)} rows, not 8")
    board = "".join(row.cells for row in rows).translate(_PLAIN)
    if n:
        return Position(line, board, "white", n)
    return Position(line, board, None, usual_side="white", in_digits=True)
