"""A table in JSON, whose rows may differ in their keys."""

import re
from collections.abc import Iterator
from itertools import chain, islice

from ...options.reading_choices import Choices
from ...support.wording import worded
from ..document import Document
from ..records import BadRecord, Doubt, OfAnotherKind, ParseError, Record
from .columns import SAMPLE_ROWS, NoData, find_layout
from .json_rows import Cells, Item, rows_of
from .layout import Layout

NAME = "JSON"
_MOST_SHAPES = 1000
# This finds a board of 64 symbols or numbers, a game of at least 8 moves, or a bitboard such as `"black":
# 34628173824`. A file that has one is never passed over as something else.
_TRACE_OF_DATA = re.compile(
    r'"(?=[-.]*[xobw])[-.xobw*]{64}|(?:-?[012](?:\.0)?[\s,\]\[]{1,40}){64}|"[012]{64}'
    r'|(?:[a-h][1-8][",\s]{0,40}){8}|(?:(?:null|"[-.xobw ]?")[\s,\]\[]{1,40}){64}'
    r'|(?:black|white)\w{0,9}"\s?:\s?"?(?:0x)?[0-9a-f]{10}',
    re.IGNORECASE,
)


def read(document: Document) -> Iterator[Record]:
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
    layouts: dict[frozenset[str], Layout] = {}
    for item in chain(first_items, items):
        if isinstance(item, BadRecord):
            yield item
            continue
        line, cells = item
        if (keys := frozenset(cells)) not in layouts:
            if len(layouts) > _MOST_SHAPES:
                raise ParseError(
                    f"the JSON's objects have over {_MOST_SHAPES:,} different sets of keys", line
                )
            # The first rows help to find the columns, since this row's board may be faulty.
            wanted = {*keys, *choices.columns.values()}
            alike = [{key: each[key] for key in each if key in wanted} for each in sample]
            try:
                layouts[keys] = _layout([cells, *alike], choices)
            except NoData as error:
                yield BadRecord(line, str(error))
                continue
        yield layouts[keys].read(line, [cells.get(key, "") for key in layouts[keys].names])
    if broken:
        raise broken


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
