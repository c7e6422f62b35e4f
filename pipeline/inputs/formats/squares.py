"""The symbols that people write for squares, sides and moves."""

import re
from collections.abc import Sequence

from pipeline.inputs.formats.records import ParseError, excerpt
from solver.rules.bitboard import PASS
from solver.rules.notation import MOVE_NAMES, Side

SYMBOLS = "XxBb*OoWw0.-"
_DRAWN_BLACK, _DRAWN_WHITE, _DRAWN_EMPTY = "@●⚫", "○◯〇⚪", "_+·・"  # noqa: RUF001
DRAWN_SYMBOLS = SYMBOLS + _DRAWN_BLACK + _DRAWN_WHITE + _DRAWN_EMPTY  # in a grid
_BLACK, _WHITE, _EMPTY = "XxBb*" + _DRAWN_BLACK, "OoWw0" + _DRAWN_WHITE, ".-" + _DRAWN_EMPTY
_PLAIN = str.maketrans(dict.fromkeys(_BLACK, "X") | dict.fromkeys(_WHITE, "O") | dict.fromkeys(_EMPTY, "-"))
SIDE_NAMES: dict[str, Side] = dict.fromkeys(("x", "b", "*", "black", "@", "●", "黒", "黑"), "black")
SIDE_NAMES |= dict.fromkeys(("o", "w", "white", "○", "白"), "white")
# #NAME? and its translations, and LibreOffice's Err:509.
SPREADSHEET_ERROR = re.compile(r"#[^\s#,;a-z]{2,12}[?!]|Err:5[0-9][0-9]")

# A regular expression for one move, to be compiled with MOVE_FLAGS.
MOVE = r"(?:[a-h][1-8]|pass|pa|ps|@@|--)"
MOVE_FLAGS = re.IGNORECASE | re.ASCII
_MOVE = re.compile(MOVE, MOVE_FLAGS)
_MOVE_CODES = {name: code for code, name in enumerate(MOVE_NAMES)}
_DATA = re.compile(
    rf"(?:[{re.escape(SYMBOLS)}12][\s,]?){{24}}|^(?:[{re.escape(SYMBOLS)}12][\s,]?){{8}}$|(?:[a-hA-H][1-8]\s?){{3}}"
    r"|(?:[pP1-8]{1,8}/){7}"
)
# With what people, and word processors, write by mistake.
_WITHOUT_SQUARES = str.maketrans("", "", SYMBOLS + "_@\u2013\u2014\u2026 \t,;")
_RULER = re.compile(r"[-=*._~+|\s\u2013\u2014]*")


def read_board(cells: str, symbols: str = SYMBOLS) -> str:
    """The plain form of a board written as one run of symbols."""
    used = set(cells)
    if not used.issubset(symbols):
        raise ParseError(_not_a_symbol(next(symbol for symbol in cells if symbol not in symbols)))
    if len(cells) != 64:
        raise ParseError(f"the board has {len(cells)} squares, not 64")
    black, white = (sorted(used.intersection(each)) for each in (_BLACK, _WHITE))
    has_empty = not used.isdisjoint(_EMPTY)
    if "*" in used and len(black) > 1:
        raise ParseError("the board has both * and another symbol for black, so * could mean empty")
    if "*" in used and not has_empty:
        raise ParseError("* could mean black or empty here; write black as X and empty as -")
    # Zebra writes 0 for white, but other programs write it for empty or for black.
    if "0" in used and (len(white) > 1 or not has_empty):
        raise ParseError("0 could mean white or empty here; write white as O and empty as -")
    for colour, found in (("black", black), ("white", white)):
        if len(found) > 1:
            raise ParseError(
                f"the board has two symbols for {colour}, {found[0]} and {found[1]}, "
                "so one may mean something else; write black as X, white as O and empty as -"
            )
    if not has_empty and "".join(black + white).upper() == "BO":
        raise ParseError("beside B, O could mean white or empty; write white as W and empty as -")
    return cells.translate(_PLAIN)


def read_drawn_board(cells: str) -> str:
    used = set(cells)
    if not used.isdisjoint(_BLACK.replace("*", "")) and used.isdisjoint(_EMPTY):
        cells = cells.replace("*", "-")  # beside another symbol for black and no other for empty
    if used >= {"+", "-"} and used.issubset(_EMPTY):
        raise ParseError("+ and - could be discs or empty squares here; write black as X and white as O")
    return read_board(cells, DRAWN_SYMBOLS)


def _not_a_symbol(symbol: str) -> str:
    hint = (
        "digits are read only in the puzzle's format"
        if symbol.isdigit()
        else "black is X, white O and empty -"
    )
    return f"{symbol!r} is not a square's symbol; {hint}"


def explain_symbols(lines: Sequence[str]) -> str | None:
    """For a file that no reader knows: whether it has the shape of boards, and in which unknown symbol."""
    boards = [word for line in lines for word in re.split(r"[\s,;]+", line[:300]) if len(word) in (64, 65)]
    rows = [re.sub(r"^[0-8](?=\W)|[\s,;|]", "", line[:200])[:9] for line in lines]
    rows = [row[:8] for row in rows if len(row) in (8, 9) and len(set(row[:8])) <= 3]
    for cells in (*(board[-64:] for board in boards[:1]), "".join(rows[:8])):
        unknown = [symbol for symbol in cells if symbol not in DRAWN_SYMBOLS]
        if len(cells) == 64 and len(set(cells)) <= 4 and unknown:
            return _not_a_symbol(max(unknown, key=unknown.count))
    return None


def side_named(word: str) -> Side | None:
    return SIDE_NAMES.get(word.lower())


def read_side(word: str) -> Side:
    if side := side_named(word):
        return side
    raise ParseError(f"the side to move is X (black) or O (white), not {excerpt(word)}")


def read_moves(text: str) -> bytes:
    """Every move in a text that has been checked to hold nothing else but separators and numbers."""
    return bytes(_MOVE_CODES.get(move, PASS) for move in _MOVE.findall(text.lower()))


def is_ruler(line: str) -> bool:
    return bool(_RULER.fullmatch(line))


def is_prose(line: str) -> bool:
    """Nothing is lost by passing over this line as a title: it is no part of a board or a game."""
    mostly_squares = len(line) >= 12 and len(line.translate(_WITHOUT_SQUARES)) <= 2
    return is_ruler(line) or not (mostly_squares or SPREADSHEET_ERROR.match(line) or _DATA.search(line))
