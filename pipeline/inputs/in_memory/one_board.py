"""Read the one board of `discmax.solve`. That takes no pandas, unless the board is pandas' own."""

import contextlib
import re
from typing import Any

import numpy as np

from ....solver.questions.columns import Keys
from ....solver.rules.notation import SIDES, Boards, parse_cells
from ...options.reading_choices import Choices
from ...options.settings import Settings
from ..batch import batch_of
from ..records import ParseError, Record
from ..selection import keys_under
from ..symbols.digits import discs_in, is_boards
from ..tables.cells import cell_text
from ..tables.columns import find_layout
from .asked import asked_by, refusing_bad_boards
from .cells import board_as_text, cells_of, has_named_cells, holds_numbers, is_null

_PLAIN_BOARD = re.compile("[-XO]{64}")
_NO_CHOICES = Choices()


def read_board(board: Any, settings: Settings) -> Keys:
    if keys := _read_quickly(board, settings):
        return keys
    if type(board).__module__.partition(".")[0] in ("pandas", "pyarrow"):
        from .frames import read_one

        return read_one(board, settings)
    with refusing_bad_boards():
        return asked_by([batch_of([_as_a_record(board, settings.choices)])], settings).keys


def _read_quickly(board: Any, settings: Settings) -> Keys | None:
    """The commonest forms skip the checks of a table's row, which take far longer than a shallow search."""
    if settings.to_move and settings.n and settings.choices == _NO_CHOICES and (discs := _plain_discs(board)):
        side, n = np.array([SIDES.index(settings.to_move)], np.uint8), np.array(settings.n, np.uint8)
        if int(discs[0][0] | discs[1][0]).bit_count() >= 64 - settings.most_empties:
            return keys_under(settings, *discs, side, n)
    return None


def _plain_discs(board: Any) -> tuple[Boards, Boards] | None:
    if isinstance(board, str) and _PLAIN_BOARD.fullmatch(board):
        return parse_cells(np.frombuffer(board.encode(), np.uint8))
    if holds_numbers(board) and is_boards((1, *board.shape)):
        with contextlib.suppress(ParseError):  # The slow way will explain it.
            return discs_in(board[None], ())
    return None


def _as_a_record(board: Any, choices: Choices) -> Record:
    if has_named_cells(board):
        cells = cells_of(board)
    else:
        cells, choices = {"board": board}, choices._replace(columns={**choices.columns, "board": "board"})
    names, board_name = [str(name) for name in cells], choices.columns.get("board", "board").lower()
    row = []
    for name, cell in zip(names, cells.values(), strict=True):
        if name.lower() == board_name:
            row.append(board_as_text(0, cell, choices.symbols))
        else:
            row.append("" if is_null(cell) else cell_text(cell))
    return find_layout(names, [row], choices).read(None, row)
