"""A table in JSON, whose rows may differ in their keys."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import cast

import numpy as np

from ...options.reading_choices import Choices
from ...support.wording import worded
from ..batch import Batch, batch_of, interleaved, joined
from ..document import Document
from ..records import BadRecord, Doubt, OfAnotherKind, ParseError
from .columns import SAMPLE_ROWS, NoData, find_layout
from .json_rows import Cells, Item, Row, rows_of
from .layout import Layout
from .rows import TableReader

NAME = "JSON"
_MOST_SHAPES = 1000
_ROWS_AT_ONCE, _CHARACTERS_AT_ONCE = 8192, 2**23
# This finds a board of 64 symbols or numbers, a game of at least 8 moves even if each has its own object,
# or a bitboard such as `"black": 34628173824`.
# A file that has one is never passed over as something else.
_TRACE_OF_DATA = re.compile(
    r'"(?=[-.]*[xobw])[-.xobw*]{64}|(?:-?[012](?:\.0)?[\s,\]\[]{1,40}){64}|"[012]{64}'
    r'|(?:[a-h][1-8][",\s]{0,40}){8}|(?:"[a-h][1-8]"(?>(?:(?!"[a-h][1-8]").){1,200})){8}'
    r'|(?:(?:null|"[-.xobw ]?")[\s,\]\[]{1,40}){64}'
    r'|(?:black|white)\w{0,9}"\s?:\s?"?(?:0x)?[0-9a-f]{10}',
    re.IGNORECASE | re.DOTALL,
)


def read(document: Document) -> Iterator[Batch]:
    choices, first_items, broken = document.choices, list[Item](), None
    items = rows_of(document, lambda rows: _is_table(rows[:SAMPLE_ROWS], choices))
    try:
        first_items.extend(islice(items, SAMPLE_ROWS))
    except ParseError as error:
        broken = error
    sample = [item[1] for item in first_items if not isinstance(item, BadRecord)]
    try:
        document.columns = str(_layout(sample, choices))
    except NoData as error:
        has_data = any(_TRACE_OF_DATA.search(piece) for _, piece in document.pieces())
        cause = broken or ParseError(worded("this is JSON, but discmax {}", str(error)))
        raise cause if has_data else OfAnotherKind(str(cause), cause.line) from None
    table = _Table(sample, document)
    items = chain(first_items, items)
    while True:
        chunk: list[Item] = []
        try:
            chunk.extend(_next_chunk(items))
        except ParseError as error:
            broken = error
        yield from table.read(chunk)
        if not chunk:
            break
    if broken:
        raise broken


def _next_chunk(items: Iterator[Item]) -> Iterator[Item]:
    characters = 0
    for item in islice(items, _ROWS_AT_ONCE):
        yield item
        if (
            not isinstance(item, BadRecord)
            and (characters := characters + sum(map(len, item[1].values()))) > _CHARACTERS_AT_ONCE
        ):
            return


class _Table:
    """Rows with the same keys have the same layout."""

    def __init__(self, sample: list[Cells], document: Document) -> None:
        self._sample, self._document, self._choices = sample, document, document.choices
        self._readers: dict[frozenset[str], tuple[Layout, TableReader]] = {}

    def read(self, items: Sequence[Item]) -> Iterator[Batch]:
        places_by_keys, faults = defaultdict[tuple[str, ...], list[int]](list), dict[int, BadRecord]()
        for at, item in enumerate(items):
            if isinstance(item, BadRecord):
                faults[at] = item
            else:
                places_by_keys[tuple(item[1])].append(at)
        parts, endings = [], dict[int, ParseError]()
        for places in places_by_keys.values():
            batch, ending = self._read_with_the_same_keys(cast(list[Row], [items[at] for at in places]))
            parts.append((np.array(places[: batch.size], np.int64), batch))
            if ending:
                endings[places[batch.size]] = ending
        parts.append((np.array(list(faults), np.int64), batch_of(list(faults.values()))))
        # Every item before the first ending has a record, so the ending's place is also its index here.
        yield interleaved(parts).take(slice(min(endings, default=None)))
        if endings:
            raise endings[min(endings)]

    def _read_with_the_same_keys(self, rows: Sequence[Row]) -> tuple[Batch, ParseError | None]:
        """Return the records, and any error that ends the reading of the file after them."""
        without_data = []
        for at, (line, cells) in enumerate(rows):
            try:
                layout, reader = self._reader_for(line, cells)
            except NoData as error:
                without_data.append(BadRecord(line, str(error)))
                continue
            except ParseError as error:
                return batch_of(without_data), error
            names = {place: layout.names[place] for place in layout.used}
            columns = {place: [row.get(name, "") for _, row in rows[at:]] for place, name in names.items()}
            batch, doubt = reader.read(columns, np.array([number or 0 for number, _ in rows[at:]]))
            return joined([batch_of(without_data), batch]), doubt
        return batch_of(without_data), None

    def _reader_for(self, line: int | None, cells: Cells) -> tuple[Layout, TableReader]:
        if (keys := frozenset(cells)) not in self._readers:
            if len(self._readers) > _MOST_SHAPES:
                raise ParseError(
                    f"the JSON's objects have over {_MOST_SHAPES:,} different sets of keys", line
                )
            # The others lend their boards, since this one's may be faulty.
            wanted = {*keys, *self._choices.columns.values()}
            alike = [{key: each[key] for key in each if key in wanted} for each in self._sample]
            layout = _layout([cells, *alike], self._choices)
            self._readers[keys] = layout, TableReader(layout, self._document)
        return self._readers[keys]


def _layout(sample: list[Cells], choices: Choices) -> Layout:
    keys = list(dict.fromkeys(key for cells in sample for key in cells))
    rows = [[cells.get(key, "") for key in keys] for cells in sample]
    return find_layout(keys, rows, choices, must_look_right=True)


def _is_table(sample: list[Cells], choices: Choices) -> bool:
    try:
        _layout(sample, choices)
    except Doubt as doubt:
        return not isinstance(doubt, NoData)
    return True
