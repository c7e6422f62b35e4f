"""Boards drawn as 8 rows of symbols, with or without coordinates."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain

from pipeline.formats.records import Document, Fault, Position, Record, Unreadable, attempt, excerpt
from pipeline.formats.rows import Row, cut_into_boards
from pipeline.formats.squares import SYMBOLS, is_prose, read_board, side_stated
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
    elif remark := re.search(r"\s+(\S+ to (move|play)\b.*)", cells, re.IGNORECASE):
        cells = cells[: remark.start()]
    cells = cells.translate(_ALIASES)
    if 6 <= len(cells) <= 10 and len(_SYMBOL.findall(cells)) >= len(cells) - 1 and not cells.isdigit():
        return Row(number, cells, parts["label"] or "")
    return None


def recognises(line: str) -> bool:
    return _row(0, line) is not None


@dataclass
class _Drawing:
    rows: list[Row]
    sides: set[Side] = field(default_factory=set)


def read(document: Document) -> Iterator[Record]:
    # Remarks on the side to move stand above their boards if the file starts with one, and otherwise below.
    remarks_above: bool | None = None
    rows: list[Row] = []
    beside: dict[int, Side] = {}
    above: set[Side] = set()
    last: _Drawing | None = None
    for number, line in chain(document.lines(), [(0, "end")]):
        row, side = _row(number, line), side_stated(line)
        if row:
            rows.append(row)
            beside |= {number: side} if side else {}
            remarks_above = bool(remarks_above)
            continue
        if re.fullmatch(r"[-+=|\s]*\+[-+=|\s]*", line[:200]):  # the lines of a box
            continue
        for index, board in enumerate(cut_into_boards(rows) if rows else ()):
            if last:
                yield attempt(last.rows[0].line, _read_drawing, last)
            last = _Drawing(board, {beside[row.line] for row in board if row.line in beside})
            last.sides |= above if index == 0 else set()
        if rows:
            rows, beside, above = [], {}, set()
        if side and last and not remarks_above:
            last.sides.add(side)
        elif side:
            remarks_above = True
            above.add(side)
        elif re.sub(r"\W", "", line).lower() == "hgfedcba":
            raise Unreadable("the columns run from h to a; write them from a to h", number)
        elif not is_prose(line):
            yield Fault(number, f"{excerpt(line)} is not a row of a grid, as the rest of the file is")
    if last:
        yield attempt(last.rows[0].line, _read_drawing, last)


def _read_drawing(drawing: _Drawing) -> Position:
    rows = drawing.rows
    for row in rows:
        if len(row.cells) != 8:
            raise Unreadable(f"this row has {len(row.cells)} squares, not 8", row.line)
    if len(rows) != 8:
        raise Unreadable(f"the board has {len(rows)} rows, not 8")
    labels = "".join(row.label for row in rows)
    if labels not in ("", "12345678", "87654321"):
        raise Unreadable(f"the rows are numbered {labels}, not 1 to 8")
    if len(drawing.sides) > 1:
        raise Unreadable("both sides are said to be to move")
    cells = "".join(row.cells for row in sorted(rows, key=lambda row: row.label))
    if not set(cells).isdisjoint("XxBb") and set(cells).isdisjoint("-."):
        cells = cells.replace("*", "-")  # beside another symbol for black and no other for empty
    return Position(rows[0].line, read_board(cells), next(iter(drawing.sides), None))
