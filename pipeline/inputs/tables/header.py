"""Find the header of a table in text, and its delimiter."""

import re
from collections.abc import Collection

from ...support.memo import memoised
from ..fields import plain_name
from ..symbols.squares import FIRST_MOVES, is_prose
from .columns import holds_data, names_data, role_of

_QUOTED = re.compile(r'"([^"]*)"')
_DELIMITERS = ",;\t|"


@memoised
def _split(line: str) -> tuple[str, list[str]]:
    """Return the line's commonest delimiter outside quotation marks, and its cells, roughly cut."""
    delimiter = max(_DELIMITERS, key=_QUOTED.sub("", line).count)
    return delimiter, [cell.strip(' "') for cell in line.split(delimiter)]


def find_chosen_header(lines: list[tuple[int, str]], names: Collection[str]) -> tuple[int, str] | None:
    """Return the number and the delimiter of the line that has these column names, or None.

    If the names are numbers and the table has no header, the line's number is 0.
    """
    if not names:
        return None
    for number, line in lines:
        delimiter, cells = _split(line)
        if any(len(cell) > 2 and holds_data(cell) for cell in cells):
            is_table = len(cells) > 1 and all(map(str.isdecimal, names))
            return find_header(lines) or ((0, delimiter) if is_table else None)
        if {*map(plain_name, names)} <= {*map(plain_name, cells)}:
            return number, delimiter
    return None


def find_header(lines: list[tuple[int, str]]) -> tuple[int, str] | None:
    """Return the header's line number and delimiter, or None if these first lines are not a table's."""
    named = None
    unnamed: dict[tuple[str, int], tuple[int, str]] = {}  # the first line of plain words of each shape
    for number, line in lines:
        delimiter, cells = _split(line)
        # A column may be named like a square. It is a move only if a game could begin with it, in a
        # line that names no other column.
        squares = [cell for cell in cells if len(cell) == 2 and holds_data(cell)]
        if not named and len(cells) > 1 and squares and not _is_game_in_cells(cells, squares):
            cells = ["square" if cell in squares else cell for cell in cells]
        texts = [*cells, *_QUOTED.findall(line), line] if named or unnamed else cells
        if any(map(holds_data, texts)):
            shapes = [(each, _QUOTED.sub("", line).count(each)) for each in _DELIMITERS]
            return named or next((unnamed[shape] for shape in shapes if shape in unnamed), None)
        is_unnamed_list = line.count('"') % 2 and unnamed  # NumPy wraps a long list within its cell.
        if not named and is_unnamed_list:
            return [*unnamed.values()][-1]
        if not named and not is_prose(" ".join(cells) if squares else line):
            return None
        if any(map(names_data, cells)) and (delimiter in line or not named):
            named = (number, delimiter)
        names = cells if cells[0] else cells[1:]  # The index column that pandas writes has no name.
        if len(cells) > 1 and all(re.fullmatch(r"[\w#-]+", name) for name in names):
            unnamed.setdefault((delimiter, len(cells) - 1), (number, delimiter))
    return named if named and named[1] in dict(lines)[named[0]] else None


def _is_game_in_cells(cells: list[str], squares: list[str]) -> bool:
    names_a_column = any(map(names_data, cells[: cells.index(squares[0])])) or "board" in map(role_of, cells)
    return squares[0].lower() in FIRST_MOVES and not names_a_column
