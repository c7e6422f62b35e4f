"""Boards as numbers. Programs differ in which digit is the empty square, so a file's boards are judged."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ....solver.rules.notation import Boards, packed, parse_boards
from ...options.table import SYMBOLS, symbols_given
from ...support.wording import worded
from ..records import Doubt, ParseError, Position, Record
from .alphabet import DIGITS
from .squares import NAME_THE_SYMBOLS, ask_for_symbols

ARRAY_SHAPES = "(k, 8, 8), (k, 64), or (k, 2, 8, 8) for Black's and White's planes"
_PLANES = (2, 8, 8)
_CENTRE, _INNER_16, _INNER_36 = map(np.uint64, (0x0000001818000000, 0x00003C3C3C3C0000, 0x007E7E7E7E7E7E00))
_JUDGED_AT_ONCE = 16_384


def _like_games(empty: Boards) -> NDArray[np.int64]:
    """Count, in each row of `empty`, the boards with a full centre and empty squares mostly far from it."""
    on_the_rim = np.bitwise_count(empty & ~_INNER_36)
    is_like = ((empty & _CENTRE) == 0) & (np.bitwise_count(empty & _INNER_16) <= on_the_rim)
    return np.asarray(is_like.sum(axis=1))


class Judge:
    """A check that refuses boards which, taken together, look like games only if 1 or 2 is empty."""

    def __init__(self) -> None:
        self._boards, self._has_a_2 = 0, False
        self._like_games = np.zeros(3, int)  # with each digit as the empty square

    def add(self, ones: Boards, twos: Boards, line: int | None = None) -> None:
        self._boards += len(ones)
        self._has_a_2 |= bool(twos.any())
        self._like_games += _like_games(np.array([~(ones | twos), ones, twos]))
        ours, best = self._like_games[0], int(self._like_games.argmax())
        if not self._has_a_2 and ones.any() and ours < self._boards:
            cause = "no board holds a 2, so these seem to be planes of 0 and 1, whose shape is (k, 2, 8, 8)"
        elif best and 2 * self._like_games[best] > self._boards:
            cause = f"the boards look like games if {best} is the empty square, and not if 0 is"
        else:
            return
        template = "{}; pass {}; {} insists on the usual reading"
        raise Doubt(worded(template, cause, NAME_THE_SYMBOLS, symbols_given("0,1,2")), SYMBOLS, line)


def judged(records: Iterable[Record]) -> Iterator[Record]:
    """Yield the records, holding back boards in digits until they have been judged."""
    judge, waiting = Judge(), list[Record]()

    def release() -> list[Record]:
        if boards := [each for each in waiting if isinstance(each, Position) and each.in_digits]:
            judge.add(*parse_boards([each.board for each in boards]), boards[0].line)
        return waiting

    for record in records:
        if waiting or (isinstance(record, Position) and record.in_digits):
            waiting.append(record)
        else:
            yield record
        if len(waiting) == _JUDGED_AT_ONCE:
            yield from release()
            waiting = []
    yield from release()


class BadSquare(ParseError):
    def __init__(self, index: int, message: str) -> None:
        super().__init__(message)
        self.index = index  # of the board


def is_boards(shape: tuple[int, ...]) -> bool:
    return shape[1:] in ((8, 8), (64,), _PLANES)


def discs_in(array: NDArray[Any], symbols: Sequence[str]) -> tuple[Boards, Boards]:
    """Return Black's and White's discs from numbers in one of the ARRAY_SHAPES."""
    if array.shape[1:] == _PLANES:
        black, white = (array[:, plane].reshape(-1, 64) == 1 for plane in (0, 1))
        is_known = (array.reshape(-1, 2, 64) != 0).sum(axis=1) == (black | white)
    else:
        numbers = [int(each) if each.lstrip("-").isdecimal() else np.nan for each in symbols or DIGITS]
        empty, black, white = (array.reshape(-1, 64) == number for number in numbers)
        is_known = empty | black | white
    if not is_known.all():
        index = int(is_known.all(axis=1).argmin())
        if array.shape[1:] == _PLANES:
            raise BadSquare(index, "planes hold only 0 and 1, and never 1 in both for the same square")
        raise BadSquare(index, ask_for_symbols({str(each) for each in array[index].flat}))
    ones, twos = packed(black), packed(white)
    if not symbols and array.shape[1:] != _PLANES:
        Judge().add(ones, twos)
    return ones, twos
