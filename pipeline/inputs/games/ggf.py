"""Games in GGF, the format of the GGS server: (;GM[Othello]BO[...]B[d3]W[c5];)"""

import re
from collections.abc import Iterator
from datetime import UTC, datetime

from ....solver.rules.bitboard import PASS
from ....solver.rules.games import BY_BLACK, BY_WHITE
from ...support.memo import memoised
from ..batch import Batch, batched
from ..document import MAX_LINE_LENGTH, Document, too_long
from ..fields import Picker
from ..records import BadRecord, Game, ParseError, Record, attempt, excerpt
from ..symbols.results import winner_by
from ..symbols.squares import MOVE, MOVE_FLAGS, is_prose, read_board, read_moves, read_side
from ..window import TextWindow
from .properties import moves_with_sides

NAME = "GGF"

# This matches a run of moves, such as "B[f5]W[d6//1.5]", or else any one property, such as "PB[Ann]".
_PROPERTY = re.compile(r"((?>(?:\s*+[BW]\[[A-Ha-h][1-8](?:/[^][]*+)?\])+))|\s*+([A-Za-z]{1,8})\[([^\]]*+)\]")
# This matches the move in a value such as "d6//1.5", where a score and a time may follow.
_MOVE = re.compile(rf"\s*({MOVE})\s*(?:/|$)", MOVE_FLAGS)
# This matches the start of a game, as in "(;GM[".
_OPENING = re.compile(r"\(;\s*[A-Za-z]{1,8}\[")
# This matches Black's margin, as in "+4.000" and "-64.00:r". The letters say why the game ended early.
_RESULT = re.compile(r"([-+]?[0-9]{1,3}(?:\.[0-9]*)?)(?::([a-z]))?", re.IGNORECASE)
_RESIGNED, _TIMED_OUT, _ADJOURNED = "rtl"
_USED_PROPERTIES = ("gm", "bo", "pb", "pw", "pc", "dt")
# A game's type is its size and some letters, as in "s8ar20". The letter a stands for anti-Othello.
_ANTI_TYPE = re.compile("[0-9bkrsw]*a[0-9bkrsw]*", re.IGNORECASE)


@memoised
def recognises(line: str) -> bool:
    return bool(_OPENING.search(line[:300])) or line == "(;"


def read(document: Document) -> Iterator[Batch]:
    return batched(_games(document))


def _games(document: Document) -> Iterator[Record]:
    window, picker = TextWindow(document), document.picker(_USED_PROPERTIES)
    line, between = 1, window.skip_to(_OPENING)
    while True:
        if ";)" in between or re.search(r"\b[BW]\[", between) or not is_prose(between.strip()):
            yield BadRecord(line, f"{excerpt(between.strip())} is outside any game; a game starts with (;")
        if window.is_at_the_end:
            return
        line = window.line
        window.move_to(window.at + len("(;"))
        body, closed, between = window.skip_to(_OPENING).partition(";)")
        if len(body) > MAX_LINE_LENGTH:
            yield BadRecord(line, str(too_long("game")))
        elif closed:
            yield attempt(line, _read_game, line, body, picker)
        else:
            yield BadRecord(line, "the game is cut short: it has no ;)")


def _read_game(line: int, body: str, picker: Picker) -> Game:
    properties: dict[str, str] = {}
    moves, position = bytearray(), 0
    while found := _PROPERTY.match(body, position):
        position = found.end()
        if found[1]:
            moves += moves_with_sides(found[1])
            continue
        name, value = found[2].upper(), found[3]
        if name in ("AB", "AW", "AE", "PL") or (name == "BO" and name in properties):
            _check_is_othello(properties)
            raise ParseError(f"{name} may change the start, which in GGF is one BO[...]")
        if name not in ("B", "W"):
            properties[name] = value.strip()
        elif move := _MOVE.match(value):
            moves.append(read_moves(move[1])[0] + (BY_BLACK if name == "B" else BY_WHITE))
        else:
            _check_is_othello(properties)
            number = sum(code % BY_BLACK != PASS for code in moves) + 1
            raise ParseError(f"move {number}, {excerpt(value)}, is not a square from a1 to h8")
    _check_is_othello(properties)
    if body[position:].strip():
        raise ParseError(f"{excerpt(body[position:].strip())} is not a property such as B[d3]")
    if "BO" not in properties:
        raise ParseError("the game has no starting board, BO[...]")
    start = "".join(properties["BO"].split()).removeprefix("8")
    date = properties.get("DT") or None
    if date and re.fullmatch("[0-9]{9,10}", date):  # This is a Unix time.
        date = f"{datetime.fromtimestamp(int(date), UTC):%Y.%m.%d}"
    board, to_move = read_board(start[:-1].replace("*", "X")), read_side(start[-1:])
    black, white, event = (properties.get(name) or None for name in ("PB", "PW", "PC"))
    is_anti = bool(_ANTI_TYPE.fullmatch(properties.get("TY", "")))
    return Game(
        line,
        bytes(moves),
        board,
        to_move,
        black=black,
        white=white,
        event=event,
        date=date,
        is_anti=is_anti,
        result=_winner(properties.get("RE", "")),
        kept=picker.kept_among(properties),
    )


def _winner(text: str) -> str | None:
    if not (result := _RESULT.fullmatch(text)):
        return None
    margin, ending = float(result[1]), (result[2] or "").lower()
    if ending == _ADJOURNED or (ending in (_RESIGNED, _TIMED_OUT) and not margin):
        return None
    return winner_by(margin)


def _check_is_othello(properties: dict[str, str]) -> None:
    """Raise ParseError if the properties name another game, or another size of board."""
    if properties.get("GM", "othello").lower() not in ("othello", "reversi"):
        raise ParseError(f"GM is {excerpt(properties['GM'])}, not Othello")
    for name in ("BO", "TY"):
        if (size := re.search("[0-9]{1,9}", properties.get(name, "")[:9])) and size[0] != "8":
            raise ParseError(f"the board is {size[0]}x{size[0]}, not 8x8")
