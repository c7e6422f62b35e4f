"""CSV and TSV, with a header."""

import contextlib
import csv
import io
from collections.abc import Iterator, Sequence
from itertools import chain, islice, takewhile
from typing import NamedTuple

import numpy as np

from ...support.spreadsheet import TEXT_MARK, unmarked
from ..annotations.notes import notes_of, with_notes
from ..annotations.remarks import hint_in
from ..batch import Batch, Indices, batch_of, interleaved, objects
from ..document import MAX_LINE_LENGTH, Document
from ..records import BadRecord, ParseError
from ..symbols.alphabet import DIGITS, alphabet_of, symbols_in
from .columns import DATA_ROLES, SAMPLE_ROWS, find_layout, holds_data
from .layout import Layout
from .rows import TableReader

NAME = "CSV"
MAX_COLUMNS = 1000

_MOST_ROWS, _MOST_CELLS = 16_384, 2**19  # of a chunk
_THE_END = "\0"  # No text has this, so if it does not come back as a row, a quotation mark has swallowed it.


class _Chunk(NamedTuple):
    """Consecutive rows, as the csv module gives them."""

    lines: Indices  # where each begins
    rows: list[list[str]]
    has_long_rows: bool  # Some row takes several lines.


def _chunks(document: Document, first_line: int, delimiter: str, size: int) -> Iterator[_Chunk]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_LENGTH))
    lines = chain.from_iterable(io.StringIO(piece, newline="\n") for _, piece in document.pieces())
    reader = csv.reader(
        chain(islice(lines, first_line - 1, None), ["\n", _THE_END]),
        delimiter=delimiter,
        skipinitialspace=True,
    )
    while True:
        rows, line, is_broken = list[list[str]](), first_line + reader.line_num, False
        try:
            rows.extend(islice(reader, size))
        except csv.Error:  # A cell is too long.
            is_broken = True
        heights = np.ones(len(rows), np.int64)
        if has_long_rows := first_line + reader.line_num - line != len(rows):
            heights += [sum(cell.count("\n") for cell in row) for row in rows]
        starts = line + np.cumsum([0, *heights])
        if is_last := bool(rows and rows[-1] and rows[-1][-1].endswith(_THE_END)):
            is_broken = rows.pop() != [_THE_END]
        yield _Chunk(starts[: len(rows)], rows, has_long_rows)
        if is_broken:
            raise ParseError(
                "the table cannot be read past this line: a quotation mark is never closed",
                int(starts[len(rows)]),
            )
        if is_last:
            return


def _trimmed(cells: list[str]) -> list[str]:
    """Return the cells without their blanks, and without the empty ones at the end."""
    cells = [cell.strip() for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _padded(cells: list[str], width: int) -> list[str]:
    return cells + [""] * (width - len(cells))


def read(document: Document, header_line: int, delimiter: str) -> Iterator[Batch]:
    """`header_line` is 0 for a table that has no header."""
    title = takewhile(lambda each: each[0] < header_line, document.lines(comments=True))
    respelt = alphabet_of(document.choices.symbols or DIGITS).respelt_remark
    # The title counts as a comment, since its moves are not to be played on every row.
    hints = [hint for number, line in title for hint in hint_in(number, respelt(line), is_comment=True)]
    return with_notes(map(_with_unmarked_labels, _batches(document, header_line, delimiter)), notes_of(hints))


def _with_unmarked_labels(batch: Batch) -> Batch:
    """Remove the mark that made a spreadsheet keep the labels as text."""
    labels = batch.details["label"].tolist() if "label" in batch.details else []
    if TEXT_MARK not in "".join(filter(None, labels)):
        return batch
    return batch.with_details({"label": objects([label and unmarked(label) for label in labels])})


def _rows_at_once(document: Document, width: int) -> int:
    """Return a number of rows that is not too many, however many or long their cells are."""
    # A piece is a few megabytes, so a chunk with no more rows than the sparsest full piece is not much more.
    sparsest = min(np.diff([first for first, _ in document.pieces()])[:-1], default=_MOST_ROWS)
    return max(min(_MOST_ROWS, _MOST_CELLS // width, int(sparsest)), 1)


def _batches(document: Document, header_line: int, delimiter: str) -> Iterator[Batch]:
    first_line = max(header_line, 1)
    first_rows = filter(
        None,
        (
            _trimmed(row)
            for chunk in _chunks(document, first_line, delimiter, SAMPLE_ROWS)
            for row in chunk.rows
        ),
    )
    header, sample = next(first_rows) if header_line else [], list[list[str]]()
    with contextlib.suppress(ParseError):  # The rows before a fault are still read.
        sample.extend(islice(first_rows, SAMPLE_ROWS))
    if (width := max(map(len, [header, *sample]))) > MAX_COLUMNS:
        raise ParseError(f"the table has more than {MAX_COLUMNS:,} columns")
    header = header or [str(number) for number in range(1, width + 1)]
    sample = [_padded(cells, width) for cells in sample if cells != header]
    layout = find_layout(_padded(header, width), sample, document.choices)
    document.columns = str(layout)
    table = _Table(layout, header, delimiter, TableReader(layout, document))
    for chunk in _chunks(document, first_line, delimiter, _rows_at_once(document, width)):
        yield from table.read(chunk)


class _Table(NamedTuple):
    layout: Layout
    header: list[str]  # The layout may have further columns, with no name.
    delimiter: str
    reader: TableReader

    def read(self, chunk: _Chunk) -> Iterator[Batch]:
        rows, is_a_row, faults, ending = (
            chunk.rows,
            np.ones(len(chunk.rows), bool),
            dict[int, BadRecord](),
            None,
        )
        for at in self._untidy(chunk):
            try:
                tidied = self._tidied(int(chunk.lines[at]), _trimmed(rows[at]))
            except ParseError as error:
                is_a_row[at:], ending = False, error
                break
            is_a_row[at] = isinstance(tidied, list)
            if isinstance(tidied, list):
                rows[at] = tidied
            elif tidied:
                faults[at] = tidied
        places = np.flatnonzero(is_a_row)
        if len(places) < len(rows):
            rows = [rows[at] for at in places.tolist()]
        columns = {at: [row[at].strip() for row in rows] for at in self.layout.used}
        batch, doubt = self.reader.read(columns, chunk.lines[places])
        parts = [(places[: batch.size], batch)]
        if faults := {at: fault for at, fault in faults.items() if not doubt or at < places[batch.size]}:
            parts.append((np.array(list(faults)), batch_of(list(faults.values()))))
        yield interleaved(parts)
        if ending := doubt or ending:
            raise ending

    def _untidy(self, chunk: _Chunk) -> Sequence[int]:
        """Return the indices of the rows that may be blank, a comment, the header, or of another shape."""
        width = len(self.header)
        if chunk.has_long_rows or width != len(self.layout.names):
            return range(len(chunk.rows))
        data = min(self.layout.roles.get(role, width) for role in DATA_ROLES)
        return [
            at
            for at, row in enumerate(chunk.rows)
            if len(row) != width
            or not row[data].strip()
            or row[data].strip() == self.header[data]
            or row[0].lstrip()[:1] in ("#", "%")
        ]

    def _tidied(self, line: int, cells: list[str]) -> list[str] | BadRecord | None:
        """Return the row with a cell for every column, or its fault, or None if it is no row of the table."""
        named, width = len(self.header), len(self.layout.names)
        if not cells or cells == self.header:  # Tables joined end to end repeat the header.
            return None
        if cells[0].startswith(("# ", "%")) and not any(map(holds_data, cells[1:])):
            if "to_move" not in self.layout.roles and any(
                each.notes.to_move for each in hint_in(line, cells[0], is_comment=True)
            ):
                raise ParseError(
                    "a comment among the rows names a side to move; give the table a column to_move", line
                )
            return None
        if any(map(self._holds_rows, cells)):
            return BadRecord(line, "a stray quotation mark has made one cell of several rows")
        if named == 1:  # What looked like a delimiter is part of the only cell.
            return [" ".join(cells).strip()] * width
        if any(cells[named:]):
            return BadRecord(line, "this row has more cells than the header, so its columns may be shifted")
        return _padded(cells, width)

    def _holds_rows(self, cell: str) -> bool:
        return (
            "\n" in cell
            and self.delimiter in cell
            and not symbols_in(cell)
            and any(map(holds_data, cell.split("\n")))
        )
