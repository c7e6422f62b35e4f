"""Replay many recorded games at once."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..intrinsics import signed
from ..jit import compiled, entry
from .bitboard import PASS, bit, moves_at, play
from .notation import MOVE_NAMES, START, Boards, format_boards, parse_boards

MAX_MOVES = 64
# Add one of these to a square or a pass, where the record says who played it.
BY_BLACK, BY_WHITE = 80, 160
SOUND, ILLEGAL_MOVE, NEEDLESS_PASS, WRONG_SIDE, AFTER_THE_END = range(5)

# Positions are indexed by the moves played before them, passes left out.
REPLAY = np.dtype(
    [
        ("black", "u8", MAX_MOVES + 1),
        ("white", "u8", MAX_MOVES + 1),
        ("to_move", "u1", MAX_MOVES + 1),  # who really moves next; at the end of a game, whose turn it is
        ("played", "u1", MAX_MOVES + 1),  # the last is the faulty move, if there is one
        ("moves", "i8"),  # how many were played before the end or the fault
        ("finished", "?"),
        ("fault", "u1"),
    ],
    align=True,
)
Replays = NDArray[np.void]

_F5 = MOVE_NAMES.index("f5")
_GRID = np.arange(64).reshape(8, 8)
# A half turn and the mirrors in both diagonals leave the start as it is. Each maps a move to its image.
_SYMMETRIES_OF_THE_START = [
    np.append(each, PASS) for each in (_GRID[::-1, ::-1], _GRID.T, _GRID[::-1, ::-1].T)
]


def replay(black: Boards, white: Boards, to_move: ArrayLike, moves: Sequence[bytes]) -> Replays:
    """Play each game's `moves` from its start. Passes may be written or not."""
    games = np.zeros(len(moves), REPLAY)
    games["black"][:, 0], games["white"][:, 0], games["to_move"][:, 0] = black, white, to_move
    _replay_all(games, np.frombuffer(b"".join(moves), np.uint8), np.cumsum([0, *map(len, moves)]))
    return games


def transcripts(games: Replays) -> list[str]:
    """Return each game as text such as f5d6c3, without passes.

    A game that does not begin at the usual start is written as BOARD SIDE;MOVES.
    """
    squares = np.array(MOVE_NAMES, "U2")[games["played"]]
    squares[np.arange(MAX_MOVES + 1) >= games["moves"][:, None]] = ""
    moves = squares.view(f"U{2 * (MAX_MOVES + 1)}").ravel().tolist()
    boards = format_boards(games["black"][:, 0], games["white"][:, 0]).tolist()
    starts = (
        f"{board.decode()} {'XO'[side]};" for board, side in zip(boards, games["to_move"][:, 0], strict=True)
    )
    usual_start, texts = f"{START} X;", []
    for start, line in zip(starts, moves, strict=True):
        if start == usual_start:
            texts.append(line)
        else:
            texts.append(start + line)
    return texts


def canonical_transcripts(games: Replays) -> list[str]:
    """Return `transcripts`, with each game from the usual start turned or mirrored to begin with f5."""
    black, white = parse_boards([START])
    is_usual = (
        (games["black"][:, 0] == black) & (games["white"][:, 0] == white) & (games["to_move"][:, 0] == 0)
    )
    turned = games.copy()
    for symmetry in _SYMMETRIES_OF_THE_START:
        fits = is_usual & (symmetry[games["played"][:, 0]] == _F5)
        turned["played"][fits] = symmetry[games["played"][fits]]
    return transcripts(turned)


@compiled
def _replay(game: Any, moves: Any) -> int:
    """Record each position of one game, and return its first fault, or SOUND."""
    black, white, turn = game.black[0], game.white[0], signed(game.to_move[0])
    for index in range(len(moves) + 1):
        # With black as "mine", Black moves when the plies are odd.
        legal, replies = moves_at(black, white, 1 ^ turn), moves_at(black, white, turn)
        mover = turn if legal or not replies else 1 ^ turn
        game.finished = not (legal or replies)
        if index == 0 or moves[index - 1] % BY_BLACK != PASS:
            game.black[game.moves], game.white[game.moves], game.to_move[game.moves] = black, white, mover
        if index == len(moves):
            break
        claimed, square = divmod(signed(moves[index]), BY_BLACK)
        game.played[game.moves] = square
        if square == PASS:
            if legal:
                return NEEDLESS_PASS
            if claimed and claimed - 1 != turn and not game.finished:
                return WRONG_SIDE
            turn ^= 1
        elif game.finished:
            return AFTER_THE_END
        elif claimed and claimed - 1 != mover:
            return WRONG_SIDE
        elif not (legal or replies) & bit(square):
            return ILLEGAL_MOVE
        else:
            black, white = play(black, white, 1 ^ mover, square)
            turn = 1 ^ mover
            game.moves += 1
    return SOUND


@entry
def _replay_all(games: Any, moves: Any, starts: Any) -> None:
    for index, game in enumerate(games):
        game.fault = _replay(game, moves[starts[index] : starts[index + 1]])
