"""Cut rows into boards, so that a board with a row too few never borrows one from the next."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple, TypeVar

T = TypeVar("T")

_MOST_WAITING = 4096  # rows


class Row(NamedTuple):
    """A line that is meant as a row of a board, though it may be faulty."""

    cells: str
    label: str = ""  # the row number written beside it
    note: str = ""
    fault: str = ""
    is_dashes: bool = False  # It may be an empty row, or a ruler.
    cells_touch: bool = False


Drawn = tuple[Sequence[int], Sequence[Row]]  # the rows of one board, after their lines


def with_rows_gathered(
    pieces: Iterable[tuple[int, str]], classify: Callable[[str], Row | T | None]
) -> Iterator[tuple[int, list[Row] | T]]:
    """Yield what `classify` makes of each line, with the line's number.

    Rows on consecutive lines come as one list. Lines that it makes nothing of are left out.
    """
    rows: list[Row] = []
    for number, piece in pieces:
        for sort, group in groupby(map(classify, piece.removesuffix("\n").split("\n")), type):
            if sort is Row:
                before = len(rows)
                rows += group  # type: ignore[arg-type]
                number += len(rows) - before
                continue
            if rows:
                yield number - len(rows), rows
                rows = []
            for item in group:
                if item is not None:
                    yield number, item  # type: ignore[misc]
                number += 1
    if rows:
        yield number - len(rows), rows


class Cutter:
    """It takes the rows between two titles, and gives groups of 8, or of another size after a slip."""

    def __init__(self) -> None:
        self._lines: list[int] = []
        self._rows: list[Row] = []

    @property
    def waiting(self) -> int:
        return len(self._rows)

    def add(self, first_line: int, rows: list[Row]) -> Iterator[Drawn]:
        """Take rows that stand on consecutive lines, and yield the boards that are now certain."""
        lines = range(first_line, first_line + len(rows))
        if len(rows) % 8 == 0 and not _rulers(rows):
            if self._rows:
                yield from self.flush()
            for top in range(0, len(rows), 8):
                yield lines[top : top + 8], rows[top : top + 8]
            return
        # A long file must not wait whole, so it is cut where a gap is wider than the one before.
        if self.waiting >= _MOST_WAITING and first_line - self._lines[-1] > self._lines[-1] - self._lines[-2]:
            yield from self.flush()
        self._lines += lines
        self._rows += rows

    def flush(self) -> Iterator[Drawn]:
        rulers = _rulers(self._rows)
        lines = [line for line, row in zip(self._lines, self._rows, strict=True) if row not in rulers]
        rows = [row for row in self._rows if row not in rulers]
        self._lines, self._rows = [], []
        if rows:
            for board in _boards_among(lines):
                yield lines[board], rows[board]


def _rulers(rows: list[Row]) -> set[Row]:
    """Return the lines of dashes that are rulers. One is a row only if it is written as the others are."""
    dashes = {row for row in rows if row.is_dashes}
    if not dashes:
        return dashes
    if any(row.cells_touch and not row.is_dashes for row in rows) or (
        len(rows) >= 8 and dashes.issuperset(rows)
    ):
        return {row for row in dashes if len(row.cells) != 8}
    return dashes


def _boards_among(lines: list[int]) -> Iterator[slice]:
    """Cut the rows on these lines into boards. A gap that is wider than usual ends a paragraph."""
    if len(lines) <= 8:
        yield slice(len(lines))
        return
    gaps = [below - above for above, below in pairwise(lines)]
    usual_gap = min(gaps)
    edges = [0, *(at for at, gap in enumerate(gaps, 1) if gap > usual_gap), len(lines)]
    top = 0
    for start, stop in pairwise(edges):  # A stray blank line may have cut a board in two.
        if start > top and stop - top > 8:
            yield slice(top, start)
            top = start
        if (stop - top) % 8 == 0:
            yield from (slice(at, at + 8) for at in range(top, stop, 8))
            top = stop
    if top < len(lines):
        yield slice(top, len(lines))
