"""One board a line: Edax's OBF and its relatives."""

import re
from collections.abc import Iterator

from pipeline.formats.records import Document, Fault, Position, Record, Unreadable
from pipeline.formats.squares import SYMBOLS, read_board, read_side, side_named

_CELL = f"[{re.escape(SYMBOLS)}]"
_PLAIN = re.compile(r"([-XO]{64}) ([XO])(?:;|$)")
_RULER = re.compile(r"([-*.])\1*")
_LIKE_A_BOARD = re.compile(rf"(?:{_CELL}[\s,]{{0,3}}){{24}}")


def recognises(line: str) -> bool:
    return bool(_LIKE_A_BOARD.search(line[:300])) and not _RULER.fullmatch(line)


def read(document: Document) -> Iterator[Record]:
    started = False
    for number, line in document.lines():
        if plain := _PLAIN.match(line):
            started = True
            yield Position(number, plain[1], read_side(plain[2]))
        elif started := started or recognises(line):  # what comes before is a title
            try:
                yield read_line(number, line)
            except Unreadable as error:
                yield Fault(number, str(error))


def read_line(number: int | None, line: str) -> Position:
    words = re.split(r"[\s,]+", line.partition(";")[0].partition("%")[0].strip())
    # The board is one word, or words of one length. A word of another length never fills a gap in it.
    size = len(words[0])
    board_words = next((at for at, word in enumerate(words) if len(word) != size), len(words))
    board_words = min(board_words, -(-64 // max(size, 1)))
    board, rest = read_board("".join(words[:board_words])), words[board_words:]
    if not rest:
        if size == 1 and side_named(words[-1]):
            raise Unreadable("the line has 64 symbols: a square or the side to move is missing")
        return Position(number, board, None)
    if len(rest) > 1 and len(rest[0]) == 1 and side_named(rest[1]):
        raise Unreadable("the board has more than 64 squares")
    return Position(number, board, read_side(rest[0]))
