"""Games in SGF: (;GM[2]SZ[8];B[f5];W[d6]). Of a tree of variations, the first line is the game."""

import codecs
import re
from collections.abc import Iterator

import webencodings

from ....solver.rules.bitboard import PASS
from ....solver.rules.games import BY_BLACK, BY_WHITE
from ....solver.rules.notation import START
from ..annotations.remarks import read_notes
from ..batch import Batch, batched
from ..document import MAX_LINE_LENGTH, Document, too_long
from ..fields import Picker
from ..records import BadRecord, Game, ParseError, Position, Record, attempt, excerpt
from ..symbols import fen
from ..symbols.squares import is_prose, read_side
from ..window import TextWindow
from .properties import moves_with_sides

NAME = "SGF"

_OPENING = re.compile(r"\(\s*;")
# This matches the start of a game, as in "(;GM[", but not that of a variation.
_ROOT = re.compile(r"\s{0,9}\(\s*;\s*(?:GM|GaMe|FF|CA|AP|SZ)\s*\[")
# This matches a value in square brackets, in which a backslash escapes the next character.
_VALUE = r"\[((?>(?:[^\]\\]+|\\.)*))\]"
_MOVES = r"(?>(?:(?:;\s*+)?[BW]\[[A-Ha-h][1-8a-h]\]\s*+(?!\[))+)"
# A token is a run of moves such as ";B[f5];W[d6]", a parenthesis, a semicolon, or a property with its values,
# such as "AB[d5][e4]".
_TOKEN = re.compile(
    rf"\s*(?:(?P<moves>{_MOVES})|(?P<mark>[();])|(?P<name>[A-Za-z]{{1,20}})\s*(?P<values>(?>(?:{_VALUE}\s*)+)))",
    re.DOTALL,
)
_RUN_OF_MOVES = ";"  # This stands in for a property's name.
# This matches "GM[2", "FF[" and "SZ[".
_SIGN_OF_SGF = re.compile(r"\bGa?Me?\s*\[\s*[0-9]|\b(?:FF|SZ)\s*\[")
_PASSES = ("", "pa", "pp", "pass", "tt", "@@", "@@@@")
_CODE_PAGES = {"cp932": "shift_jis", "cp936": "gbk", "cp949": "euc-kr", "cp950": "big5"}
_SET_UP = {"AB": "X", "AW": "O", "AE": "-"}
_USED_PROPERTIES = ("gm", "ff", "sz", "ca", "ab", "aw", "ae", "pl", "b", "w", "pb", "pw", "ev", "dt")
_CENTRE = (27, 28, 35, 36)  # d4, e4, d5 and e5
_NESTING = {"(": 1, ")": -1}

Properties = list[tuple[str, list[str]]]
_BYTE_ORDER_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


def recognises_start(text: str) -> bool:
    """Say whether a text starts like SGF. GGF looks the same, but has a starting board."""
    return bool(_OPENING.search(text) and _SIGN_OF_SGF.search(text) and "BO[" not in text)


def encoding_of(start: bytes) -> str | None:
    """Return the encoding that the first game's CA names, if any. UTF-16 would have a byte-order mark."""
    stated = b"CA" in start and re.search(rb"\(\s*;.*?\bCA\s*\[\s*([-\w]+)", start, re.DOTALL)
    name = stated and _encoding(stated[1].decode())
    if not name:
        return None
    return "utf-8" if name.startswith("utf") else name


def _encoding(label: str) -> str | None:
    known = webencodings.lookup(_CODE_PAGES.get(label.lower(), label))
    return known and str(known.name)


def read(document: Document) -> Iterator[Batch]:
    return batched(_games(document))


def _games(document: Document) -> Iterator[Record]:
    window, picker = TextWindow(document), document.picker(_USED_PROPERTIES)
    while True:
        line, between = window.line, window.skip_to(_OPENING)
        if re.search(r"\b[BW]\[", between) or not is_prose(between.strip()):
            yield BadRecord(line, f"{excerpt(between.strip())} is outside any game; a game starts with (;")
        if window.is_at_the_end:
            return
        line, (properties, end, is_closed) = window.line, _main_line(window.text, window.at)
        length = end - window.at
        window.move_to(end)
        rest = "" if is_closed else window.skip_to(_ROOT).strip()
        if length + len(rest) > MAX_LINE_LENGTH:
            yield BadRecord(line, str(too_long("game")))
        elif names := [
            name for name, values in properties if name not in ("C", "GC") and fen.recognises(values[0])
        ]:
            yield BadRecord(
                line, f"the property {names[0]} holds another start; write that with AB, AW and PL"
            )
        elif is_closed:
            yield attempt(line, _read_game, line, properties, document, picker)
        else:
            yield BadRecord(
                line, f"{excerpt(rest)} is not a property such as B[d3]" if rest else "the game is cut short"
            )


def _main_line(text: str, at: int) -> tuple[Properties, int, bool]:
    """Return the main line's properties, where the game ends or breaks off, and whether it is closed."""
    properties: Properties = []
    depth, in_main_line = 0, True
    while token := _TOKEN.match(text, at):
        if depth and _ROOT.match(text, at):  # The next game has begun.
            break
        at = token.end()
        if token["moves"] and in_main_line:
            properties.append((_RUN_OF_MOVES, [token["moves"]]))
        elif token["name"] and in_main_line:
            values = [
                re.sub(r"\\(.)", r"\1", each).strip()
                for each in re.findall(_VALUE, token["values"], re.DOTALL)
            ]
            # FF[3] allows long names, such as AddBlack, in which only the capitals count.
            properties.append((re.sub("[a-z]", "", token["name"]) or token["name"].upper(), values))
        depth += _NESTING.get(token["mark"], 0)
        in_main_line &= token["mark"] != ")"
        if not depth:
            return properties, at, True
    return properties, at, False


def _square(text: str) -> int:
    if not (found := re.fullmatch("([a-h])([1-8a-h])", text.lower())):
        raise ParseError(f"{excerpt(text)} is not a square such as f5 or fe")
    return "abcdefgh".index(found[1]) + 8 * ("12345678abcdefgh".index(found[2]) % 8)


def _squares(text: str) -> list[int]:
    """Return the squares of a value: one, or a rectangle given by two corners, as in a1:c3."""
    (top, left), (bottom, right) = (divmod(_square(text.split(":", 1)[end]), 8) for end in (0, -1))
    if top > bottom or left > right:
        raise ParseError(f"{excerpt(text)} is not a rectangle from its top left to its bottom right")
    return [8 * row + column for row in range(top, bottom + 1) for column in range(left, right + 1)]


def _read_game(line: int, properties: Properties, document: Document, picker: Picker) -> Game | Position:
    first = {name: values[0] for name, values in reversed(properties) if name != _RUN_OF_MOVES}
    if first.get("GM") != "2":
        raise ParseError(f"GM is {excerpt(first.get('GM', 'missing'))}, which is not Othello; that is GM[2]")
    if first.get("SZ", "8") not in ("8", "8:8"):
        raise ParseError(f"the board's size is {excerpt(first['SZ'])}, not 8")
    is_ascii = all(value.isascii() for _, values in properties for value in values)
    is_overruled = document.choices.encoding or document.start.startswith(_BYTE_ORDER_MARKS)
    heeds_ca = "CA" in first and not is_ascii and not is_overruled
    if heeds_ca and _encoding(first["CA"]) not in (document.encoding, "utf-16le", "utf-16be"):
        raise ParseError(
            "CA names an unknown encoding, or another than in the first game; save this as UTF-8"
        )
    set_up, moves, to_move = dict[int, str](), bytearray(), None
    for name, values in properties:
        if name in _SET_UP and moves:
            raise ParseError(f"{name} changes the board in the middle of the game")
        if name in _SET_UP:
            set_up |= {square: _SET_UP[name] for value in values for square in _squares(value)}
        elif name == "PL" and not moves:
            to_move = read_side(values[0])
        elif name == _RUN_OF_MOVES:
            to_move = to_move or read_side(values[0].partition("[")[0][-1])
            moves += moves_with_sides(values[0])
        elif name in ("B", "W"):
            to_move, by = to_move or read_side(name), BY_BLACK if name == "B" else BY_WHITE
            moves += bytes(by + (PASS if each.lower() in _PASSES else _square(each)) for each in values)
    if set_up and set_up.keys().isdisjoint(_CENTRE):
        raise ParseError("AB and AW leave out the centre, so it may be empty or hold the usual four discs")
    board = "".join(set_up.get(square, "-") for square in range(64)) if set_up else START
    kept = picker.kept_among(first)
    if not moves and board != START:
        notes = read_notes(" ".join(first.get(name, "") for name in ("C", "GC", "GN", "N")), is_comment=True)
        return Position(
            line,
            board,
            to_move or notes.to_move,
            notes.n,
            first.get("GN") or None,
            unsure=notes.unsure,
            kept=kept,
        )
    black, white, event, date = (first.get(name) or None for name in ("PB", "PW", "EV", "DT"))
    return Game(
        line,
        bytes(moves),
        board,
        to_move or "black",
        black=black,
        white=white,
        event=event,
        date=date,
        result=first.get("RE"),
        kept=kept,
    )
