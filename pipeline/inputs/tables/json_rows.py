"""The rows of a table in JSON, wherever in the text they are. Each is flat, with keys like meta.to_move."""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from itertools import islice
from typing import Any

from ...options.reading_choices import Choices
from ...options.table import COLUMN
from ...support.wording import worded
from ..document import MAX_LINE_LENGTH, Document, too_long
from ..records import BadRecord, Doubt, ParseError, excerpt
from ..symbols.alphabet import symbols_in
from ..symbols.squares import FIRST_MOVES, MOVE, MOVE_FLAGS
from ..window import TextWindow
from .cells import cell_text
from .columns import DATA_ROLES, NAME_THE_COLUMN, SAMPLE_ROWS, holds_data, is_board, names_data
from .layout import is_game

MOST_PARSED_WHOLE = 16 * 2**20  # bytes
_MOST_PLIES = 130  # That is a game with every pass that it could have, and an entry for its result.
_BEFORE_AN_OBJECT = re.compile(r"\s*+,?\s*+(?=\{)")
_NOT_BLANK = re.compile(r"\S")

Cells = dict[str, str]
IsTable = Callable[[list[Cells]], bool]
Row = tuple[int | None, Cells]  # The cells come after their line.
Item = Row | BadRecord


def rows_of(document: Document, is_table: IsTable) -> Iterator[Item]:
    start = "".join(next(document.pieces())[1][:1000].split())
    if not start.startswith("[{") and document.length <= MOST_PARSED_WHOLE:
        try:
            value = _DECODER.decode("".join(piece for _, piece in document.pieces()))
            return ((None, cells) for cells in _rows_in(value, is_table, document.choices))
        except Doubt:
            raise
        except (ValueError, RecursionError):  # There are many values, or a fault that is named below.
            pass
    is_by_line = any(line[0] + line[-1] == "{}" for _, line in islice(document.lines(), 2))
    return _by_line(document) if is_by_line and start[:1] == "{" else _one_after_another(TextWindow(document))


def _rows_in(value: Any, is_table: IsTable, choices: Choices) -> list[Cells]:
    """Return the rows of a file that is one value: a list, columns, an object with lists, or one row."""
    if isinstance(value, list):
        is_one_board = len(value) in (8, 64) and symbols_in(cell_text(value))
        return [_cells(_with_column_numbers(item)) for item in ([value] if is_one_board else value)]
    if not isinstance(value, dict):
        return []
    if all(key.isdecimal() and not isinstance(each, dict) for key, each in value.items()):  # pandas' Series
        return _rows_in(list(value.values()), is_table, choices)
    if isinstance(value.get("columns"), list) and isinstance(value.get("data"), list):  # pandas' "split"
        names, index = ["index", *value["columns"]], value.get("index") or range(len(value["data"]))
        rows = zip(index, value["data"], strict=True)
        return [
            _cells(dict(zip(names, [at, *row], strict=True))) for at, row in rows if isinstance(row, list)
        ]
    columns = {
        name: dict(enumerate(each)) if isinstance(each, list) else each for name, each in value.items()
    }
    if all(map(_is_flat, columns.values())) and not _is_one_game(value, choices.columns):
        index = dict.fromkeys(key for each in columns.values() for key in each)
        if len(index) * len(columns) <= 2 * sum(map(len, columns.values())):
            by_column = [_cells({name: each.get(key) for name, each in columns.items()}) for key in index]
            by_row = [_cells(each) for each in value.values() if isinstance(each, dict)]
            is_by_row = any(map(names_data, map(str, index)))
            for table in (by_row, by_column) if is_by_row else (by_column, by_row):
                if table and is_table(table):
                    return table
    return _rows_in_lists(value, is_table, choices)


def _rows_in_lists(value: dict[str, Any], is_table: IsTable, choices: Choices) -> list[Cells]:
    """Return the rows in an object's lists, each with the values that stand beside its list.

    If those values are a record themselves, the user must choose between them and the list.
    """

    def has_a_board(cells: Cells) -> bool:
        return any(is_board(cell, choices.symbols) for cell in cells.values())

    beside = {key: cell for key, cell in _cells(value).items() if cell != "a list"}
    lists = {path: [_cells(item) for item in items] for path, items in _lists_in(value)}
    if is_table([beside]) or not lists:
        if choices.columns.keys() & DATA_ROLES:
            return [beside]
        for path, rows in lists.items():
            if is_table(rows) and has_a_board(rows[0]):
                raise Doubt(
                    worded(
                        "there are boards in the list {}, and more beside it; "
                        "pass {}. A column inside the list is named LIST.KEY",
                        excerpt(path),
                        NAME_THE_COLUMN,
                    ),
                    COLUMN,
                )
        return [beside]
    tables = []
    for path, rows in lists.items():
        full_names = {name.removeprefix(f"{path}."): name for name in choices.columns.values()}
        # The side to move of another board says nothing about these.
        shared = {} if has_a_board(beside) and has_a_board(rows[0]) else beside
        tables.append([shared | {full_names.get(key, key): row[key] for key in row} for row in rows])
    return [row for rows in tables if is_table(rows) for row in rows] or max(tables, key=len)


def _is_one_game(value: dict[str, Any], chosen: Mapping[str, str]) -> bool:
    """Say whether the object's only data is a list of single moves, which is a game and not a column."""
    cells = [
        cell_text(item)
        for name, each in value.items()
        if isinstance(each, list)
        for item in each[:SAMPLE_ROWS]
        if names_data(name) or name in map(chosen.get, DATA_ROLES) or holds_data(cell_text(item))
    ]
    return bool(cells) and all(re.fullmatch(MOVE, cell, MOVE_FLAGS) for cell in cells)


def _is_flat(value: Any) -> bool:
    return isinstance(value, dict) and not any(isinstance(each, dict) for each in value.values())


def _with_column_numbers(item: Any) -> Any:
    """Turn a list that has a board or a game in it, as pandas' "values" writes a row, into an object."""
    is_row = isinstance(item, list) and any(
        len(text := cell_text(each)) > 15 and holds_data(text) for each in item
    )
    return {str(number): each for number, each in enumerate(item, 1)} if is_row else item


def _lists_in(value: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, list[Any]]]:
    for name, each in value.items():
        if isinstance(each, dict):
            yield from _lists_in(each, f"{prefix}{name}.")
        elif isinstance(each, list) and each:
            yield prefix + name, each


def _refuse_repeated_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(found := dict(pairs)) < len(pairs):
        raise ValueError("a key is there twice")
    return found


_DECODER = json.JSONDecoder(object_pairs_hook=_refuse_repeated_keys)


def _cells(value: Any) -> Cells:
    """Flatten a value into cells, with keys like meta.to_move. A null has no cell."""
    if not isinstance(value, dict):
        return {} if value is None else {"value": cell_text(value)}
    cells: Cells = {}
    lists_of_objects = _flatten(value, "", cells)
    if lists_of_objects and not any(is_board(cell, ()) for cell in cells.values()):
        for name, objects in lists_of_objects:
            has_a_game = any(map(is_game, cells.values()))
            # Other lists of moves, such as the legal ones, neither open a game nor go on with one.
            cells |= {
                key: moves
                for key, moves in _moves_in(name, objects).items()
                if has_a_game or moves[:2].lower() in FIRST_MOVES
            }
    return cells


def _flatten(value: dict[str, Any], prefix: str, cells: Cells) -> list[tuple[str, list[Any]]]:
    """Add the object's values to `cells`, and return its lists of objects with their names."""
    lists_of_objects = []
    for name, each in value.items():
        if isinstance(each, dict):
            lists_of_objects += _flatten(each, f"{prefix}{name}.", cells)
        elif each is not None:
            cells[prefix + name] = cell_text(each)
            if isinstance(each, list) and len(each) > 1 and isinstance(each[0], dict):
                lists_of_objects.append((prefix + name, each))
    return lists_of_objects


def _moves_in(name: str, objects: list[Any]) -> Cells:
    """Return a cell for each key whose values are single moves, as in [{"m": "f5"}, {"m": "d6"}].

    The objects of a table of positions may each have a move too, but those are no game.
    """
    if len(objects) > _MOST_PLIES or not all(isinstance(each, dict) for each in objects):
        return {}
    if any(is_board(cell, ()) for cell in _cells(objects[0]).values()):
        return {}
    cells = {}
    for key in objects[0]:
        moves = [each[key] for each in objects if each.get(key) is not None]
        if len(moves) > 1 and all(
            isinstance(move, str) and re.fullmatch(MOVE, move, MOVE_FLAGS) for move in moves
        ):
            cells[f"{name}.{key}"] = " ".join(moves)
    return cells


def _describe(error: Exception) -> str:
    cause = "it is nested too deeply" if isinstance(error, RecursionError) else getattr(error, "msg", error)
    return f"the JSON is not sound: {cause}"


def _too_long(what: str, line: int) -> ParseError:
    advice = f"over {MOST_PARSED_WHOLE >> 20} MiB, a table is an array of objects, or one object a line"
    return ParseError(f"{too_long(what)}; {advice}", line)


def _by_line(document: Document) -> Iterator[Item]:
    for number, line in document.lines():
        if len(line) > MAX_LINE_LENGTH:
            raise _too_long("line", number)
        try:
            value, end = _DECODER.raw_decode(line)
            if end < len(line):
                raise ValueError("Extra data")
            yield number, _cells(value)
        except (ValueError, RecursionError) as error:
            yield BadRecord(number, _describe(error))


def _one_after_another(window: TextWindow) -> Iterator[Item]:
    """Yield the objects of an array, or objects that each take several lines."""

    def skip(mark: str) -> bool:
        window.skip_to(_NOT_BLANK)
        if found := window.text.startswith(mark, window.at):
            window.move_to(window.at + 1)
            window.skip_to(_NOT_BLANK)
        return found

    in_array, line = skip("["), 1
    while not window.is_at_the_end and not (in_array and window.text[window.at] == "]"):
        line, (value, end) = window.line, _next_value(window)
        yield line, _cells(value)
        if gap := _BEFORE_AN_OBJECT.match(window.text, end):
            window.move_to(gap.end())
        else:
            window.move_to(end)
            skip(",")
    if in_array and not (skip("]") and window.is_at_the_end):
        raise ParseError("the JSON is not sound: its array is cut short, or something follows it", line)


def _next_value(window: TextWindow) -> tuple[Any, int]:
    """Return the value that begins where the window is, and the index of its end."""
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
        raise _too_long("object of the JSON", window.line)
    return value, end
