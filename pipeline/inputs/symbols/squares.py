"""The symbols that people write for squares, sides and moves."""

import functools
import re
from collections.abc import Iterable

from ....solver.rules.bitboard import PASS
from ....solver.rules.notation import MOVE_NAMES, Side
from ...options.table import symbols_given
from ...support.memo import memoised
from ...support.wording import worded
from ..records import ParseError, excerpt

SYMBOLS = "XxBb*OoWw0.-"
_DRAWN_BLACK, _DRAWN_WHITE, _DRAWN_EMPTY = "@●⚫", "○◯〇⚪", "_+·・□"  # noqa: RUF001
NAME_THE_SYMBOLS = symbols_given("EMPTY,BLACK,WHITE")
DRAWN_SYMBOLS = SYMBOLS + _DRAWN_BLACK + _DRAWN_WHITE + _DRAWN_EMPTY  # in a grid
_BLACK, _WHITE, _EMPTY = "XxBb*" + _DRAWN_BLACK, "OoWw0" + _DRAWN_WHITE, ".-" + _DRAWN_EMPTY
_PLAIN = str.maketrans(dict.fromkeys(_BLACK, "X") | dict.fromkeys(_WHITE, "O") | dict.fromkeys(_EMPTY, "-"))
SIDE_NAMES: dict[str, Side] = dict.fromkeys(("x", "b", "*", "black", "@", "●", "黒", "黑"), "black")
SIDE_NAMES |= dict.fromkeys(("o", "w", "white", "○", "白"), "white")
# This matches "#NAME?" and its translations, and LibreOffice's "Err:509".
SPREADSHEET_ERROR = re.compile(r"#[^\s#,;a-z]{2,12}[?!]|Err:5[0-9][0-9]")

# This matches one move or pass, and must be compiled with MOVE_FLAGS.
MOVE = r"(?:[a-h][1-8]|pass|pa|ps|pp|@@|--)"
FIRST_MOVES = ("d3", "c4", "f5", "e6")
MOVE_FLAGS = re.IGNORECASE | re.ASCII
_MOVE = re.compile(MOVE)  # It is for text in lower case, in which it is much quicker.
_AS_HEXADECIMAL = str.maketrans("abcdefghABCDEFGH12345678,", "01234567" * 3 + " ")
_SQUARE_OF_BYTE = bytes(8 * (byte % 16) + byte // 16 for byte in range(256))
_MOVE_CODES = {name: code for code, name in enumerate(MOVE_NAMES)} | dict.fromkeys(
    ("pa", "ps", "pp", "@@", "--"), PASS
)
# This matches 24 squares of a board, a row such as "---OX---", three moves such as "f5d6c3", or a FEN.
_TRACE_OF_DATA = re.compile(
    rf"(?:[{re.escape(SYMBOLS)}12][\s,]?){{24}}|^(?:[{re.escape(SYMBOLS)}12][\s,]?){{8}}$|(?:[a-hA-H][1-8]\s?){{3}}"
    r"|(?:[pP1-8]{1,8}/){7}"
)
# This deletes the squares' symbols, and what people and word processors write for them by mistake.
_WITHOUT_SQUARES = str.maketrans("", "", SYMBOLS + "_@\u2013\u2014\u2026 \t,;")
_RULER = re.compile(r"[-=*._~+|\s\u2013\u2014]*")


def read_board(cells: str, symbols: str = SYMBOLS) -> str:
    """Return a board that is written as one run of symbols in X, O and -."""
    used = frozenset(cells)
    if not used.issubset(symbols):
        raise ParseError(ask_for_symbols(used))
    if len(cells) != 64:
        raise ParseError(f"the board has {len(cells)} squares, not 64")
    if _are_ambiguous(used):
        raise ParseError(ask_for_symbols(used))
    return cells.translate(_PLAIN)


@functools.lru_cache(256)
def _are_ambiguous(used: frozenset[str]) -> bool:
    empty, black, white = (used.intersection(each) for each in (_EMPTY, _BLACK, _WHITE))
    # Zebra writes * for black and 0 for white, but other programs write either, or O beside B, for empty.
    may_be_empty = used & {"*", "0"} or {symbol.upper() for symbol in used} == {"B", "O"}
    has_two_for_one = len(black) > 1 or len(white) > 1 or (len(empty) > 1 and not (black and white))
    return has_two_for_one or bool(may_be_empty and not empty)


def read_drawn_board(cells: str) -> str:
    if "*" in cells and set(cells).isdisjoint(_EMPTY) and not set(cells.replace("*", "")).isdisjoint(_BLACK):
        # Black has another symbol and empty has none, so * is the empty square.
        cells = cells.replace("*", "-")
    return read_board(cells, DRAWN_SYMBOLS)


def ask_for_symbols(used: Iterable[str]) -> str:
    found = " ".join(map(repr, sorted(used)[:8]))
    return worded("cannot tell what the symbols {} mean; mend any slip, or pass {}", found, NAME_THE_SYMBOLS)


def side_named(word: str) -> Side | None:
    return SIDE_NAMES.get(word.lower())


def read_side(word: str) -> Side:
    if side := side_named(word):
        return side
    raise ParseError(f"the side to move is X (black) or O (white), not {excerpt(word)}")


def read_moves(text: str) -> bytes:
    """Return every move in a text that is known to hold nothing else but separators and numbers."""
    return bytes(map(_MOVE_CODES.__getitem__, _MOVE.findall(text.lower())))


def read_squares(text: str) -> bytes:
    """Return the moves of a text that has only squares, blanks and commas. It is quicker than `read_moves`.

    Each square becomes two hexadecimal digits, so that one call turns them all into bytes.
    """
    return bytes.fromhex(text.translate(_AS_HEXADECIMAL)).translate(_SQUARE_OF_BYTE)


def is_ruler(line: str) -> bool:
    return bool(_RULER.fullmatch(line))


@memoised
def is_prose(line: str) -> bool:
    """Say whether a line is no part of a board or a game, so that it can be passed over as a title."""
    mostly_squares = len(line) >= 12 and len(line.translate(_WITHOUT_SQUARES)) <= 2
    return is_ruler(line) or not (
        mostly_squares or SPREADSHEET_ERROR.match(line) or _TRACE_OF_DATA.search(line)
    )
