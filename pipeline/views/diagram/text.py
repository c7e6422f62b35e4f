"""A result for the terminal."""

import textwrap

from ...plain_rules import DISC
from ..result import Result, Step

_BOARDS_IN_A_ROW = 3
_WIDTH = 26


def _board(heading: str, cells: list[str], cell_width: int) -> list[str]:
    """Return the lines of a board with its coordinates, under a heading."""
    rows = [[" ", *"abcdefgh"], *([str(row + 1), *cells[8 * row : 8 * row + 8]] for row in range(8))]
    return [heading, *(row[0] + "".join(cell.rjust(cell_width) for cell in row[1:]) for row in rows)]


def _cells(board: str) -> list[str]:
    return list(board.replace("-", "."))


def _score(board: str) -> str:
    return f"{board.count('X')}-{board.count('O')}"


def _heading(step: Step, in_words: bool) -> str:
    number = f"{step.number}. " if step.number else ""
    move = (
        f"{step.side.title()} {step.move}"
        if in_words
        else f"{DISC[step.side]} {step.move.replace('pass', '--')}"
    )
    return f"{number}{move}, {_score(step.board)}"


def _start(result: Result, heading: str) -> list[str]:
    """Return the lines of the first board, with the values of the first moves on it."""
    cells = _cells(result.board)
    for square, mark in result.marks.items():
        cells[square] = mark
    cell_width = max(3, 1 + max(map(len, cells))) if result.move_values else 2
    return _board(heading, cells, cell_width)


def _introduction_in_words(result: Result) -> list[str]:
    lines = [result.title] if result.title else []
    lines += [f"{result.question} {result.answer}".strip(), ""]
    lines += _start(result, f"Start, {_score(result.board)} (X is Black)")
    if result.move_values:
        dead_end = "; - is a dead end" if None in result.move_values.values() else ""
        lines.append(f"The numbers are {result.legend}{dead_end}.")
    if result.steps:
        lines += ["", *textwrap.wrap(f"Line: {result.line}", _BOARDS_IN_A_ROW * _WIDTH)]
    return lines


def _boards_of_line(steps: list[Step], in_words: bool) -> list[str]:
    """Return the lines that show the board after each ply, a few boards side by side."""
    # Passes after the end of the game would only repeat the last board.
    last = max((index for index, step in enumerate(steps) if step.number), default=-1)
    boards = [_board(_heading(step, in_words), _cells(step.board), 2) for step in steps[: last + 1]]
    lines = []
    for first in range(0, len(boards), _BOARDS_IN_A_ROW):
        side_by_side = zip(*boards[first : first + _BOARDS_IN_A_ROW], strict=True)
        lines += ["", *("".join(row.ljust(_WIDTH) for row in rows).rstrip() for rows in side_by_side)]
    return lines


def as_text(result: Result) -> str:
    if result.caption is None:
        lines = _introduction_in_words(result)
    else:
        lines = [result.caption, "", *_start(result, f"→ {DISC[result.to_move]}, {_score(result.board)}")]
    return "\n".join(lines + _boards_of_line(result.steps, in_words=result.caption is None))
