"""Cut a run of rows into boards, so that a board with a row too few never borrows one from the next."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple


class Row(NamedTuple):
    line: int
    cells: str
    label: str = ""  # the row number written beside it
    note: str = ""


def cut_into_boards(rows: list[Row]) -> Iterator[list[Row]]:
    """Yield groups of 8 rows, and of any other number where something is wrong."""
    if len(rows) <= 8:
        yield rows
        return
    usual_gap = min(below.line - above.line for above, below in pairwise(rows))
    paragraphs = [[rows[0]]]
    for above, below in pairwise(rows):
        if below.line - above.line > max(usual_gap, 1):
            paragraphs.append([])
        paragraphs[-1].append(below)
    board: list[Row] = []
    for paragraph in paragraphs:  # A stray blank line may have cut a board in two.
        if board and len(board) + len(paragraph) > 8:
            yield board
            board = []
        board += paragraph
        if len(board) % 8 == 0:
            yield from (board[top : top + 8] for top in range(0, len(board), 8))
            board = []
    if board:
        yield board
