"""The symbols that people write for squares and sides."""

import re

from pipeline.formats.records import Unreadable, excerpt
from solver.notation import Side

SYMBOLS = "XxBb*OoWw0.-"
_PLAIN = str.maketrans(SYMBOLS, "XXXXXOOOOO--")
_UNKNOWN = re.compile(f"[^{re.escape(SYMBOLS)}]")
_SIDES: dict[str, Side] = dict.fromkeys(("x", "b", "*", "black"), "black")
_SIDES |= dict.fromkeys(("o", "w", "0", "white"), "white")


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
    return _SIDES.get(word.lower())


def read_side(word: str) -> Side:
    if side := side_named(word):
        return side
    raise Unreadable(f"the side to move is X (black) or O (white), not {excerpt(word)}")
