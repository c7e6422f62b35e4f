"""One board a line: Edax's OBF and FEN, Zebra's scripts and board file, NTest's and Corradini's lists."""

import math
import re
from collections.abc import Iterator
from itertools import chain, islice, pairwise
from typing import NamedTuple

import numpy as np

from ....solver.rules.notation import Side
from ...options.table import column_given
from ...support.memo import memoised
from ...support.wording import worded
from ..alike import FEWEST_TEXTS, read_alike, squares_in
from ..annotations.hints import with_hints
from ..annotations.remarks import Hint, hint_in, led_to, plainly_states_the_side, read_notes
from ..batch import Batch
from ..document import Document, has_content, is_comment
from ..records import BadRecord, Game, ParseError, Position, Record, Unsure, attempt, excerpt
from ..symbols import fen
from ..symbols.squares import (
    SPREADSHEET_ERROR,
    SYMBOLS,
    is_prose,
    is_ruler,
    read_board,
    read_side,
    side_named,
)
from . import transcript

NAME = "one board a line"

# This matches a line as Edax writes it: 64 squares, the side, and perhaps scores, as in `X; F5:+0;`.
_PLAIN = re.compile(r"([-XO]{64}) ([XO])(?:;(?: ?[A-H][1-8]:[-+]?[0-9]+;)*)?")
# This matches 24 squares in a row, so that a damaged board is still known for one.
_LIKE_A_BOARD = re.compile(rf"(?:[{re.escape(SYMBOLS)}][\s,]{{0,3}}){{24}}")
_WHOLE_BOARD = re.compile(r"(?<![-XO])[-XO]{64}(?![-XO])")
_SCORE = re.compile(r"[-+]?[0-9]{1,2}(?:\.[0-9]+)?")
_WORD = re.compile(r'[^\s,"]+')
_LINES_TO_JUDGE_BY = 200


class Dialect(NamedTuple):
    """What one line cannot show, but the rest of its file can."""

    side_may_touch: bool = True  # A 65th symbol is the side to move, and no slip or square.
    zero_is_score: bool = True  # A 0 after the board is a score, and not Zebra's white.
    numbers_may_be_sides: bool = False  # The boards are followed only by 0 and 1, or by 1 and 2.


_USUAL_DIALECT = Dialect()


@memoised
def recognises(line: str) -> bool:
    like_a_board = _LIKE_A_BOARD.search(line[:300]) and (len(line) == 64 or not is_ruler(line))
    return bool(like_a_board or fen.recognises(line))


def is_plain(line: str) -> bool:
    return bool(_PLAIN.fullmatch(line))


def read(document: Document) -> Iterator[Batch]:
    return with_hints(_boards_and_hints(document, _dialect(document)))


def _dialect(document: Document) -> Dialect:
    lines = [
        _WORD.findall(line[:80].partition(";")[0]) for _, line in document.first_lines[:_LINES_TO_JUDGE_BY]
    ]
    boards = [(words[0], "".join(words[1:2])) for words in lines if words and len(words[0]) in (64, 65)]
    after_boards = {after for cells, after in boards if len(cells) == 64}
    sides_touch = all(
        side_named(cells[64:]) or (len(cells) == 64 and side_named(after)) for cells, after in boards
    )
    return Dialect(sides_touch, after_boards.isdisjoint("Xx*"), after_boards in ({"0", "1"}, {"1", "2"}))


def _lines_and_batches(document: Document, dialect: Dialect) -> Iterator[tuple[int, str] | Batch]:
    """Yield each line that is not blank, with its number, but long runs of boards as batches."""
    for first, piece in document.pieces():
        lines = list(map(str.strip, piece.removesuffix("\n").split("\n")))
        done = 0
        for run, batch in _runs_of_boards(first, lines, dialect):
            yield from _with_content(first + done, lines[done : run.start])
            yield batch
            done = run.stop
        yield from _with_content(first + done, lines[done:])


def _with_content(first: int, lines: list[str]) -> Iterator[tuple[int, str]]:
    return (each for each in enumerate(lines, first) if has_content(each[1], comments=True))


def _runs_of_boards(first: int, lines: list[str], dialect: Dialect) -> Iterator[tuple[slice, Batch]]:
    """Yield the long runs of lines that are each a board or blank, with their boards."""

    def parse(at: int) -> Record | None:
        is_a_board = not is_comment(lines[at]) and _holds_a_record(lines[at])
        return attempt(None, _read_line, 0, lines[at], dialect) if is_a_board else None

    if len(lines) < FEWEST_TEXTS:
        return
    batch, are_read = read_alike(squares_in(lines), first + np.arange(len(lines)), parse)
    others = [at for at in np.flatnonzero(~are_read).tolist() if lines[at]]
    for before, after in pairwise([-1, *others, len(lines)]):
        run = slice(before + 1, after)
        if after - before > FEWEST_TEXTS and are_read[run].any():
            yield run, batch.take(run.start + np.flatnonzero(are_read[run]))


def _holds_a_record(line: str) -> bool:
    return not is_prose(line) or fen.recognises(line)


def _boards_and_hints(document: Document, dialect: Dialect) -> Iterator[Record | Batch | Hint]:
    prose_allowed = True  # Prose may stand in a title, and after a hint.
    for item, after in pairwise(chain(_lines_and_batches(document, dialect), [(0, "")])):
        if isinstance(item, Batch):
            prose_allowed = False
            yield item
            continue
        (number, line), next_line = item, "" if isinstance(after, Batch) else after[1]
        if plain := _PLAIN.fullmatch(line):
            prose_allowed = False
            yield Position(number, plain[1], read_side(plain[2]))
        elif is_comment(line):
            if is_prose(line):
                yield from hint_in(number, line, is_comment=True)
        elif _holds_a_record(line) or _is_empty_board(line, next_line):
            prose_allowed = False
            yield attempt(number, _read_line, number, line, dialect)
        elif isinstance(hints := attempt(number, hint_in, number, line), BadRecord):
            yield hints
        elif hints or prose_allowed or is_ruler(line):
            prose_allowed |= bool(hints)
            yield from hints
        else:
            yield attempt(number, _read_line, number, line, dialect)


def _is_empty_board(line: str, next_line: str) -> bool:
    """Say whether a line of dashes is an empty board. Unlike a ruler, that has a side to move."""
    return recognises(line) and (
        line[-1] == "*"
        or (is_prose(next_line) and read_notes(next_line, is_comment=True).to_move is not None)
    )


def _read_line(number: int, line: str, dialect: Dialect) -> Position | Game:
    fields = [field.strip(' \t"') for field in line.split(";", 2)]
    if len(fields) > 2 and not recognises(fields[0]) and len(fields[1]) > 24:  # name;board;side;description
        record = read_position(number, line.partition(";")[2], dialect, f"{fields[0]};")
        return record._replace(label=fields[0])
    return read_position(number, line, dialect)


def read_position(
    number: int | None, text: str, dialect: Dialect = _USUAL_DIALECT, name: str = ""
) -> Position | Game:
    """Read a board and what follows it: the side to move, scores, notes, or the moves of a game.

    In a list that gives each board a `name`, the notes are a description, and so count as a comment.
    """
    if left := SPREADSHEET_ERROR.match(text := text.lstrip(' \t,"')):
        raise ParseError(
            f"a spreadsheet took the board for a formula, and left {excerpt(left[0])} in its place; "
            "give the column the format Text, or put ' before each board, and enter the boards again"
        )
    text, _, comment = text.partition("%")
    if len(_WHOLE_BOARD.findall(text)) > 1:
        raise ParseError(
            worded(
                "there are two boards on this line; give each its own. "
                "If this is a table with no header, choose a column by its number, as in {}",
                column_given("board", "2"),
            )
        )
    board, side, tail = _board_and_side(text, dialect)
    moves = transcript.moves_alone(tail)
    is_game = bool(moves) and not led_to(moves, board)
    in_tail = read_notes("" if moves else tail, board, is_comment=bool(name))
    in_comment = read_notes(f"{name} {comment}", is_comment=True)
    first_words = _WORD.findall(tail.partition(";")[0])
    fields = [field.strip(' \t,"') for field in tail.split(";")]
    lone_words = [*first_words, *fields]
    sides = {side, in_tail.to_move}
    if side:  # The side's own field wins over a remark that merely mentions a colour.
        sides = {side, in_tail.to_move if plainly_states_the_side(tail) else None}
        lone_words = [*(word for word in first_words if len(word) == 1), *fields]
    if not in_tail.to_move:
        sides.update(map(side_named, lone_words))
    sides.discard(None)
    if len(sides) > 1:
        raise ParseError(f"{excerpt(tail.strip(' ,;'))} leaves it open which side is to move")
    side = sides.pop() if sides else in_comment.to_move
    n = in_tail.n or in_comment.n
    if is_game:
        if not side:
            raise ParseError("moves follow the board, so the side to move must stand between them")
        return Game(number, moves, board, side, n)
    unsure = in_tail.unsure or in_comment.unsure
    if dialect.numbers_may_be_sides:
        unsure = Unsure("the number after each board may be its side; write X or O, or + before a score")
    return Position(number, board, side, n, unsure=None if side else unsure)


def _board_and_side(text: str, dialect: Dialect) -> tuple[str, Side | None, str]:
    """Return the board, the side if that follows at once, and the rest of the text."""
    words = list(islice(_WORD.finditer(text.partition(";")[0]), 67))
    if not words:
        raise ParseError("the line has no board before its ;")
    # The board is one word, or words of one length. A word of another length never fills a gap in it.
    size = len(words[0][0])
    count = next((at for at, word in enumerate(words) if len(word[0]) != size), len(words))
    count = 1 if fen.recognises(text) else min(count, math.ceil(64 / size))
    cells, rest = "".join(word[0] for word in words[:count]), [word[0] for word in words[count:]]
    tail = text[words[count - 1].end() :]
    if size == 65 and dialect.side_may_touch and side_named(cells[-1]) and not (rest and side_named(rest[0])):
        return read_board(cells[:-1]), side_named(cells[-1]), tail
    board = fen.read_placement(cells) if fen.recognises(text) else read_board(cells)
    if rest[:1] == ["0"] and "0" in cells:  # This 0 is Zebra's white.
        return board, "white", text[words[count].end() :]
    if not rest and (field := re.match(r'[\s"]*;[\s"]*(\w+|\*)[\s"]*(?=;|$)', tail)) and side_named(field[1]):
        return board, side_named(field[1]), tail[field.end() :]
    if not rest or (_SCORE.fullmatch(rest[0]) and (rest[0] != "0" or dialect.zero_is_score or "." in cells)):
        if size == 1 and side_named(cells[-1]):
            raise ParseError("the line has 64 symbols: a square or the side to move is missing")
        return board, None, tail
    if len(rest) > 1 and len(rest[0]) == 1 and side_named(rest[1]):
        raise ParseError("the board has more than 64 squares")
    return board, read_side(rest[0]), text[words[count].end() :]
