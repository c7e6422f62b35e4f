"""Refuse a file whose large bitboards all look as if they had gone through floating point.

All of JavaScript's numbers do. The result is another board, and nothing else would show that.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal

from ...options.table import COLUMN, column_given
from ...support.wording import worded
from ..batch import Batch
from ..records import Doubt
from .likelihood import neighbours

EXACT_BITS = 53  # A floating-point number keeps only so many.
_DIGITS_IN_A_SPREADSHEET = 15


class RoundingCheck:
    """What the bitboards of one file have shown so far."""

    def __init__(self) -> None:
        self._is_cleared = False
        self._suspect: int | None = None

    def add(self, black_cells: Sequence[str], white_cells: Sequence[str]) -> None:
        """One large number that floating point could not have given clears the whole file."""
        for cells in zip(black_cells, white_cells, strict=True):
            if self._is_cleared:
                return
            numbers = [int(cell) for cell in cells if re.fullmatch("-?[0-9]{1,20}", cell)]
            for number in (each for each in numbers if abs(each) >> EXACT_BITS):
                if not _looks_rounded(number):
                    self._is_cleared, self._suspect = True, None
                    return
                if self._suspect is None and _could_have_lost_discs(number, numbers):
                    self._suspect = number

    def passing(self, batches: Iterable[Batch]) -> Iterator[Batch]:
        """Pass the batches on, but hold them back while their numbers are under suspicion."""
        held = []
        for batch in batches:
            held.append(batch)
            if self._suspect is None:
                yield from held
                held = []
        if self._suspect is not None:
            template = (
                "every large number of black_bits and white_bits, such as {}, looks rounded by floating "
                'point, which loses discs; have the program write the exact bits, as in "0x810000000". '
                "If these are exact, pass {}"
            )
            raise Doubt(worded(template, self._suspect, column_given("black_bits", "NAME")), COLUMN)


def _looks_rounded(number: int) -> bool:
    """A float is written out in full, or by its shortest digits and then zeros, or by 15 digits and zeros."""
    nearest = float(number)
    spellings = (nearest, repr(nearest), f"{nearest:.{_DIGITS_IN_A_SPREADSHEET}g}")
    return any(Decimal(spelling) == number for spelling in spellings)


def _could_have_lost_discs(number: int, of_the_board: Sequence[int]) -> bool:
    """Early in a game the first rows are empty, which makes an exact number look rounded.

    Discs touch each other. So if none touches the squares that a float would drop, none was there.
    """
    if int(float(number)) != number:
        return True
    dropped = (1 << (abs(number).bit_length() - EXACT_BITS)) - 1
    return any(neighbours(dropped) & each for each in of_the_board)
