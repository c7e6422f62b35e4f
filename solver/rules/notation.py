"""Boards, squares and lines as text."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from numpy.typing import NDArray

Side = Literal["black", "white"]
Boards = NDArray[np.uint64]

SIDES: tuple[Side, Side] = ("black", "white")
START = "---------------------------OX------XO---------------------------"
# By square number; the last is a pass.
MOVE_NAMES = (*(column + row for row in "12345678" for column in "abcdefgh"), "pass")

_SYMBOLS = np.frombuffer(b"-XO", np.uint8)


def parse_boards(boards: Sequence[str]) -> tuple[Boards, Boards]:
    """The black and the white discs of boards written as 64 of X, O and -."""
    cells = np.frombuffer("".join(boards).encode("ascii", "replace"), np.uint8)
    if any(len(board) != 64 for board in boards) or not np.isin(cells, _SYMBOLS).all():
        raise ValueError("a board is 64 of X (black), O (white) and - (empty)")
    return parse_cells(cells)


def parse_cells(cells: NDArray[np.uint8]) -> tuple[Boards, Boards]:
    """The same for sound boards in ASCII, one after another."""
    black, white = (np.packbits(cells == symbol, bitorder="little").view("<u8") for symbol in _SYMBOLS[1:])
    return black, white


def format_boards(black: Boards, white: Boards) -> NDArray[np.bytes_]:
    """The reverse of `parse_boards`, in ASCII."""
    is_black, is_white = (
        np.unpackbits(np.ascontiguousarray(discs, "<u8").view(np.uint8), bitorder="little")
        for discs in (black, white)
    )
    empty, x, o = _SYMBOLS
    return np.asarray(empty + is_black * (x - empty) + is_white * (o - empty)).view("S64")
