"""What GGF and SGF share: moves are properties such as B[f5], which say who played them."""

import re

from ....solver.rules.games import BY_BLACK, BY_WHITE

_COLUMNS = "abcdefgh"
_MOVE = re.compile(r"[bw]\[..")
# SGF may write a row as a letter, as in B[fe].
_CODES = {
    f"{side}[{column}{row}": by + 8 * (at % 8) + _COLUMNS.index(column)
    for side, by in (("b", BY_BLACK), ("w", BY_WHITE))
    for column in _COLUMNS
    for at, row in enumerate("12345678" + _COLUMNS)
}


def moves_with_sides(text: str) -> bytes:
    """Return the moves of a text that is known to hold nothing but such properties, each with a square."""
    return bytes(map(_CODES.__getitem__, _MOVE.findall(text.lower())))
