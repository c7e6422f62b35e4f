"""Boards as numbers. Programs differ in which digit is the empty square, so a file's boards are judged."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ....solver.rules.notation import Boards, packed
from ...options.table import SYMBOLS, symbols_given
from ...support.wording import worded
from ..batch import Batch
from ..records import Doubt, ParseError
from .alphabet import DIGITS
from .likelihood import EVERY_SQUARE, could_have_grown, log_likelihood
from .squares import NAME_THE_SYMBOLS, ask_for_symbols

ARRAY_SHAPES = "(k, 8, 8), (k, 64), or (k, 2, 8, 8) for Black's and White's planes"
PLANES = (2, 8, 8)
_CLEAR_LEAD = 3.0  # Our reading must be e to this power times as likely as another, which is 20 times.
_JUDGED_IN_A_BATCH = 32
_BOARDS_AT_ONCE = 65_536


class Judge:
    """It refuses boards that, taken together, look like games if another digit than 0 is the empty square."""

    def __init__(self, refuses_close_calls: bool = True) -> None:
        """Close calls pass in memory, where a program would otherwise be stopped by one board in 1,000."""
        self._refuses_close_calls = refuses_close_calls
        self._boards = self._like_games = 0
        self._has_a_1 = self._has_a_2 = False
        self._rivals = Counter[int]()  # the boards that may be meant with each other digit for empty

    def add(self, ones: Boards, twos: Boards, line: int | None = None) -> None:
        self._has_a_1 = self._has_a_1 or bool(ones.any())
        self._has_a_2 = self._has_a_2 or bool(twos.any())
        step = math.ceil(len(ones) / _JUDGED_IN_A_BATCH) or 1
        for board in zip(ones[::step].tolist(), twos[::step].tolist(), strict=True):
            self._judge(*board)
        digit, doubtful = max(self._rivals.items(), key=lambda rival: rival[1], default=(0, 0))
        if self._has_a_1 and not self._has_a_2 and self._like_games < self._boards:
            cause = "no board holds a 2, so these seem to be planes of 0 and 1, whose shape is (k, 2, 8, 8)"
        elif 2 * doubtful > self._boards:
            cause = f"the boards look like games if {digit} is the empty square, and no more so if 0 is"
        else:
            return
        template = "{}; pass {}; {} insists on the usual reading"
        raise Doubt(worded(template, cause, NAME_THE_SYMBOLS, symbols_given("0,1,2")), SYMBOLS, line)

    def _judge(self, ones: int, twos: int) -> None:
        is_like_a_game = could_have_grown(ones | twos)
        self._boards += 1
        self._like_games += is_like_a_game
        if is_like_a_game and not self._refuses_close_calls:
            return
        for digit, empty in ((1, ones), (2, twos)):
            if could_have_grown(discs := EVERY_SQUARE ^ empty) and not (
                is_like_a_game and log_likelihood(ones | twos) >= log_likelihood(discs) + _CLEAR_LEAD
            ):
                self._rivals[digit] += 1


def judged(batches: Iterable[Batch], refuses_close_calls: bool = True) -> Iterator[Batch]:
    """Pass the batches on, unless their boards in digits are in doubt."""
    judge = None
    for batch in batches:
        if any(statement.in_digits for statement in batch.statements):
            judge = judge or Judge(refuses_close_calls)
            if len(rows := batch.rows[batch.column(lambda statement: statement.in_digits)]):
                judge.add(rows["black"], rows["white"], int(rows["line"][0]) or None)
        yield batch


class BadSquare(ParseError):
    def __init__(self, index: int, message: str) -> None:
        super().__init__(message)
        self.index = index  # of the board


def is_boards(shape: tuple[int, ...]) -> bool:
    return shape[1:] in ((8, 8), (64,), PLANES)


def discs_in(
    array: NDArray[Any], symbols: Sequence[str], refuses_close_calls: bool = False
) -> tuple[Boards, Boards]:
    """Return Black's and White's discs, from numbers in one of the ARRAY_SHAPES."""
    black, white = np.empty(len(array), np.uint64), np.empty(len(array), np.uint64)
    for start in range(0, len(array), _BOARDS_AT_ONCE):
        span = slice(start, start + _BOARDS_AT_ONCE)
        black[span], white[span] = _discs_in_some(array[span], symbols, start)
    if not symbols and array.shape[1:] != PLANES:
        Judge(refuses_close_calls).add(black, white)
    return black, white


def _discs_in_some(array: NDArray[Any], symbols: Sequence[str], first_index: int) -> tuple[Boards, Boards]:
    if array.shape[1:] == PLANES:
        black, white = (array[:, plane].reshape(-1, 64) == 1 for plane in (0, 1))
        is_known = (array.reshape(-1, 2, 64) != 0).sum(axis=1) == (black | white)
    else:
        numbers = [int(each) if each.lstrip("-").isdecimal() else np.nan for each in symbols or DIGITS]
        empty, black, white = (array.reshape(-1, 64) == number for number in numbers)
        is_known = empty | black | white
    if not is_known.all():
        at = int(is_known.all(axis=1).argmin())
        if array.shape[1:] == PLANES:
            raise BadSquare(
                first_index + at, "planes hold only 0 and 1, and never 1 in both for the same square"
            )
        raise BadSquare(first_index + at, ask_for_symbols({str(each) for each in array[at].flat}))
    return packed(black), packed(white)
