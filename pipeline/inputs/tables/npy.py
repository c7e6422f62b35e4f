"""An array that NumPy saved: one board or many, as numbers."""

import io
from collections.abc import Iterator

import numpy as np

from ...options.table import SYMBOLS
from ...support.wording import worded
from ..batch import Batch, Statement, rows_of
from ..document import Document
from ..records import Doubt, ParseError
from ..symbols.digits import ARRAY_SHAPES, BadSquare, discs_in, is_boards

NAME = "NumPy"
_AT_ONCE = 65_536


def read(document: Document) -> Iterator[Batch]:
    data = io.BytesIO(document.data)
    try:
        array = np.load(data, allow_pickle=False)
    except Exception as error:  # NumPy parses the header as Python, which may raise anything.
        raise ParseError(f"this is not a sound .npy file of numbers: {str(error)[:200]}") from error
    if data.read(1):
        raise ParseError("more follows the file's first array; stack the arrays, and save them as one")
    boards = array[None] if array.shape in ((8, 8), (64,)) else array
    if array.dtype.kind not in "biuf" or not is_boards(boards.shape):
        raise ParseError(
            f"boards are numbers of the shape {ARRAY_SHAPES}, not {array.dtype} of {array.shape}"
        )
    try:
        black, white = discs_in(boards, document.choices.symbols, refuses_close_calls=True)
    except BadSquare as error:
        raise Doubt(worded("board {}: {}", error.index + 1, str(error)), SYMBOLS) from None
    for start in range(0, len(black), _AT_ONCE):
        span = slice(start, start + _AT_ONCE)
        yield Batch(rows_of(0, 0, black[span], white[span]), [Statement()])
