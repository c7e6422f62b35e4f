"""An Excel workbook. Each sheet is read as the text that it would be if saved as CSV."""

import csv
import io
import re
import warnings
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import openpyxl
from openpyxl.utils import get_column_letter, range_boundaries
from openpyxl.worksheet._reader import FORMULA_TAG, VALUE_TAG, WorkSheetParser

from ..document import MAX_FILE_BYTES, Document, too_large
from ..records import ParseError
from .cells import cell_text
from .delimited import MAX_COLUMNS

_EXACT_DIGITS = 15  # Excel keeps only so many digits of a number.
_MOST_ROWS = 2**20
_WORKBOOK, _STRICT = "xl/workbook.xml", b"purl.oclc.org/ooxml/spreadsheetml"
# This matches `<mergeCell ref="A1:C2"`.
_MERGED = re.compile(rb'<(?:\w+:)?mergeCell\s+ref="([A-Z]+[0-9]+:[A-Z]+[0-9]+)"')


def _text(value: Any) -> str:
    if isinstance(value, int | float) and abs(value) >= 10**_EXACT_DIGITS:
        return f"{value:.{_EXACT_DIGITS - 1}E}"  # A rounded number must not pass for a bitboard.
    return " ".join(cell_text(value).splitlines())


def sheets(document: Document) -> list[Document]:
    data = document.data
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_FILE_BYTES:
                raise too_large(unpacked=True)
            if _WORKBOOK in archive.namelist() and _STRICT in archive.read(_WORKBOOK):
                raise ParseError(
                    "this workbook is in strict Open XML; save it as a plain Excel workbook, or as CSV"
                )
        with warnings.catch_warnings(
            action="ignore"
        ):  # They are about styles, and other things we do not use.
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            return [
                Document.of_lines(sheet.title, _lines(book, sheet), document.choices)
                for sheet in book.worksheets
            ]
    except ParseError:
        raise
    except Exception as error:  # openpyxl lets through whatever its parsers raise.
        raise ParseError(f"this is not a sound .xlsx file; save it as CSV ({str(error)[:100]})") from error


class _Parser(WorkSheetParser):  # type: ignore[misc]
    """A parser that gives only the cells that are there, where a sheet's own rows are padded with blanks."""

    def parse_cell(self, element: Any) -> Any:
        cell = super().parse_cell(element)
        is_empty_text = element.get("t") == "str" and element.find(VALUE_TAG) is not None
        if cell["value"] is None and element.find(FORMULA_TAG) is not None and not is_empty_text:
            name = f"{get_column_letter(cell['column'])}{cell['row']}"
            raise ParseError(
                f"the cell {name} has a formula with no saved value; "
                "open the workbook in a spreadsheet program, and save it"
            )
        return cell


def _rows(book: Any, sheet: Any) -> Iterator[tuple[int, dict[int, str]]]:
    """Yield each row's number and the text of its cells, by column. A merged cell has its range's value."""
    with sheet._get_source() as source:
        xml = source.read()
    ranges = defaultdict[int, list[tuple[int, ...]]](list)  # by their top row
    for name in _MERGED.findall(xml):
        left, top, right, bottom = range_boundaries(name.decode())
        ranges[top].append((left, min(right, MAX_COLUMNS), bottom))
    parser = _Parser(io.BytesIO(xml), sheet._shared_strings, True, book.epoch, book._date_formats)
    merged: dict[int, tuple[str, int]] = {}  # by column: a value, and the last row that has it
    for number, cells in parser.parse():
        row = {cell["column"]: text for cell in cells if (text := _text(cell["value"]))}
        is_title = len(row) == 1
        for left, right, bottom in ranges.pop(number, ()):
            columns = range(left, left + 1 if is_title else right + 1)
            merged |= dict.fromkeys(columns, (row.get(left, ""), bottom))
        merged = {at: (text, last) for at, (text, last) in merged.items() if text and number <= last}
        if row:
            row |= {at: text for at, (text, _) in merged.items()}
        yield number, row


def _lines(book: Any, sheet: Any) -> Iterator[str]:
    """Yield the sheet as CSV, with blank lines so that each line has its row's number."""
    size = width = written = 0
    for number, row in _rows(book, sheet):
        if (width := max([width, *row])) > MAX_COLUMNS:
            raise ParseError(f"the table has more than {MAX_COLUMNS:,} columns")
        if row:
            line = io.StringIO()
            line.write("\n" * min(number - written - 1, _MOST_ROWS))
            csv.writer(line, lineterminator="\n").writerow(row.get(at, "") for at in range(1, width + 1))
            if (size := size + line.tell()) > MAX_FILE_BYTES:
                raise too_large(unpacked=True)
            written = number
            yield line.getvalue()
