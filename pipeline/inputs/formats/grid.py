"""Boards drawn as 8 rows of symbols, with or without coordinates."""

import re
from collections.abc import Iterator
from itertools import chain

from pipeline.inputs.formats.document import Document
from pipeline.inputs.formats.records import Fault, Position, Record, Unreadable, attempt, excerpt
from pipeline.inputs.formats.remarks import Remark, with_sides
from pipeline.inputs.formats.rows import Row, cut_into_boards
from pipeline.inputs.formats.squares import SYMBOLS, is_prose, is_ruler, read_board, side_stated
from solver.notation import Side

_ALIASES = str.maketrans("@●○_·", "XXO--", '|,;" \t\xa0')
_ROW = re.compile(r"(?P<label>[1-8](?![0-9]))?[:)]?(?P<cells>.*?)(?:(?<![0-9])[1-8](?:\s.*)?)?")
_SYMBOL = re.compile(f"[{re.escape(SYMBOLS)}]")


def _row(number: int, line: str) -> Row | None:
    """A line that is meant as a row, though it may be a faulty one."""
    parts = _ROW.fullmatch(line[:200])
    assert parts
    cells = parts["cells"].strip()
    if cells.count("|") == 9:  # boxes, of which the empty ones may be blank
        boxes = cells.split("|")[1:-1]
        blank = "-" if len(set(map(len, boxes))) == 1 else ""  # a narrow box has lost its disc
        cells = "".join(box.strip() or blank for box in boxes)
    elif remark := re.search(r"\s+(\S+\s+to\s+(move|play)\b.*)", cells, re.IGNORECASE):
        cells = cells[: remark.start()]
    cells = cells.translate(_ALIASES)
    if 6 <= len(cells) <= 10 and len(_SYMBOL.findall(cells)) >= len(cells) - 1 and not cells.isdigit():
        return Row(number, cells, parts["label"] or "")
    return None


def recognises(line: str) -> bool:
    return _row(0, line) is not None


def read(document: Document) -> Iterator[Record]:
    return with_sides(_boards_and_remarks(document))


def _boards_and_remarks(document: Document) -> Iterator[Position | Fault | Remark]:
    rows: list[Row] = []
    texts: dict[int, str] = {}
    for number, line in chain(document.lines(), [(0, "end")]):
        if row := _row(number, line):
            rows.append(row)
            texts[number] = line
            continue
        if re.fullmatch(r"[-+=|\s]*\+[-+=|\s]*", line[:200]):  # the lines of a box
            continue
        if rows := _without_rulers(rows, texts):
            for board in cut_into_boards(rows):
                sides = {side for row in board if (side := side_stated(texts[row.line]))}
                yield attempt(board[0].line, _read_board, board, sides)
        rows, texts = [], {}
        if side := side_stated(line):
            yield Remark(number, side)
        elif re.sub(r"\W", "", line).lower() == "hgfedcba":
            raise Unreadable("the columns run from h to a; write them from a to h", number)
        elif not is_prose(line):
            yield Fault(number, f"{excerpt(line)} is not a row of a grid, as the rest of the file is")


def _without_rulers(rows: list[Row], texts: dict[int, str]) -> list[Row]:
    """A line of dashes is an empty row only if it is written as the other rows are."""
    dashes = {number for number, text in texts.items() if len(set(text)) == 1 and is_ruler(text)}
    others = [text for number, text in texts.items() if number not in dashes]
    touching = any(len(text.split()[0]) == 8 for text in others) or len(rows) == len(dashes) >= 8
    return [row for row in rows if row.line not in dashes or (touching and len(row.cells) == 8)]


def _read_board(rows: list[Row], sides: set[Side]) -> Position:
    for row in rows:
        if len(row.cells) != 8:
            raise Unreadable(f"this row has {len(row.cells)} squares, not 8", row.line)
    if len(rows) != 8:
        raise Unreadable(f"the board has {len(rows)} rows, not 8")
    labels = "".join(row.label for row in rows)
    if labels not in ("", "12345678", "87654321"):
        raise Unreadable(f"the rows are numbered {labels}, not 1 to 8")
    if len(sides) > 1:
        raise Unreadable("both sides are said to be to move")
    cells = "".join(row.cells for row in sorted(rows, key=lambda row: row.label))
    if not set(cells).isdisjoint("XxBb") and set(cells).isdisjoint("-."):
        cells = cells.replace("*", "-")  # beside another symbol for black and no other for empty
    return Position(rows[0].line, read_board(cells), next(iter(sides), None))
