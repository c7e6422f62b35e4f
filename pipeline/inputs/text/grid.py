"""Boards drawn as 8 rows of symbols. One tokenizer cuts every row into its label, its cells and a note."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import chain, pairwise
from statistics import median

from ..annotations.hints import notes_of, with_hints
from ..annotations.remarks import Hint, hint_beside_rows, hint_in, read_notes, starts_with_side
from ..document import Document, is_comment
from ..records import BadRecord, ParseError, Position, Record, attempt, excerpt
from ..symbols.squares import DRAWN_SYMBOLS, is_prose, is_ruler, read_drawn_board
from .rows import Row, cut_into_boards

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


def _row(number: int, line: str) -> Row | None:
    """Return the row that a line is meant as, though it may be faulty, or None for any other line."""
    text = unicodedata.normalize("NFKC", line[:200])
    if _BOX_LINE.fullmatch(text):
        return None
    text, found = _fill_boxes(text), None
    if label := _LABEL.match(text):
        found = _cells_and_note(number, text[label.end() :], label[1])
    # A leading 0 may be no label, but Zebra's white disc.
    if not label or (label[1] == "0" and (not found or len(found.cells) < 8)):
        found = _cells_and_note(number, text, "")
    if found and len(found.cells) == 9 and not found.label and re.match(r"\W*[A-Ha-h]\b", text):
        return found._replace(cells=found.cells[1:], label=found.cells[0])
    return found


def _cells_and_note(number: int, text: str, label: str) -> Row | None:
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
    return Row(number, cells, label, re.sub(rf"^[\s\]{_WALLS}]*(?:[0-8](?![0-9]))?", "", note).strip())


def recognises(line: str) -> bool:
    return _row(0, line) is not None


def read(document: Document) -> Iterator[Record]:
    return with_hints(_boards_and_hints(document))


def _boards_and_hints(document: Document) -> Iterator[Position | BadRecord | Hint]:
    rows: list[Row] = []
    texts: dict[int, str] = {}
    # The extra line ends the last board.
    for number, written in chain(document.lines(comments=True), [(0, "end")]):
        line = unicodedata.normalize("NFKC", written).strip()
        if is_comment(written):
            if not is_prose(line) or not (hints := hint_in(number, line, is_comment=True)):
                continue
        elif row := _row(number, line):
            rows.append(row)
            texts[number] = line
            continue
        elif _BOX_LINE.fullmatch(line[:200]) or re.fullmatch(r"[-=|\s]*\+[-+=|\s]*", line[:200]):
            continue
        if rows := _without_rulers(rows, texts):
            for board in cut_into_boards(rows):
                yield attempt(board[0].line, _read_board, board)
        rows, texts = [], {}
        if backwards := _BACKWARDS.get(re.sub(r"\W", "", line).lower()):
            raise ParseError(f"the columns run from {backwards}; write them the other way round", number)
        if is_comment(written):
            yield from hints
        elif not is_prose(line):
            yield BadRecord(number, f"{excerpt(line)} is not a row of a grid, as the rest of the file is")
        else:
            found = attempt(number, hint_beside_rows, number, line)
            if isinstance(found, BadRecord):
                yield found
            else:
                yield from found


def _without_rulers(rows: list[Row], texts: dict[int, str]) -> list[Row]:
    """Drop the lines of dashes. One is kept as an empty row only if it is written as the other rows are."""
    dashes = {number for number, text in texts.items() if len(set(text)) == 1 and is_ruler(text)}
    others = [text for number, text in texts.items() if number not in dashes]
    touching = any(len(text.split()[0]) == 8 for text in others) or len(rows) == len(dashes) >= 8
    return [row for row in rows if row.line not in dashes or (touching and len(row.cells) == 8)]


def _read_board(rows: list[Row]) -> Position:
    for row in rows:
        if len(row.cells) != 8:
            raise ParseError(f"this row has {len(row.cells)} squares, not 8", row.line)
    if len(rows) != 8:
        raise ParseError(f"the board has {len(rows)} rows, not 8")
    labels = "".join(row.label for row in rows)
    if labels.isalpha():
        raise ParseError(f"the rows have the labels {labels}, which name columns; number them 1 to 8")
    if labels not in _NUMBERINGS:
        raise ParseError(f"the rows are numbered {labels}, not 1 to 8")
    board = read_drawn_board("".join(row.cells for row in sorted(rows, key=lambda row: row.label)))
    notes = notes_of([Hint(row.line, read_notes(row.note, board)) for row in rows if row.note])
    # Counts of discs stand on two rows, each of which names one colour.
    unsure = notes.unsure and read_notes("; ".join(row.note for row in rows), board).unsure
    return Position(rows[0].line, board, notes.to_move, notes.n, unsure=unsure)
