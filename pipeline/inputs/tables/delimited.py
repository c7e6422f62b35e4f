"""CSV and TSV, with a header."""

import contextlib
import csv
import re
from collections import deque
from collections.abc import Collection, Iterable, Iterator
from itertools import islice, takewhile

from ...support.spreadsheet import TEXT_MARK, unmarked
from ..annotations.hints import notes_of, with_notes
from ..annotations.remarks import hint_in
from ..document import MAX_LINE_LENGTH, WORTH_ARRAYS, Document
from ..records import BadRecord, Game, ParseError, Position, Positions, Record, Run
from ..symbols.alphabet import DIGITS, alphabet_of, symbols_in
from ..symbols.squares import is_prose
from .columns import SAMPLE_ROWS, find_layout, holds_data, names_data, role_of
from .layout import plain_name

NAME = "CSV"
MAX_COLUMNS = 1000
_QUOTED = re.compile(r'"([^"]*)"')
_FIRST_MOVES = ("d3", "c4", "f5", "e6")
_DELIMITERS = ",;\t|"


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
    return squares[0].lower() in _FIRST_MOVES and not names_a_column


def _rows(
    items: Iterable[tuple[int, str] | Run], header_line: int, delimiter: str
) -> Iterator[tuple[int, list[str]] | Positions]:
    """Yield each row that is not blank, from the header on, as its first line and its trimmed cells."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_LENGTH))
    items, lines = iter(items), deque[tuple[int, str]]()

    def feed() -> Iterator[str]:
        while True:
            if not lines:  # A quoted cell goes on, even into lines that look like rows.
                if (more := next(items, None)) is None:
                    raise csv.Error
                lines.extend(more.lines() if isinstance(more, Run) else [more])
            yield lines.popleft()[1] + "\n"

    reader = csv.reader(feed(), delimiter=delimiter, skipinitialspace=True)
    while item := (lines.popleft() if lines else next(items, None)):
        if isinstance(item, Run):
            yield item.positions
        elif item[0] >= header_line:
            lines.appendleft(item)
            try:
                cells = next(reader)
            except csv.Error:
                cause = "the table cannot be read past this line: a quotation mark is never closed"
                raise ParseError(cause, item[0]) from None
            while cells and not cells[-1].strip():
                cells.pop()
            if cells:
                yield item[0], [cell.strip() for cell in cells]


def read(document: Document, header_line: int, delimiter: str) -> Iterator[Record]:
    title = takewhile(lambda each: each[0] < header_line, document.lines(comments=True))
    respelt = alphabet_of(document.choices.symbols or DIGITS).respelt_remark
    # The title counts as a comment, since its moves are not to be played on every row.
    hints = [hint for number, line in title for hint in hint_in(number, respelt(line), is_comment=True)]
    return with_notes(map(_with_unmarked_labels, _records(document, header_line, delimiter)), notes_of(hints))


def _with_unmarked_labels(record: Record) -> Record:
    """Return the record without the mark that made a spreadsheet keep its labels as text."""
    if isinstance(record, Position | Game) and record.label:
        return record._replace(label=unmarked(record.label))
    if isinstance(record, Positions) and record.labels is not None:
        import pyarrow as pa
        import pyarrow.compute as pc

        if pc.any(pc.match_substring(record.labels, TEXT_MARK)).as_py():
            labels = [label and unmarked(label) for label in record.labels.to_pylist()]
            return record._replace(labels=pa.array(labels, pa.string()))
    return record


def _records(document: Document, header_line: int, delimiter: str) -> Iterator[Record]:
    first_rows = (
        row[1]
        for row in _rows(document.raw_lines(), header_line, delimiter)
        if not isinstance(row, Positions)
    )
    header, sample = next(first_rows) if header_line else [], list[list[str]]()
    with contextlib.suppress(ParseError):  # The rows before a fault are still read.
        sample.extend(islice(first_rows, SAMPLE_ROWS))
    width = max(map(len, [header, *sample]))
    header = header or [str(number) for number in range(1, width + 1)]
    named = len(header)
    if width > MAX_COLUMNS:
        raise ParseError(f"the table has more than {MAX_COLUMNS:,} columns")
    sample = [_padded(cells, width) for cells in sample if cells != header]
    layout = find_layout(_padded(header, width), sample, document.choices)
    document.columns = str(layout)
    items: Iterable[tuple[int, str] | Run] = document.raw_lines()
    if document.length >= WORTH_ARRAYS and width == named:
        from ..text import bulk

        if bulk.suits(layout):
            items = bulk.lines_and_runs(
                document, lambda texts: bulk.read_delimited(texts, delimiter, named, layout)
            )
    for row in _rows(items, header_line, delimiter):
        if isinstance(row, Positions):
            yield row
            continue
        line, cells = row
        is_comment = cells[0].startswith(("# ", "%")) and not any(map(holds_data, cells[1:]))
        if (
            is_comment
            and "to_move" not in layout.roles
            and any(each.notes.to_move for each in hint_in(line, cells[0], is_comment=True))
        ):
            raise ParseError(
                "a comment among the rows names a side to move; give the table a column to_move", line
            )
        if is_comment or cells == header:  # Tables joined end to end repeat the header.
            continue
        if any(
            "\n" in cell
            and delimiter in cell
            and not symbols_in(cell)
            and any(map(holds_data, cell.split("\n")))
            for cell in cells
        ):
            yield BadRecord(line, "a stray quotation mark has made one cell of several rows")
        elif any(cells[named:]) and named > 1:
            yield BadRecord(line, "this row has more cells than the header, so its columns may be shifted")
        elif named == 1:  # What looked like a delimiter is part of the only cell.
            yield layout.read(line, [" ".join(cells).strip()] * width)
        else:
            yield layout.read(line, _padded(cells, width))


def _padded(cells: list[str], width: int) -> list[str]:
    return cells + [""] * (width - len(cells))
