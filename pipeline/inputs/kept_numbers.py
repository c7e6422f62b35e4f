"""Turn the text of a field that is kept as `int` or `float` into numbers."""

import re

import numpy as np

from ..options.keep import INTEGER, Kept
from .batch import Batch, Statement, coded, objects
from .records import ParseError, excerpt

# PGN writes ? or - for an unknown rating, and R, SQL and pandas have their words.
_MISSING = re.compile(r"[-?]*|n/?a|#n/a|nan|null|none", re.IGNORECASE)
_WHOLE = re.compile(r"([-+]?[0-9]{1,19})(?:\.0*)?")
_REAL = re.compile(r"[-+]?(?:(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[-+]?[0-9]+)?|inf(?:inity)?)", re.IGNORECASE)
_THOUSANDS = re.compile(r"[-+]?[1-9][0-9]{0,2},[0-9]{3}")
_EXACT_IN_A_FLOAT = 10**15  # A spreadsheet rounds a number with more digits.


def with_numbers(batch: Batch, kept: Kept) -> Batch:
    """Return the batch with numbers in the field's column. A record whose text is none becomes an error."""
    codes, texts = coded(batch.details[kept.key].tolist())
    numbers: list[int | float | None] = []
    faults, fault_of_text = [""], np.zeros(len(texts), np.int64)
    for at, text in enumerate(texts):
        try:
            numbers.append(_number(text or "", kept.type))
        except ParseError as error:
            numbers.append(None)
            fault_of_text[at] = len(faults)
            faults.append(f"its {kept.name}, {excerpt(text)}, {error}")
    if fault_of_text.any():
        batch = batch.restated_by(
            lambda own, fault: Statement(error=faults[fault]) if fault and not own.error else own,
            fault_of_text[codes],
        )
    return batch.with_details({kept.key: objects(numbers)[codes]})


def _number(text: str, type_name: str) -> int | float | None:
    if _MISSING.fullmatch(text):
        return None
    if _THOUSANDS.fullmatch(text):
        raise ParseError("has a comma that may mark thousands or decimals")
    text = text.replace(",", ".").replace("\N{MINUS SIGN}", "-")
    if type_name == INTEGER:
        return _whole_number(text)
    if not _REAL.fullmatch(text):
        raise ParseError("is not a number")
    return float(text)


def _whole_number(text: str) -> int:
    if (whole := _WHOLE.fullmatch(text)) and -(2**63) <= int(whole[1]) < 2**63:
        return int(whole[1])
    if _REAL.fullmatch(text) and float(text).is_integer() and abs(float(text)) < _EXACT_IN_A_FLOAT:
        return int(float(text))  # R writes 100000 as 1e+05.
    raise ParseError("is not a whole number of 64 bits")
