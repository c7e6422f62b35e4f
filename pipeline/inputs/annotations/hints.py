"""Give boards their side and N from lines such as "Black to move", which may stand above or below them.

Only the ends of a file show which way its hints point. So from the first hint on, or from the first board
that needs one, the records wait as columns until the file ends. That takes some tens of bytes for each.

A *gap* is the text before a record, or after the last. Gap i is above record i, and below record i - 1.
"""

from array import array
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ....solver.rules.notation import SIDES
from ..batch import Batch, Statement, batched
from ..records import Notes, ParseError, Record, Unsure
from .notes import BOTH_SIDES, filled
from .remarks import Hint

Numbers = NDArray[Any]

# A side is a bit, so that a gap can name both.
_BIT = {None: 0, "black": 1, "white": 2}
_BOTH = 3
# These are what the hints may come to for a record's side.
_NOTHING, _STATED, _STATED_FAR_AWAY, _BOTH_STATED, _CONTRADICTED = range(5)
_CONTRADICTION = "this line and its board name different sides to move"


class _Gaps:
    """What the hints say, with an entry in each column for each gap that names a side or an N."""

    def __init__(self) -> None:
        self.first: int | None = None  # the first gap with any hint
        self.doubt: Unsure | None = None
        self.bare: tuple[int, Hint] | None = None  # the last gap with a lone digit or square, and its first
        self.with_sides, self.side_lines = array("I"), array("I")
        self.sides, self.first_sides = array("B"), array("B")
        self.binding_gaps, self.binding_lines, self.binding_sides = array("I"), array("I"), array("B")
        self.with_n, self.n_numbers, self.first_n_line = array("I"), array("I"), 0
        self.n_texts: dict[str, int] = {}
        self._n_in_the_last_gap: set[str] = set()

    def add(self, gap: int, hint: Hint) -> None:
        if self.first is None:
            self.first = gap
        self.doubt = self.doubt or hint.notes.unsure
        if hint.bare and not (self.bare and self.bare[0] == gap):
            self.bare = gap, hint
        if hint.notes.to_move:
            self._add_side(gap, hint, _BIT[hint.notes.to_move])
        if hint.notes.n:
            self._add_n(gap, hint.line, hint.notes.n)

    def _add_side(self, gap: int, hint: Hint, side: int) -> None:
        if self.with_sides and self.with_sides[-1] == gap:
            self.sides[-1] |= side
        else:
            self.with_sides.append(gap)
            self.side_lines.append(hint.line)
            self.sides.append(side)
            self.first_sides.append(side)
        if hint.is_binding:
            self.binding_gaps.append(gap)
            self.binding_lines.append(hint.line)
            self.binding_sides.append(side)

    def _add_n(self, gap: int, line: int, n: str) -> None:
        self.first_n_line = self.first_n_line or line
        if not (self.with_n and self.with_n[-1] == gap):
            self.with_n.append(gap)
            self.n_numbers.append(0)
            self._n_in_the_last_gap = set()
        self._n_in_the_last_gap.add(n)
        text = " or ".join(sorted(self._n_in_the_last_gap))
        self.n_numbers[-1] = self.n_texts.setdefault(text, len(self.n_texts) + 1)


def with_hints(items: Iterable[Record | Batch | Hint]) -> Iterator[Batch]:
    """Yield the records, each with the side and the N that the hints around it give."""
    gaps = _Gaps()

    def records() -> Iterator[Record | Batch]:
        count = 0
        for item in items:
            if isinstance(item, Hint):
                gaps.add(count, item)
            else:
                count += item.size if isinstance(item, Batch) else 1
                yield item

    waiting: list[Batch] = []
    passed, is_streaming = 0, True
    for batch in batched(records()):
        waiting.append(batch)
        if is_streaming:
            free, is_streaming = _unaffected(waiting, None if gaps.first is None else gaps.first - passed)
            passed += sum(each.size for each in free)
            yield from free
    if gaps.first is None or not waiting:
        yield from waiting
    else:
        yield from _hinted(waiting, gaps, passed)


def _unaffected(waiting: list[Batch], first_gap: int | None) -> tuple[list[Batch], bool]:
    """Take the records that no hint can concern out of `waiting`. Also say whether more such may follow.

    The last record before a hint, or before the end, stays, since a hint below it may be its own.
    """
    *earlier, batch = waiting
    before = sum(each.size for each in earlier)
    stop = batch.size if first_gap is None else min(first_gap - before, batch.size)
    if any(map(_lacks_side, batch.statements)):
        lacking = batch.column(_lacks_side)
        stop = min(stop, int(lacking.argmax()) + 1) if lacking.any() else stop
    if stop <= 0:
        return [], False
    goes_on = stop == batch.size and not _lacks_side(batch.statements[batch.rows["statement"][-1]])
    first_to_stay = stop - 1
    if first_to_stay == 0:
        waiting[:] = [batch]
        return earlier, goes_on
    waiting[:] = [batch.take(slice(first_to_stay, None))]
    return [*earlier, batch.take(slice(first_to_stay))], goes_on


def _lacks_side(statement: Statement) -> bool:
    return statement.to_move is None and not statement.error


def _hinted(batches: list[Batch], gaps: _Gaps, passed: int) -> Iterator[Batch]:
    """`passed` records came before these batches."""
    count = sum(batch.size for batch in batches)
    if gaps.bare and gaps.bare[0] == passed + count:
        raise ParseError(
            f"{gaps.bare[1].bare!r} below the board may be the side to move, or a move to be played; "
            "write 'Black to move' or 'White to move', or put % before it",
            gaps.bare[1].line,
        )
    findings, sides, lines = _side_of_each(batches, gaps, passed, count)
    n_numbers, n_texts = _n_of_each(gaps, passed, count)

    def restate(statement: Statement, finding: int, side: int, far_line: int, n_number: int) -> Statement:
        if finding in (_BOTH_STATED, _CONTRADICTED):
            return Statement(error=BOTH_SIDES if finding == _BOTH_STATED else _CONTRADICTION)
        notes = Notes(n=n_texts[n_number], unsure=gaps.doubt)
        if finding == _STATED:
            notes = notes._replace(to_move=SIDES[side - 1])
        elif finding == _STATED_FAR_AWAY:
            message = f"cannot tell if the side to move in line {far_line} is for this board too; give it one"
            notes = notes._replace(unsure=Unsure(message, SIDES[side - 1]))
        return filled(statement, notes)

    start = 0
    for batch in batches:
        span = slice(start, start := start + batch.size)
        far_lines = np.where(findings[span] == _STATED_FAR_AWAY, lines[span], 0)
        batch = batch.restated_by(restate, findings[span], sides[span], far_lines, n_numbers[span])
        # An error that a hint has caused names the hint's line.
        np.copyto(batch.rows["line"], lines[span], where=findings[span] >= _BOTH_STATED)
        yield batch


def _by_gap(with_hints: "array[int]", values: "array[int]", passed: int, count: int) -> Numbers:
    """Return a column that has these values for these gaps, and 0 for the others."""
    column = np.zeros(count + 1, values.typecode)
    column[np.asarray(with_hints, np.int64) - passed] = values
    return column


def _side_of_each(
    batches: list[Batch], gaps: _Gaps, passed: int, count: int
) -> tuple[Numbers, Numbers, Numbers]:
    """Return for each record what the hints come to, the side that they name, and the line that names it."""
    findings, sides, lines = np.zeros(count, np.uint8), np.zeros(count, np.uint8), np.zeros(count, np.uint32)
    if not gaps.with_sides:
        return findings, sides, lines
    lacking = np.concatenate([batch.column(_lacks_side) for batch in batches])
    if lacking.any():
        named, first_sides, first_lines = (
            _by_gap(gaps.with_sides, each, passed, count)
            for each in (gaps.sides, gaps.first_sides, gaps.side_lines)
        )
        is_bad = np.concatenate([batch.column(lambda each: bool(each.error)) for batch in batches])
        nearest, next_to_it = _nearest_gaps(named, lacking | is_bad, gaps.side_lines[0])
        sides, lines = first_sides[nearest], first_lines[nearest]
        findings[sides != 0] = _STATED_FAR_AWAY
        findings[next_to_it != 0] = _STATED
        findings[(next_to_it == _BOTH) & lacking] = _BOTH_STATED
    contradicted, hint_lines = _contradictions(batches, gaps, passed, count)
    findings[contradicted], lines[contradicted] = _CONTRADICTED, hint_lines
    return findings, sides, lines


def _nearest_gaps(
    named: Numbers, may_need_one: NDArray[np.bool_], first_line: int
) -> tuple[Numbers, Numbers]:
    """Return for each record the nearest gap whose hints point towards it, and the sides named next to it.

    `named` has the sides that each gap names. A record that no hint points to gets a gap that names none.
    """
    count = len(may_need_one)
    first, last = int(may_need_one.argmax()), count - 1 - int(may_need_one[::-1].argmax())
    above, below = bool(named[first]), bool(named[last + 1])
    if above == below and count > 1:
        raise ParseError(
            "cannot tell if this side to move is for the board above or below; give one for every board",
            first_line,
        )
    gaps = np.arange(count + 1, dtype=np.uint32)
    if above:
        nearest = np.maximum.accumulate(np.where(named[:-1], gaps[:-1], 0))
        if below:  # There is only one board, and it has a hint on either side.
            return nearest, named[:-1] | named[1:]
        return nearest, named[:-1]
    return np.minimum.accumulate(np.where(named[1:], gaps[1:], count)[::-1])[::-1], named[1:]


def _contradictions(batches: list[Batch], gaps: _Gaps, passed: int, count: int) -> tuple[Numbers, Numbers]:
    """Return the records that a hint contradicts, whichever way it points, and the lines of those hints."""
    own = np.concatenate(
        [batch.column(lambda each: 0 if each.is_game else _BIT[each.to_move], np.uint8) for batch in batches]
    )
    at, other_side = np.asarray(gaps.binding_gaps, np.int64) - passed, np.asarray(gaps.binding_sides) ^ _BOTH
    above_it, below_it = np.maximum(at - 1, 0), np.minimum(at, count - 1)
    contradicts = (own[above_it] == other_side) & (own[below_it] == other_side)
    return below_it[contradicts], np.asarray(gaps.binding_lines)[contradicts]


def _n_of_each(gaps: _Gaps, passed: int, count: int) -> tuple[Numbers, list[str | None]]:
    """Return each record's N as an index into some texts. A text that is in doubt is refused as an N.

    One N above all boards is for all. Otherwise each board needs its own, all above or all below.
    """
    numbers, texts = _by_gap(gaps.with_n, gaps.n_numbers, passed, count), [None, *gaps.n_texts]
    if not numbers[1:].any() or (numbers == numbers[0]).all():
        return np.full(count, numbers[0]), texts
    for own, other in ((numbers[:-1], numbers[-1]), (numbers[1:], numbers[0])):
        if own.all() and not other:
            return own, texts
    return np.zeros(count, np.uint8), [f"line {gaps.first_n_line}'s, or another?"]
