"""Records as columns, which is how every reader gives them.

Thousands of records differ only in their squares, moves and names. All else that a record says is its
*statement*, and a batch holds each distinct statement once. So a check is plain Python that runs once for
each statement, however many records share it.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...solver.rules.notation import Boards, Side, parse_cells
from .records import TEXT_FIELDS, BadRecord, Game, ParseError, Position, Record, Unsure

BATCH_RECORDS = 2048  # of those that are read one by one
_BATCH_CHARACTERS = 2**22
_NO_BOARD = "-" * 64

# A record with no line has the line 0.
ROW = np.dtype([("line", "u4"), ("statement", "u4"), ("black", "u8"), ("white", "u8")])
Indices = NDArray[np.int64]
Objects = NDArray[np.object_]


class Statement(NamedTuple):
    """What a record says of its question. The fields are those of `Position` and `Game`."""

    to_move: Side | None = None
    n: str | None = None
    rules: str | None = None
    player: Side | None = None
    kind: str | None = None
    unsure: Unsure | None = None
    usual_side: Side | None = None
    in_digits: bool = False
    is_game: bool = False
    is_anti: bool = False
    error: str | None = None  # The record cannot be used, for this reason.


_of_position = attrgetter("to_move", "n", "rules", "player", "kind", "unsure", "usual_side", "in_digits")
_texts_of_game = attrgetter(*TEXT_FIELDS)


def statement_of(record: Record) -> Statement:
    if isinstance(record, Position):
        return Statement(*_of_position(record))
    if isinstance(record, Game):
        shared = record.to_move, record.n, record.rules, record.player, record.kind
        return Statement(*shared, is_game=True, is_anti=record.is_anti)
    return Statement(error=record.message)


class Batch(NamedTuple):
    """Consecutive records. A game's board is its start."""

    rows: NDArray[np.void]  # Each is a ROW, whose `statement` is an index into `statements`.
    statements: Sequence[Statement]
    # These are `moves`, the TEXT_FIELDS and the keys of `--keep`, with None where a record has no such value.
    # A column may be left out.
    details: Mapping[str, Objects] = {}

    @property
    def size(self) -> int:
        return len(self.rows)

    def take(self, chosen: slice | Indices) -> "Batch":
        return Batch(
            self.rows[chosen], self.statements, {name: each[chosen] for name, each in self.details.items()}
        )

    def column(self, value_of: Callable[[Statement], Any], dtype: Any = bool) -> NDArray[Any]:
        """Return a value for each record, which is worked out once for each statement."""
        return np.array([value_of(each) for each in self.statements], dtype).take(self.rows["statement"])

    def lengths(self, name: str) -> Indices:
        """Return the length of each record's text in that column of `details`."""
        return np.array([len(text or "") for text in self.details[name].tolist()], np.int64)

    def with_details(self, details: Mapping[str, Objects]) -> "Batch":
        return Batch(self.rows, self.statements, {**self.details, **details})

    def restated(self, change: Callable[[Statement], Statement]) -> "Batch":
        return Batch(self.rows, [change(each) for each in self.statements], self.details)

    def restated_by(self, change: Callable[..., Statement], *codes: NDArray[Any]) -> "Batch":
        """Call `change` once for each distinct combination of a record's statement and its `codes`."""
        groups, firsts = grouped(self.rows["statement"], *codes)
        combinations = zip(*(each[firsts].tolist() for each in (self.rows["statement"], *codes)), strict=True)
        statements = [change(self.statements[number], *values) for number, *values in combinations]
        rows = self.rows.copy()
        rows["statement"] = groups
        return Batch(rows, statements, self.details)


def grouped(*codes: NDArray[Any]) -> tuple[Indices, Indices]:
    """Number the distinct combinations of some small whole numbers that are not negative.

    Return each item's group, and each group's first item.
    """
    groups = np.zeros(len(codes[0]), np.int64)
    for column in codes:
        if highest := int(column.max(initial=0)):
            if groups.max(initial=0) >= 2**30:  # Numbering them anew keeps the product from overflowing.
                groups = np.unique(groups, return_inverse=True)[1]
            groups = groups * (highest + 1) + column
    _, firsts, groups = np.unique(groups, return_index=True, return_inverse=True)
    return groups, firsts


def coded(values: Sequence[Any]) -> tuple[Indices, list[Any]]:
    """Return each value's index among the distinct values, and those in the order of their first use."""
    distinct = list(dict.fromkeys(values))
    if len(distinct) == 1:
        return np.zeros(len(values), np.int64), distinct
    index_of = {value: at for at, value in enumerate(distinct)}
    return np.fromiter(map(index_of.__getitem__, values), np.int64, len(values)), distinct


def objects(values: Sequence[Any]) -> Objects:
    return np.fromiter(values, object, len(values))


def rows_of(lines: ArrayLike, statements: ArrayLike, black: Boards, white: Boards) -> NDArray[np.void]:
    rows = np.empty(len(black), ROW)
    rows["line"], rows["statement"], rows["black"], rows["white"] = lines, statements, black, white
    return rows


def batch_of(records: Sequence[Record]) -> Batch:
    sorts = set(map(type, records))
    # A plain tuple is much quicker to make than a statement.
    keys = list(map(_of_position, records)) if sorts == {Position} else list(map(statement_of, records))
    numbers, distinct = coded(keys)
    boards = "".join([getattr(record, "board", _NO_BOARD) for record in records])
    lines = [record.line or 0 for record in records]
    details = {}
    for name in ("moves", *TEXT_FIELDS) if Game in sorts else ["label"]:
        column = [getattr(record, name, None) for record in records]
        if name == "moves" or any(column):
            details[name] = objects(column)
    kept = [getattr(record, "kept", {}) for record in records]
    for key in set[str]().union(*filter(None, kept)):
        details[key] = objects([each.get(key) or None for each in kept])
    rows = rows_of(lines, numbers, *parse_cells(np.frombuffer(boards.encode(), np.uint8)))
    return Batch(rows, [Statement(*each) for each in distinct], details)


def batched(items: Iterable[Record | Batch]) -> Iterator[Batch]:
    """Gather single records into batches. Those before a ParseError are yielded before it is raised."""
    waiting: list[Record] = []
    characters = 0
    try:
        for item in items:
            if not isinstance(item, Batch):
                waiting.append(item)
                characters += _characters_in(item)
                if len(waiting) < BATCH_RECORDS and characters < _BATCH_CHARACTERS:
                    continue
            if waiting:
                yield batch_of(waiting)
                waiting, characters = [], 0
            if isinstance(item, Batch):
                yield item
    except ParseError:
        if waiting:
            yield batch_of(waiting)
        raise
    if waiting:
        yield batch_of(waiting)


def _characters_in(record: Record) -> int:
    if isinstance(record, Position):
        return len(record.label or "") + sum(map(len, record.kept.values()))
    if isinstance(record, BadRecord):
        return 0
    return sum(map(len, filter(None, (*_texts_of_game(record), *record.kept.values()))))


def joined(batches: Sequence[Batch]) -> Batch:
    """Return the records of one or more batches as one."""
    if len(batches) == 1:
        return batches[0]
    # NumPy is slow to concatenate many small arrays of records.
    rows = np.frombuffer(bytearray().join([batch.rows.tobytes() for batch in batches]), ROW)
    numbers, statements = coded([each for batch in batches for each in batch.statements])
    before = np.cumsum([0, *(len(batch.statements) for batch in batches[:-1])])
    rows["statement"] = numbers[rows["statement"] + before.repeat([batch.size for batch in batches])]
    details = {
        name: np.concatenate([batch.details.get(name, np.full(batch.size, None)) for batch in batches])
        for name in {name for batch in batches for name in batch.details}
    }
    return Batch(rows, statements, details)


def interleaved(parts: Sequence[tuple[Indices, Batch]]) -> Batch:
    """Join batches whose records have these places in the input, and put the records in that order."""
    if len(parts) == 1:
        return parts[0][1]
    places = np.concatenate([indices for indices, _ in parts])
    return joined([batch for _, batch in parts]).take(np.argsort(places, kind="stable"))
