"""The evaluation's patterns. Each is some squares, with a weight for every way to fill them."""

import numpy as np
from numpy.typing import NDArray

from ..rules.notation import MOVE_NAMES

_SHAPES = (
    "a1 b1 c1 d1 e1 f1 g1 h1 b2 g2",
    "a1 b1 c1 d1 e1 a2 b2 c2 d2 e2",
    "a1 b1 c1 a2 b2 c2 a3 b3 c3",
    "a2 b2 c2 d2 e2 f2 g2 h2",
    "a3 b3 c3 d3 e3 f3 g3 h3",
    "a4 b4 c4 d4 e4 f4 g4 h4",
    "a1 b2 c3 d4 e5 f6 g7 h8",
    "b1 c2 d3 e4 f5 g6 h7",
    "c1 d2 e3 f4 g5 h6",
    "d1 e2 f3 g4 h5",
)


def _images(shape: str) -> list[list[int]]:
    """Return the shape's squares on each turned or mirrored board, once for each different place."""
    board, squares = np.arange(64).reshape(8, 8), [MOVE_NAMES.index(name) for name in shape.split()]
    turned = (
        np.rot90(each, turns).ravel()[squares].tolist() for each in (board, board.T) for turns in range(4)
    )
    return list({frozenset(image): image for image in turned}.values())


_FIRST_WEIGHTS = np.cumsum([0, *(3 ** len(shape.split()) for shape in _SHAPES)])
_PATTERNS = [
    (first, image) for first, shape in zip(_FIRST_WEIGHTS, _SHAPES, strict=False) for image in _images(shape)
]

PATTERNS = len(_PATTERNS)
LANES = -(-PATTERNS // 8) * 8  # rounded up to whole vectors
# This says where each pattern's weights start. The images of one shape share theirs.
FIRST_WEIGHT = np.array([first for first, _ in _PATTERNS], np.uint64)
# After those come the weights for the mover's number of moves, and for the number of empty squares.
BY_MOVES, BY_EMPTIES = int(_FIRST_WEIGHTS[-1]), int(_FIRST_WEIGHTS[-1]) + 64
WEIGHTS_PER_STAGE = BY_EMPTIES + 65
STAGES = 6


def digits() -> NDArray[np.uint16]:
    """Return what each set of discs on each row adds to each pattern's state, which is a number in base 3."""
    worth = np.zeros((64, LANES), np.uint16)
    for lane, (_, squares) in enumerate(_PATTERNS):
        worth[squares, lane] = 3 ** np.arange(len(squares))
    bits = (np.arange(256)[:, None] >> np.arange(8)) & 1
    return np.asarray(bits @ worth.reshape(8, 8, LANES), np.uint16)
