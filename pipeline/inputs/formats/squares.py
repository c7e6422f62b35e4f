"""The symbols that people write for squares, sides and moves."""

import re

from pipeline.inputs.formats.records import Unreadable, excerpt
from solver.bitboard import PASS
from solver.notation import MOVE_NAMES, Side

SYMBOLS = "XxBb*OoWw0.-"
_PLAIN = str.maketrans(SYMBOLS, "XXXXXOOOOO--")
_UNKNOWN = re.compile(f"[^{re.escape(SYMBOLS)}]")
SIDE_NAMES: dict[str, Side] = dict.fromkeys(("x", "b", "*", "black"), "black")
SIDE_NAMES |= dict.fromkeys(("o", "w", "white"), "white")
_SIDE = r"(black|white|[xobw*])"
_SIDE_STATED = re.compile(
    rf"(?<![\w*]){_SIDE}(?:['\u2019]?s)?\s++(?:is\s++)?(?:to\s++(?:move|play)|turn|moves?|plays)\b(?!\s*+[:=])"
    rf"|(?:to[\s_](?:move|play)|turn|side|next)\s*+[:=]\s*+{_SIDE}(?![\w*])|^{_SIDE}[.;,]*$",
    re.IGNORECASE,
)

# A regular expression for one move, to be compiled with MOVE_FLAGS.
MOVE = r"(?:[a-h][1-8]|pass|pa|ps|@@|--)"
MOVE_FLAGS = re.IGNORECASE | re.ASCII
_MOVE = re.compile(MOVE, MOVE_FLAGS)
_MOVE_CODES = {name: code for code, name in enumerate(MOVE_NAMES)}
_DATA = re.compile(
    rf"(?:[{re.escape(SYMBOLS)}12][\s,]?){{24}}|^(?:[{re.escape(SYMBOLS)}12][\s,]?){{8}}$|(?:[a-hA-H][1-8]\s?){{3}}"
)
# With what people, and word processors, write by mistake.
_WITHOUT_SQUARES = str.maketrans("", "", SYMBOLS + "_@\u2013\u2014\u2026 \t,;")
_RULER = re.compile(r"[-=*._~+|\s\u2013\u2014]*")


def read_board(cells: str) -> str:
    """The plain form of a board written as one run of symbols."""
    if unknown := _UNKNOWN.search(cells):
        hint = "; digits are read only in the puzzle's format" if unknown[0].isdigit() else ""
        raise Unreadable(f"{unknown[0]!r} is not a square's symbol{hint}")
    if len(cells) != 64:
        raise Unreadable(f"the board has {len(cells)} squares, not 64")
    if "*" in cells:
        if not set(cells).isdisjoint("XxBb"):
            raise Unreadable("the board has both * and another symbol for black, so * could mean empty")
        if "-" not in cells and "." not in cells:
            raise Unreadable("* could mean black or empty here; write black as X and empty as -")
    # Zebra writes 0 for white, but other programs write it for empty or for black.
    if "0" in cells and (set(cells).isdisjoint("-.") or not set(cells).isdisjoint("OoWw")):
        raise Unreadable("0 could mean white or empty here; write white as O and empty as -")
    return cells.translate(_PLAIN)


def side_named(word: str) -> Side | None:
    return SIDE_NAMES.get(word.lower())


def read_side(word: str) -> Side:
    if side := side_named(word):
        return side
    raise Unreadable(f"the side to move is X (black) or O (white), not {excerpt(word)}")


def side_stated(text: str) -> Side | None:
    """The side in a remark such as "Black to move", or in a line that has nothing else."""
    stated = _SIDE_STATED.search(text)
    return side_named(stated[stated.lastindex or 0]) if stated else None


def read_moves(text: str) -> bytes:
    """Every move in a text that has been checked to hold nothing else but separators and numbers."""
    return bytes(_MOVE_CODES.get(move, PASS) for move in _MOVE.findall(text.lower()))


def is_ruler(line: str) -> bool:
    return bool(_RULER.fullmatch(line))


def is_prose(line: str) -> bool:
    """Nothing is lost by passing over this line as a title: it is no part of a board or a game."""
    mostly_squares = len(line) >= 12 and len(line.translate(_WITHOUT_SQUARES)) <= 2
    return is_ruler(line) or not (mostly_squares or line.startswith("#NAME?") or _DATA.search(line))
