"""One board a line: Edax's OBF, Zebra's scripts and board file, NTest's and Corradini's lists."""

import re
from collections.abc import Iterator
from itertools import chain, pairwise

from pipeline.inputs.formats.document import WORTH_ARRAYS, Document, has_content
from pipeline.inputs.formats.records import Fault, Position, Positions, Record, Run, Unreadable, attempt
from pipeline.inputs.formats.remarks import Remark, with_sides
from pipeline.inputs.formats.squares import (
    SYMBOLS,
    is_prose,
    is_ruler,
    read_board,
    read_side,
    side_named,
    side_stated,
)

_PLAIN = re.compile(r"([-XO]{64}) ([XO])(?:;|$)")
_LIKE_A_BOARD = re.compile(rf"(?:[{re.escape(SYMBOLS)}][\s,]{{0,3}}){{24}}")
_WHOLE_BOARD = re.compile(r"(?<![-XO])[-XO]{64} [XO]")
_SCORE = re.compile(r"[-+]?[0-9]{1,2}")


def recognises(line: str) -> bool:
    return bool(_LIKE_A_BOARD.search(line[:300])) and (len(line) == 64 or not is_ruler(line))


def read(document: Document) -> Iterator[Record]:
    return with_sides(_boards_and_remarks(document))


def _lines_and_positions(document: Document) -> Iterator[tuple[int, str] | Positions]:
    if document.length < WORTH_ARRAYS:
        yield from document.lines()
        return
    from pipeline.inputs.formats import bulk

    for item in bulk.lines_and_runs(document, bulk.read_lines):
        if isinstance(item, Run):
            yield item.positions
        elif has_content(line := item[1].strip()):
            yield item[0], line


def _boards_and_remarks(document: Document) -> Iterator[Position | Positions | Fault | Remark]:
    prose_allowed = True  # as a title, and after a remark
    for item, after in pairwise(chain(_lines_and_positions(document), [(0, "")])):
        if isinstance(item, Positions):
            yield item
            continue
        (number, line), next_line = item, "" if isinstance(after, Positions) else after[1]
        if (plain := _PLAIN.match(line)) and not _WHOLE_BOARD.search(line, 66):
            prose_allowed = False
            yield Position(number, plain[1], read_side(plain[2]))
        elif (side := side_stated(line)) and is_prose(line):
            prose_allowed = True
            yield Remark(number, side)
        elif not is_prose(line) or not (prose_allowed or is_ruler(line)) or _is_empty_board(line, next_line):
            prose_allowed = False
            yield attempt(number, _read_line, number, line)


def _is_empty_board(line: str, next_line: str) -> bool:
    """It is told from a ruler by the side to move."""
    return recognises(line) and (
        line[-1] == "*" or (is_prose(next_line) and side_stated(next_line) is not None)
    )


def _read_line(number: int, line: str) -> Position:
    if _WHOLE_BOARD.search(line, 66):
        raise Unreadable("there are two boards on this line; give each its own")
    fields = [field.strip(' \t"') for field in line.split(";", 3)]
    label = None
    if len(fields) > 2 and not recognises(fields[0]) and len(fields[1]) > 24:  # name;board;side;description
        label = fields.pop(0)
    if len(fields) > 1 and side_named(fields[1]):
        fields[0] += " " + fields[1]
    position = read_position(number, fields[0])
    return position._replace(label=label, to_move=position.to_move or side_stated(line[64:]))


def read_position(number: int | None, text: str) -> Position:
    """A board, and perhaps the side to move or a score after it."""
    words = re.split(r'[\s,"]+', text.partition(";")[0].partition("%")[0].strip(' \t,"'))
    # The board is one word, or words of one length. A word of another length never fills a gap in it.
    size = len(words[0])
    board_words = next((at for at, word in enumerate(words) if len(word) != size), len(words))
    board_words = min(board_words, -(-64 // max(size, 1)))
    cells, rest = "".join(words[:board_words]), words[board_words:]
    board = read_board(cells)
    if rest[:1] == ["0"] and "0" in cells:  # Zebra's white
        return Position(number, board, "white")
    if not rest or (_SCORE.fullmatch(rest[0]) and (rest[0] != "0" or set(cells).isdisjoint("XOxo*"))):
        if size == 1 and side_named(cells[-1]):
            raise Unreadable("the line has 64 symbols: a square or the side to move is missing")
        return Position(number, board, next(filter(None, map(side_named, rest)), None))
    if len(rest) > 1 and len(rest[0]) == 1 and side_named(rest[1]):
        raise Unreadable("the board has more than 64 squares")
    return Position(number, board, read_side(rest[0]))
