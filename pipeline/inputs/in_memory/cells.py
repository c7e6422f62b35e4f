"""Turn Python's values into the text that a table's cells would hold."""

import math
import sys
from collections.abc import Mapping
from typing import Any

import numpy as np

from ....solver.rules.notation import format_boards
from ..records import ParseError
from ..symbols.alphabet import DIGITS
from ..symbols.digits import discs_in, is_boards
from ..tables.bitboards import BITS, board_of_bits
from ..tables.cells import cell_text
from .asked import BadBoard


def is_null(cell: Any) -> bool:
    if pandas := sys.modules.get("pandas"):  # Its own nulls can exist only once it is loaded.
        return pandas.isna(cell) is True
    return cell is None or (isinstance(cell, float | np.floating) and math.isnan(cell))


def has_named_cells(board: Any) -> bool:
    return isinstance(board, Mapping) or hasattr(board, "_asdict")


def cells_of(row: Any) -> dict[Any, Any]:
    return dict((row._asdict() if hasattr(row, "_asdict") else row).items())


def holds_numbers(boards: Any) -> bool:
    return isinstance(boards, np.ndarray) and boards.dtype.kind in "biuf"


def board_as_text(index: int, board: Any, symbols: tuple[str, ...]) -> str:
    """`index` is the board's number, for a refusal."""
    if isinstance(board, str | bytes):
        return cell_text(board)
    if is_null(board):
        return ""
    cells = np.array(board, object)  # Any other type would round large bitboards.
    try:
        if cells.shape == (2,):
            text = board_of_bits(dict(zip(BITS, map(str, cells), strict=True)))
        elif cells.size and all(isinstance(cell, str) for cell in cells.flat):
            return cell_text(cells)
        elif is_boards((1, *cells.shape)):
            text = format_boards(*discs_in(cells[None], symbols or DIGITS))[0].decode()
        else:
            raise ParseError(f"it has the shape {cells.shape}" if cells.shape else f"it is {board!r:.40}")
    except ParseError as error:
        raise BadBoard(index, str(error)) from None
    # Digits stay digits, so that they are judged together with the other boards.
    spelling = symbols or (DIGITS if cells.size == 64 else ())
    return " ".join(spelling["-XO".index(cell)] for cell in text) if spelling else text
