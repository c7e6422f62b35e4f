"""A table in JSON: one object a line, or an array of objects."""

import json
import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from pipeline.inputs.formats import oneline
from pipeline.inputs.formats.cells import cell_text, read_row
from pipeline.inputs.formats.columns import SAMPLE_ROWS, NoData, find_columns, holds_data
from pipeline.inputs.formats.document import MAX_LINE_LENGTH, Document, too_long
from pipeline.inputs.formats.records import BadRecord, OfAnotherKind, ParseError, Record, attempt
from pipeline.inputs.formats.window import TextWindow

NAME = "JSON"

_WANTED = (
    "this is JSON, but not of a kind that discmax reads: one object a line, or an array of objects, "
    'each with a key such as "board" or "moves" whose value is text'
)
_NOT_BLANK = re.compile(r"\S")
_MOST_SHAPES = 1000

Cells = dict[str, str]


def _unrepeated(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(found := dict(pairs)) < len(pairs):
        raise ValueError("a key is there twice")
    return found


_DECODER = json.JSONDecoder(object_pairs_hook=_unrepeated)


def _cells(value: Any) -> Cells:
    """The keys of an object inside it count too, lest one of them be the side to move."""
    if not isinstance(value, dict):
        raise ValueError("this is not an object")
    inner = {
        f"{key}.{name}": cell
        for key, each in value.items()
        if isinstance(each, dict)
        for name, cell in each.items()
    }
    return {
        key: cell_text(each) for key, each in (value | inner).items() if not isinstance(each, dict | None)
    }


def _describe(error: Exception) -> str:
    cause = "it is nested too deeply" if isinstance(error, RecursionError) else getattr(error, "msg", error)
    return f"the JSON is not sound: {cause}"


def _by_line(document: Document) -> Iterator[tuple[int, Cells] | BadRecord]:
    for number, line in document.lines():
        if len(line) > MAX_LINE_LENGTH:
            raise too_long("line", number)
        try:
            yield number, _cells(_DECODER.decode(line))
        except (ValueError, RecursionError) as error:
            yield BadRecord(number, _describe(error))


def _one_after_another(window: TextWindow) -> Iterator[tuple[int, Cells] | BadRecord]:
    """The objects of an array, or objects that each take several lines."""

    def skip(mark: str) -> bool:
        window.skip_to(_NOT_BLANK)
        if found := window.text.startswith(mark, window.at):
            window.move_to(window.at + 1)
            window.skip_to(_NOT_BLANK)
        return found

    in_array, line = skip("["), 1
    while not window.is_at_the_end and not (in_array and window.text[window.at] == "]"):
        line, value = window.line, _next_value(window)
        yield (
            (line, _cells(value))
            if isinstance(value, dict)
            else BadRecord(line, "this item of the JSON is not an object")
        )
        skip(",")
    if in_array and not (skip("]") and window.is_at_the_end):
        raise ParseError("the JSON is not sound: its array is cut short, or something follows it", line)


def _next_value(window: TextWindow) -> Any:
    try:
        value, end = _DECODER.raw_decode(window.text, window.at)
    except json.JSONDecodeError as error:
        # Python places an unterminated string at its start.
        end = len(window.text) if error.msg.startswith("Unterminated") else error.pos
        if end - window.at <= MAX_LINE_LENGTH:
            raise ParseError(_describe(error), window.line_of(error.pos)) from None
    except (ValueError, RecursionError) as error:
        raise ParseError(_describe(error), window.line) from None
    if end - window.at > MAX_LINE_LENGTH:
        raise too_long("object of the JSON", window.line)
    window.move_to(end)
    return value


def read(document: Document) -> Iterator[Record]:
    is_by_line = any(line[0] + line[-1] == "{}" for _, line in islice(document.lines(), 2))
    starts_an_object = next(document.lines(), (0, " "))[1][0] == "{"
    items = (
        _by_line(document) if is_by_line and starts_an_object else _one_after_another(TextWindow(document))
    )
    first_items: list[tuple[int, Cells] | BadRecord] = []
    broken = None
    try:
        first_items.extend(islice(items, SAMPLE_ROWS))
    except ParseError as error:
        broken = error
    sample = [item[1] for item in first_items if not isinstance(item, BadRecord)]
    try:
        _columns(document, sample)
    except NoData:
        raise OfAnotherKind(str(broken or _WANTED), broken.line if broken else None) from None
    by_keys: dict[frozenset[str], dict[str, str] | BadRecord] = {}  # objects may differ in their keys
    for item in chain(first_items, items):
        if isinstance(item, BadRecord):
            yield item
            continue
        line, cells = item
        if (keys := frozenset(cells)) not in by_keys:
            if len(by_keys) > _MOST_SHAPES:
                raise ParseError(
                    f"the JSON's objects have over {_MOST_SHAPES:,} different sets of keys", line
                )
            # The others lend their boards, since this one's may be faulty.
            alike = [{key: each[key] for key in cells if key in each} for each in sample]
            by_keys[keys] = attempt(line, _columns, None, [cells, *alike])
        if isinstance(columns := by_keys[keys], BadRecord):
            yield BadRecord(line, columns.message)
        else:
            yield attempt(line, read_row, line, {role: cells[key] for role, key in columns.items()})
    if broken:
        raise broken


def _columns(document: Document | None, sample: list[Cells]) -> dict[str, str]:
    keys = list(dict.fromkeys(key for cells in sample for key in cells))
    rows = [
        ["" if "." in key and holds_data(cells.get(key, "")) else cells.get(key, "") for key in keys]
        for cells in sample
    ]
    columns = find_columns(keys, rows, must_look_right=True)
    if "board" not in columns and any(
        "." in key and oneline.recognises(cell) for cells in sample for key, cell in cells.items()
    ):
        raise NoData(_WANTED)  # the game may start from that board
    if document:
        document.note_columns(keys, columns)
    return {role: keys[at] for role, at in columns.items()}
