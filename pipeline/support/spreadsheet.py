"""Text that a spreadsheet would take for a formula, a number or a date gets an apostrophe before it."""

import re
from collections.abc import Iterable

TEXT_MARK = "'"

_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}"
_NOT_TEXT = re.compile(rf"true|false|{_MONTH}[\s./,-]*[0-9][0-9\s./,-]*", re.IGNORECASE)
_NEEDS_QUOTES = re.compile('[,;\t\n"]')
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
# A spreadsheet may split a line at these too, whatever the quotation marks say.
_FORMULA_WITHIN = re.compile(r"""(?<=[;\t\n])(?=['"\s]*[-=+@])""")
_MARK_WITHIN = re.compile(r"""(?<=[;\t\n])'(?=['"\s]*[-=+@])""")


def _needs_a_mark(text: str) -> bool:
    is_plain = text[:1].isalpha() or text.startswith(("/", "./", "../"))
    return bool(text) and (not is_plain or bool(_NOT_TEXT.fullmatch(text)))


def marked(text: str) -> str:
    """Return text that a spreadsheet keeps as text. Control characters are spelt out, for terminals."""
    text = _CONTROLS.sub(lambda control: ascii(control[0])[1:-1], text)
    text = _FORMULA_WITHIN.sub(TEXT_MARK, text)
    return TEXT_MARK + text if _needs_a_mark(text) else text


def unmarked(text: str) -> str:
    text = _MARK_WITHIN.sub("", text)
    return text[1:] if text.startswith(TEXT_MARK) and _needs_a_mark(text[1:]) else text


def csv_line(cells: Iterable[object]) -> str:
    """Return a line of CSV. Unlike Python's own writer, this quotes for every common delimiter."""
    return ",".join(map(_csv_cell, cells))


def _csv_cell(cell: object) -> str:
    if cell is None:
        return ""
    text = marked(cell) if isinstance(cell, str) else str(cell)
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text
