"""Othello on text boards, written to be obviously right. It shares no code with the solver."""

from collections.abc import Sequence

DISC = {"black": "X", "white": "O"}
OTHER = {"black": "white", "white": "black"}
SQUARES = {f"{'abcdefgh'[square % 8]}{square // 8 + 1}": square for square in range(64)}


def _rays(square: int) -> list[list[int]]:
    """Return the squares in each direction from this one, nearest first, where there is room to flip."""
    row, column = divmod(square, 8)
    rays = [
        [
            8 * (row + far * down) + column + far * right
            for far in range(1, 8)
            if 0 <= row + far * down < 8 and 0 <= column + far * right < 8
        ]
        for down in (-1, 0, 1)
        for right in (-1, 0, 1)
        if down or right
    ]
    return [ray for ray in rays if len(ray) > 1]


RAYS = [_rays(square) for square in range(64)]


def flips(board: str, side: str, square: int) -> list[int]:
    """Return the squares that a move on this square would flip, which are none if it is not legal."""
    if board[square] != "-":
        return []
    mine, theirs = DISC[side], DISC[OTHER[side]]
    flipped: list[int] = []
    for ray in RAYS[square]:
        if board[ray[0]] == theirs:
            for length, end in enumerate(ray):
                if board[end] != theirs:
                    if board[end] == mine:
                        flipped += ray[:length]
                    break
    return flipped


def legal_moves(board: str, side: str, passes: bool) -> list[str]:
    moves = [name for name, square in SQUARES.items() if board[square] == "-" and flips(board, side, square)]
    if passes and not moves:
        return ["pass"]
    return moves


def play(board: str, side: str, move: str, passes: bool) -> str:
    if move == "pass" and legal_moves(board, side, passes) == ["pass"]:
        return board
    if move not in SQUARES or not (flipped := flips(board, side, SQUARES[move])):
        raise ValueError(f"{move} is not a legal move for {side.title()}")
    cells = list(board)
    for square in (SQUARES[move], *flipped):
        cells[square] = DISC[side]
    return "".join(cells)


def boards_along(board: str, side: str, line: Sequence[str], passes: bool) -> list[str]:
    """Return the board before the line, and after each ply of it."""
    boards = [board]
    for move in line:
        boards.append(play(boards[-1], side, move, passes))
        side = OTHER[side]
    return boards
