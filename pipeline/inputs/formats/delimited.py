"""CSV and TSV, with a header."""

import io
import re
from collections.abc import Iterator
from itertools import chain, islice

from pipeline.inputs.formats.columns import find_columns, holds_data, names_data, read_row
from pipeline.inputs.formats.records import Document, Fault, Record, Unreadable, attempt
from pipeline.inputs.formats.squares import is_prose

MAX_COLUMNS = 1000
_DELIMITERS = ",;\t|"
_SAMPLE = 50
_SPARE_COLUMNS = 8  # a row that runs over several lines can be wider than any of them


def find_header(lines: list[tuple[int, str]]) -> tuple[int, str] | None:
    """The header's line number and delimiter, if these first lines of a file are a table's."""
    named = None
    unnamed: dict[tuple[str, int], tuple[int, str]] = {}  # the first line of plain words of each shape
    for number, line in lines:
        delimiter = max(_DELIMITERS, key=line.count)
        cells = [cell.strip(' "') for cell in line.split(delimiter)]
        if any(map(holds_data, cells)):
            shapes = [(each, line.count(each)) for each in _DELIMITERS]
            return named or next((unnamed[shape] for shape in shapes if shape in unnamed), None)
        if not is_prose(line) and not named:
            return None
        if any(map(names_data, cells)) and (delimiter in line or not named):
            named = (number, delimiter)
        if len(cells) > 1 and all(re.fullmatch(r"[\w#-]+", cell) for cell in cells[not cells[0] :]):
            unnamed.setdefault((delimiter, len(cells) - 1), (number, delimiter))
    return named if named and named[1] in dict(lines)[named[0]] else None


def _rows(text: str, first_line: int, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    import pandas as pd  # here, so that `discmax solve` starts quickly

    width = 1 + max(line[0].count(delimiter) for line in re.finditer(".+", text))
    if width > MAX_COLUMNS:
        raise Unreadable(f"the table has more than {MAX_COLUMNS:,} columns")
    try:
        for chunk in pd.read_csv(
            io.BytesIO(text.encode()),
            sep=delimiter,
            header=None,
            names=range(width + _SPARE_COLUMNS),
            index_col=False,
            dtype=object,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
            chunksize=100_000 // width,
        ):
            for cells in chunk.to_numpy().tolist():
                yield first_line, [cell.strip() for cell in cells]
                first_line += 1 + "".join(cells).count("\n")
    except pd.errors.ParserError as error:
        cause = "a quotation mark is never closed" if "EOF inside" in str(error) else str(error).strip()
        raise Unreadable(f"the table cannot be read past this line: {cause}", first_line) from error


def read(document: Document, header_line: int, delimiter: str) -> Iterator[Record]:
    text = document.text.split("\n", header_line - 1)[-1]
    rows = (row for row in _rows(text, header_line, delimiter) if any(row[1]))
    _, header = next(rows)
    sample = list(islice(rows, _SAMPLE))
    columns = find_columns(header, [cells for _, cells in sample])
    named = max(at for at, name in enumerate(header) if name) + 1
    for line, cells in chain(sample, rows):
        is_comment = cells[0].startswith(("# ", "%")) and not any(map(holds_data, cells[1:]))
        if is_comment or cells == header:  # tables joined end to end repeat it
            continue
        if any(
            "\n" in cell and delimiter in cell and any(map(holds_data, cell.split("\n"))) for cell in cells
        ):
            yield Fault(line, "a stray quotation mark has made one cell of several rows")
        elif any(cells[named:]) and named > 1:
            yield Fault(line, "this row has more cells than the header, so its columns may be shifted")
        elif named == 1:  # what looked like a delimiter is part of the only cell
            yield attempt(line, read_row, line, dict.fromkeys(columns, " ".join(cells).strip()))
        else:
            yield attempt(line, read_row, line, {role: cells[at] for role, at in columns.items()})
