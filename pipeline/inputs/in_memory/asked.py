"""From the records of boards in memory to their questions. Any bad record refuses the whole call."""

import contextlib
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ....solver.questions.columns import Keys
from ...options.settings import Settings
from ...support.errors import Refused
from ...support.wording import worded
from ..batch import Batch, Statement
from ..checks import LACKS
from ..reading import OtherQuestion, checked
from ..records import ParseError
from ..selection import TooDeep, select_from
from ..symbols.digits import BadSquare, judged
from ..tables.columns import NoData

FORMS = (
    "A board is a string of 64 X (black), O (white) and - (empty), an 8x8 or 64-long array of 0 (empty), "
    "1 (black) and 2 (white), or two bitboards, black's and white's, with a1 as bit 0. A DataFrame needs a "
    "column board, or the columns black_bits and white_bits"
)
_IS_A_GAME = Statement(error="it is a game; `run` reads those, from files")


class BadBoard(Refused):
    def __init__(self, index: int, cause: str, list_the_forms: bool = True) -> None:
        super().__init__(worded("{}. {}", cause, FORMS) if list_the_forms else cause)
        self.index = index


class Asked(NamedTuple):
    keys: Keys
    indices: NDArray[np.int64]  # for each question, the number of its board, from 0


def _as_a_position(statement: Statement) -> Statement:
    return _IS_A_GAME if statement.is_game else statement


def asked_by(batches: Iterable[Batch], settings: Settings) -> Asked:
    positions = (batch.restated(_as_a_position) for batch in judged(batches, refuses_close_calls=False))
    keys, indices = [], []
    for selection in select_from(checked(positions, settings), settings):
        for error in selection.error_rows:
            lacking = "; ".join(f"{LACKS[option]}: pass {option.keyword}" for option in error.options)
            raise BadBoard((error.record or 1) - 1, lacking or error.message, list_the_forms=not lacking)
        keys.append(selection.keys)
        indices.append(selection.records.numbers[selection.rows["entry"]] - 1)
    return Asked(Keys(*map(np.concatenate, zip(*keys, strict=True))), np.concatenate(indices))


@contextlib.contextmanager
def refusing_bad_boards() -> Iterator[None]:
    """The readers' errors speak of files and records. These name a board's index instead."""
    try:
        yield
    except BadSquare as error:
        raise BadBoard(error.index, str(error)) from None
    except NoData as error:
        raise Refused(worded("{}. {}", str(error), FORMS)) from None
    except ParseError as error:
        raise Refused(str(error)) from None
    except TooDeep as deep:
        advice = "With a time_limit it gets bounds, and math.inf lifts the limit"
        raise BadBoard(deep.record - 1, f"it {deep.cause}. {advice}", list_the_forms=False) from None
    except OtherQuestion as other:
        cause = worded("{}, so {}, or keep only the columns board and to_move", *other.mismatch)
        raise BadBoard(other.record - 1, cause, list_the_forms=False) from None
