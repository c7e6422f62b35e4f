"""A result for the terminal."""

import textwrap

from ...plain_rules import DISC
from ..result import Result, Step

_BOARDS_IN_A_ROW = 3
_WIDTH = 26


def _board(heading: str, cells: list[str], width: int) -> list[str]:
    rows = [[" ", *"abcdefgh"], *([str(row + 1), *cells[8 * row : 8 * row + 8]] for row in range(8))]
    return [heading, *(row[0] + "".join(cell.rjust(width) for cell in row[1:]) for row in rows)]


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


def as_text(result: Result) -> str:
    cells = list(result.board.replace("-", "."))
    for square, mark in result.marks.items():
        cells[square] = mark
    width = max(3, 1 + max(map(len, cells))) if result.move_values else 2
    if in_words := result.caption is None:
        lines = [*filter(None, [result.title]), f"{result.question} {result.answer}".strip(), ""]
        lines += _board(f"Start, {_score(result.board)} (X is Black)", cells, width)
    else:
        lines = [
            result.caption or "",
            "",
            *_board(f"→ {DISC[result.to_move]}, {_score(result.board)}", cells, width),
        ]
    if result.move_values and in_words:
        lines.append(f"The numbers are {result.legend}{'; - is a dead end' * ('-' in cells)}.")
    if result.steps and in_words:
        lines += ["", *textwrap.wrap(f"Line: {result.line}", _BOARDS_IN_A_ROW * _WIDTH)]
    # Passes after the end of the game would only repeat the last board.
    last = max((index for index, step in enumerate(result.steps) if step.number), default=-1)
    boards = [
        _board(_heading(step, in_words), list(step.board.replace("-", ".")), 2)
        for step in result.steps[: last + 1]
    ]
    for first in range(0, len(boards), _BOARDS_IN_A_ROW):
        side_by_side = zip(*boards[first : first + _BOARDS_IN_A_ROW], strict=True)
        lines += ["", *("".join(row.ljust(_WIDTH) for row in rows).rstrip() for rows in side_by_side)]
    return "\n".join(lines)
