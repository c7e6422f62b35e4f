"""A checksum near the start of an exported file, by which a later export knows that it may replace it.

A mere mark would not do, since a user may have added games or notes to the file.
"""

import hashlib
import re
from typing import IO

_DIGITS = 16
BLANK_SEAL = "discmax export " + "0" * _DIGITS
_SEAL = re.compile(rb"discmax export ([0-9a-f]{%d})" % _DIGITS)
_WITHIN, _BLOCK = 64, 2**22  # bytes


def _digest(file: IO[bytes], seal: re.Match[bytes]) -> bytes:
    """Return the checksum of all but the seal's digits."""
    digest = hashlib.sha256(seal.string[: seal.start(1)])
    file.seek(seal.end())
    while block := file.read(_BLOCK):
        digest.update(block)
    return digest.hexdigest()[:_DIGITS].encode()


def _seal_in(file: IO[bytes]) -> re.Match[bytes] | None:
    file.seek(0)
    return _SEAL.search(file.read(_WITHIN))


def fill_in_the_seal(file: IO[bytes]) -> None:
    seal = _seal_in(file)
    assert seal
    digest = _digest(file, seal)
    file.seek(seal.start(1))
    file.write(digest)


def is_an_unchanged_export(file: IO[bytes]) -> bool:
    seal = _seal_in(file)
    return seal is not None and seal[1] == _digest(file, seal)
