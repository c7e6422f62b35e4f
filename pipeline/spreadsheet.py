"""Text that a spreadsheet would take for a formula, a number or a date gets an apostrophe before it."""

import re

TEXT_MARK = "'"

_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}"
_NOT_TEXT = re.compile(rf"true|false|{_MONTH}[\s./,-]*[0-9][0-9\s./,-]*", re.IGNORECASE)
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def _needs_a_mark(text: str) -> bool:
    is_plain = text[:1].isalpha() or text.startswith(("/", "./", "../"))
    return bool(text) and (not is_plain or bool(_NOT_TEXT.fullmatch(text)))


def marked(text: str) -> str:
    """Control characters are spelt out too, since the text may well go to a terminal."""
    text = _CONTROLS.sub(lambda control: ascii(control[0])[1:-1], text)
    return TEXT_MARK + text if _needs_a_mark(text) else text


def unmarked(text: str) -> str:
    return text[1:] if text.startswith(TEXT_MARK) and _needs_a_mark(text[1:]) else text
