"""Boards, squares and lines as text."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from numpy.typing import NDArray

Side = Literal["black", "white"]
Boards = NDArray[np.uint64]

SIDES: tuple[Side, Side] = ("black", "white")
START = "---------------------------OX------XO---------------------------"
# The names are indexed by square number, and the last is a pass.
MOVE_NAMES = (*(column + row for row in "12345678" for column in "abcdefgh"), "pass")

_SYMBOLS = _EMPTY, _X, _O = tuple(b"-XO")


def parse_boards(boards: Sequence[str]) -> tuple[Boards, Boards]:
    """Return the black and the white discs of boards written as 64 of X, O and -."""
    cells = np.frombuffer("".join(boards).encode("ascii", "replace"), np.uint8)
    if any(len(board) != 64 for board in boards) or not np.isin(cells, _SYMBOLS).all():
        raise ValueError("a board is 64 of X (black), O (white) and - (empty)")
    return parse_cells(cells)


def parse_cells(cells: NDArray[np.uint8]) -> tuple[Boards, Boards]:
    """Return the black and the white discs of ASCII boards laid end to end, without checking them."""
    return packed(cells == _X), packed(cells == _O)


def packed(squares: NDArray[np.bool_]) -> Boards:
    """Pack each 64 flags into one bitboard."""
    return np.packbits(squares, bitorder="little").view("<u8")


def format_boards(black: Boards, white: Boards) -> NDArray[np.bytes_]:
    """Return each board as 64 ASCII bytes of X, O and -."""
    is_black, is_white = (
        np.unpackbits(np.ascontiguousarray(discs, "<u8").view(np.uint8), bitorder="little")
        for discs in (black, white)
    )
    return np.asarray(_EMPTY + is_black * (_X - _EMPTY) + is_white * (_O - _EMPTY)).view("S64")
