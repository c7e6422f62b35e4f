"""An Excel workbook. Each sheet is read as the text that it would be if saved as CSV."""

import csv
import io
import warnings
import zipfile
from collections.abc import Iterator
from typing import Any

import openpyxl

from pipeline.inputs.formats.cells import cell_text
from pipeline.inputs.formats.document import MAX_FILE_BYTES, Document, too_large
from pipeline.inputs.formats.records import ParseError

_EXACT_DIGITS = 15  # that Excel keeps of a number


def _text(value: Any) -> str:
    if isinstance(value, int | float) and abs(value) >= 10**_EXACT_DIGITS:
        return f"{value:.{_EXACT_DIGITS - 1}E}"  # so that it cannot pass for a bitboard
    return " ".join(cell_text(value).splitlines())


def sheets(document: Document) -> list[Document]:
    data = document.data
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_FILE_BYTES:
                raise too_large(unpacked=True)
        with warnings.catch_warnings(action="ignore"):  # about styles, and other things that we do not use
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            return [Document.of_lines(sheet.title, _lines(sheet)) for sheet in book.worksheets]
    except ParseError:
        raise
    except Exception as error:  # openpyxl lets through whatever its parsers raise
        raise ParseError(f"this is not a sound .xlsx file; save it as CSV ({str(error)[:100]})") from error


def _lines(sheet: Any) -> Iterator[str]:
    sheet.reset_dimensions()  # some programs write wrong ones
    size = width = 0
    for row in sheet.iter_rows(values_only=True):
        cells = list(map(_text, row))
        while cells and not cells[-1]:
            cells.pop()
        width = max(width, len(cells))
        csv.writer(line := io.StringIO(), lineterminator="\n").writerow(cells + [""] * (width - len(cells)))
        if (size := size + line.tell()) > MAX_FILE_BYTES:
            raise too_large(unpacked=True)
        yield line.getvalue()
