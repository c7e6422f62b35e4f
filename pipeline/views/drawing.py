"""Boards as SVG, for diagrams, reports and sheets of puzzles."""

from html import escape
from typing import NamedTuple

from ..plain_rules import DISC, SQUARES
from .result import Result

_CELL = 30  # pixels
LEFT, _RIGHT, _TOP = 22, 14, 46  # margins around a board
_HEADING = 26  # the part of the top margin that the heading takes
PANEL_WIDTH, PANEL_HEIGHT = LEFT + 8 * _CELL + _RIGHT, _TOP + 8 * _CELL + 6
_FILL = {"X": "#17191c", "O": "#fafafa"}
_SIGNS = {"black": "●", "white": "○"}
_INK = {"X": "#fff", "O": "#17191c", "-": "#ffe98a"}


class Style(NamedTuple):
    board: str
    grid: str
    outline: str  # of a disc


SCREEN, PRINT = Style("#2b7a52", "#174a31", "none"), Style("#d6d6d6", "#555", "#000")


def _centre(square: int) -> tuple[int, int]:
    return LEFT + _CELL * (square % 8) + _CELL // 2, _TOP + _CELL * (square // 8) + _CELL // 2


def _panel(heading: str, board: str, marks: dict[int, str], style: Style = SCREEN) -> str:
    """Draw a board under a heading, with the texts of `marks` on their squares."""
    side = 8 * _CELL
    grid = "".join(
        f"M{LEFT + at} {_TOP}v{side}M{LEFT} {_TOP + at}h{side}" for at in range(0, side + 1, _CELL)
    )
    parts = [
        f'<text x="{LEFT}" y="20" font-size="16" font-weight="600" fill="#17191c">{heading}</text>',
        f'<rect x="{LEFT}" y="{_TOP}" width="{side}" height="{side}" fill="{style.board}"/>',
        f'<path d="{grid}" stroke="{style.grid}" fill="none"/>',
        '<g text-anchor="middle" font-size="13" fill="#5b6470">',
        *(f'<text x="{_centre(at)[0]}" y="{_TOP - 6}">{"abcdefgh"[at]}</text>' for at in range(8)),
        *(f'<text x="{LEFT - 10}" y="{_centre(8 * at)[1] + 5}">{at + 1}</text>' for at in range(8)),
        '</g><g text-anchor="middle" font-size="17" font-weight="700">',
    ]
    for square, cell in enumerate(board):
        x, y = _centre(square)
        if cell in _FILL:
            parts.append(f'<circle cx="{x}" cy="{y}" r="13" fill="{_FILL[cell]}" stroke="{style.outline}"/>')
        if square in marks:
            size = ' font-size="14"' if len(marks[square]) > 2 else ""
            parts.append(f'<text x="{x}" y="{y + 6}" fill="{_INK[cell]}"{size}>{marks[square]}</text>')
    return "".join(parts) + "</g>"


def _score(board: str) -> str:
    return f"Black {board.count('X')}, White {board.count('O')}"


def _score_in_signs(board: str, to_move: str = "") -> str:
    """Return the score without any words. An arrow points at the side to move."""
    counts = []
    for side, sign in _SIGNS.items():
        arrow = "→ " if side == to_move else ""
        counts.append(f"{arrow}{sign} {board.count(DISC[side])}")
    return "\N{EM SPACE}".join(counts)


def numbered(result: Result) -> tuple[str, dict[int, str]]:
    """Return a board with the line's moves on it, and their numbers. As in books, nothing is flipped."""
    cells, numbers = list(result.board), {}
    for step in result.steps:
        if step.number:
            square = SQUARES[step.move]
            cells[square] = DISC[step.side]
            numbers[square] = str(step.number)
    return "".join(cells), numbers


def panels(result: Result) -> list[str]:
    """Draw the start and, if there is a line, its numbered moves and the final board."""
    final = result.steps[-1].board if result.steps else result.board
    start, moves, end = f"Start: {_score(result.board)}", "Moves", f"End: {_score(final)}"
    if result.caption is not None:
        start, moves, end = _score_in_signs(result.board, result.to_move), "", _score_in_signs(final)
    drawn = [_panel(start, result.board, result.marks)]
    return [*drawn, _panel(moves, *numbered(result)), _panel(end, final, {})] if result.steps else drawn


def one_move(heading: str, board: str, side: str, move: str, mark: str) -> str:
    """Draw a board with one marked move on it. As in books, nothing is flipped."""
    square = SQUARES[move]
    return framed(_panel(heading, board[:square] + DISC[side] + board[square + 1 :], {square: mark}), heading)


def bare_board(board: str, marks: dict[int, str], description: str) -> str:
    """Draw a board for paper, without a heading."""
    content = f'<g transform="translate(0 {-_HEADING})">{_panel("", board, marks, PRINT)}</g>'
    return framed(content, description, PANEL_WIDTH - _RIGHT + 2, PANEL_HEIGHT - _HEADING)


def framed(content: str, description: str, width: int = PANEL_WIDTH, height: int = PANEL_HEIGHT) -> str:
    """Wrap what was drawn in an SVG element. The description is for screen readers."""
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" role="img"'
        f' width="{width}" height="{height}" style="max-width:100%;height:auto"'
        ' preserveAspectRatio="xMinYMin" font-family="Helvetica, Arial, sans-serif">'
        f"<title>{escape(description)}</title>"
        f'<rect width="{width}" height="{height}" fill="#fff"/>{content}</svg>'
    )
