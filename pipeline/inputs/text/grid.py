"""Boards drawn as 8 rows of symbols. One tokenizer cuts every row into its label, its cells and a note."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from ...support.memo import memoised
from ..annotations.hints import with_hints
from ..annotations.notes import notes_of
from ..annotations.remarks import Hint, findings_beside_rows, hint_in, read_notes, starts_with_side
from ..batch import Batch
from ..document import Document, has_content, is_comment
from ..records import BadRecord, ParseError, Position, attempt, excerpt
from ..symbols.squares import DRAWN_SYMBOLS, is_prose, is_ruler, read_drawn_board
from .rows import Cutter, Drawn, Row, with_rows_gathered

NAME = "grids"

_WALLS = "|│┃║"
# A token is a run of anything but separators, walls, and the marks that make a symbol an emoji or not.
_TOKEN = re.compile(rf"[^\s,;\"'\[\]{_WALLS}\ufe0e\ufe0f]+")
# This matches a row's number, as in "4 - -", "|4|" and "4) - -". A dot after it may be a cell instead.
_LABEL = re.compile(r"\W*?([0-8])(?![0-9])[:)]?(?:\.(?=\s+\S\S|\s\s))?")
# This matches a line between rows, such as "+---+---+" or "├───┼───┤".
_BOX_LINE = re.compile(r"\+(?:[-=]+\+)+|-+\+-{8,}|[\s\u2500\u2501\u2504-\u2550\u2552-\u257f]+")
# This matches the start of a note that looks like a ninth cell, as in "- Black" or "X 12".
_LEAD_IN = re.compile(r"[-#%*]\s+[A-Za-z]|[XO]\s[0-9]{2}")
# This matches a numbered row that has discs and blanks, such as "4    O   O *", perhaps before a note.
_ROW_OF_DISCS = re.compile(r"([1-8])((?: +[XO*@●○BW](?= |$))*)(?:$| {2,}(?![-.+_·□] ))")
_BACKWARDS = {"hgfedcba": "h to a", "87654321": "8 to 1", "76543210": "7 to 0"}
_NUMBERINGS = ("", "12345678", "87654321", "01234567", "76543210")
_FEWEST_CELLS, _MOST_CELLS = 6, 10  # in a line that is meant as a row


def _is_cells(token: str) -> bool:
    """Say whether a token is cells. One symbol may be unknown, which later gets an error of its own."""
    unknown = sum(symbol not in DRAWN_SYMBOLS for symbol in token)
    return unknown == 0 or (unknown == 1 and (len(token) == 1 or len(token) >= _FEWEST_CELLS))


def _fill_boxes(text: str) -> str:
    """Return the row with a dash in each blank box.

    A row whose boxes differ in width is returned as it is, since a narrow box has lost its disc.
    """
    before, *boxes = re.split(f"[{_WALLS}]", text)
    if len(boxes) != 9 or len(set(map(len, boxes[:-1]))) > 1:
        return text
    after = boxes.pop()
    return "|".join([before, *(box if box.strip() else "-".center(len(box)) for box in boxes), after])


def _row(line: str) -> Row | None:
    """Return the row that a line is meant as, though it may be faulty, or None for any other line."""
    text = unicodedata.normalize("NFKC", line[:200])
    if _BOX_LINE.fullmatch(text):
        return None
    text, found = _fill_boxes(text), None
    if label := _LABEL.match(text):
        found = _cells_and_note(text[label.end() :], label[1])
    # A leading 0 may be no label, but Zebra's white disc.
    if not label or (label[1] == "0" and (not found or len(found.cells) < 8)):
        found = _cells_and_note(text, "")
    if found and len(found.cells) == 9 and not found.label and re.match(r"\W*[A-Ha-h]\b", text):
        return found._replace(cells=found.cells[1:], label=found.cells[0])
    return found


def _cells_and_note(text: str, label: str) -> Row | None:
    tokens = []
    for token in _TOKEN.finditer(text):
        if not _is_cells(token[0]):
            break
        tokens.append(token)
    gaps = [after.start() - before.end() for before, after in pairwise(tokens)]
    # A note may begin with what looks like a cell. It follows the row's number, or stands apart.
    has_note = bool(tokens and _TOKEN.search(text, tokens[-1].end()))
    for at, token in enumerate(tokens[1:], 1):
        is_number = token[0] == label or (
            token[0] in "12345678" and sum(len(each[0]) for each in tokens[:at]) >= 8
        )
        stands_apart = gaps[at - 1] > median(gaps) + 1 or len(tokens[0][0]) >= _FEWEST_CELLS
        begins_a_hint = text[token.end() : token.end() + 2] != "  " and starts_with_side(
            text[token.start() :]
        )
        leads_a_note = at == len(tokens) - 1 == 8 and _LEAD_IN.match(text, token.start())
        if is_number or (has_note and (stands_apart or begins_a_hint or leads_a_note)):
            del tokens[at:]
            break
    cells, note = "".join(token[0] for token in tokens), text[tokens[-1].end() :] if tokens else ""
    cells = cells[:-1] if len(cells) == 9 and cells[-1] in (label or "12345678") else cells
    unknown = sum(symbol not in DRAWN_SYMBOLS for symbol in cells)
    is_lettered = len(cells) == 9 and not label and cells[0].isalpha()
    most_unknown = 2 if is_lettered else 1
    if not _FEWEST_CELLS <= len(cells) <= _MOST_CELLS or unknown > most_unknown or cells.isdigit():
        return None
    return Row(cells, label, re.sub(rf"^[\s\]{_WALLS}]*(?:[0-8](?![0-9]))?", "", note).strip())


@memoised
def recognises(line: str) -> bool:
    return _row(line) is not None


def refuse_blank_squares(lines: Sequence[tuple[int, str]]) -> None:
    """Raise one error for a file of numbered rows whose empty squares are blanks, which cannot be counted."""
    for at, (number, line) in enumerate(lines):
        if line[0] != "1":
            continue
        rows = [_ROW_OF_DISCS.match(text) for _, text in lines[at : at + 8]]
        if [row and row[1] for row in rows] == list("12345678"):
            discs = [len(row[2].split()) for row in rows if row]
            if sum(discs) >= 4 and sum(count < 8 for count in discs) > 1:
                raise ParseError("the grid's empty squares are blanks; write - or . for each of them", number)


class _Title(NamedTuple):
    """Any text that is not a row. It ends the board above it."""

    findings: Sequence[Hint | BadRecord]  # Their lines are 0.
    backwards: str | None = None  # It names the columns, in this order.


@memoised
def _classified(written: str) -> Row | _Title | None:
    written = written.strip()
    if not has_content(written, comments=True):
        return None
    line = unicodedata.normalize("NFKC", written).strip()
    backwards = _BACKWARDS.get(re.sub(r"\W", "", line).lower())
    if is_comment(written):
        hints = hint_in(0, line, is_comment=True) if is_prose(line) else []
        return _Title(hints, backwards) if hints else None
    if row := _row(line):
        return row._replace(
            is_dashes=len(set(line)) == 1 and is_ruler(line), cells_touch=len(line.split()[0]) == 8
        )
    if _BOX_LINE.fullmatch(line[:200]) or re.fullmatch(r"[-=|\s]*\+[-+=|\s]*", line[:200]):
        return None
    if is_prose(line):
        return _Title(findings_beside_rows(line), backwards)
    return _Title(
        [BadRecord(0, f"{excerpt(line)} is not a row of a grid, as the rest of the file is")], backwards
    )


def read(document: Document) -> Iterator[Batch]:
    return with_hints(_boards_and_hints(document))


def _boards_and_hints(document: Document) -> Iterator[Position | BadRecord | Hint]:
    cutter = Cutter()
    for number, item in with_rows_gathered(document.pieces(), _classified):
        if isinstance(item, list):
            yield from _boards(cutter.add(number, item))
            continue
        if cutter.waiting:
            yield from _boards(cutter.flush())
        if item.backwards:
            raise ParseError(f"the columns run from {item.backwards}; write them the other way round", number)
        for finding in item.findings:
            yield finding._replace(line=number)
    yield from _boards(cutter.flush())


def _boards(drawn: Iterable[Drawn]) -> Iterator[Position | BadRecord]:
    for lines, rows in drawn:
        yield attempt(lines[0], _read_board, lines, rows)


def _read_board(lines: Sequence[int], rows: Sequence[Row]) -> Position:
    cells, labels, notes, *_ = zip(*rows, strict=True)
    if set(map(len, cells)) != {8}:
        line, faulty = next((line, each) for line, each in zip(lines, cells, strict=True) if len(each) != 8)
        raise ParseError(f"this row has {len(faulty)} squares, not 8", line)
    if len(rows) != 8:
        raise ParseError(f"the board has {len(rows)} rows, not 8")
    numbering = "".join(labels)
    if numbering.isalpha():
        raise ParseError(f"the rows have the labels {numbering}, which name columns; number them 1 to 8")
    if numbering not in _NUMBERINGS:
        raise ParseError(f"the rows are numbered {numbering}, not 1 to 8")
    board = read_drawn_board("".join(cells if labels[0] <= labels[-1] else reversed(cells)))
    if not any(notes):
        return Position(lines[0], board, None)
    said = notes_of(
        [Hint(line, read_notes(note, board)) for line, note in zip(lines, notes, strict=True) if note]
    )
    # Counts of discs stand on two rows, each of which names one colour.
    unsure = said.unsure and read_notes("; ".join(notes), board).unsure
    return Position(lines[0], board, said.to_move, said.n, unsure=unsure)
