"""`request.json`, which says what the last run was asked from the moment that it starts.

A full disk has no room for that file, but as a rule it has room for empty ones. The request is then spelt
out in their names, so that `resume` can still finish the run once there is room.
"""

import base64
import contextlib
import re
import zlib
from typing import Any

from .checked_json import Unsound, decoded, encoded, read_json
from .folder import Folder

_PIECE = re.compile(r"request-[0-9]{4}-([A-Z2-7=]*)")
_LETTERS_IN_A_NAME = 200


def read_request(folder: Folder) -> dict[str, Any] | None:
    """Return the last request, or None if there is none. Raise Unsound if it is damaged."""
    if not (names := _pieces(folder)):
        return read_json(folder.request)
    try:
        data = zlib.decompress(base64.b32decode("".join(_PIECE.sub(r"\1", name) for name in names)))
    except (ValueError, zlib.error):
        raise Unsound from None
    return decoded(data, folder.request)


def save_request(folder: Folder, request: dict[str, Any]) -> None:
    """Put the request on record. On a full disk this raises OSError, after spelling it out in names."""
    data = encoded(request)
    try:
        folder.request.write(data)
    except OSError:
        with contextlib.suppress(OSError):
            _spell_out(folder, data)
        raise
    folder.private.delete_files(_pieces(folder))


def delete_request(folder: Folder) -> None:
    folder.private.delete_files([folder.request.name, *_pieces(folder)])


def _pieces(folder: Folder) -> list[str]:
    return sorted(entry.name for entry in folder.private.entries() if _PIECE.fullmatch(entry.name))


def _spell_out(folder: Folder, data: bytes) -> None:
    folder.private.delete_files(_pieces(folder))
    letters = base64.b32encode(zlib.compress(data)).decode()
    for number, start in enumerate(range(0, len(letters), _LETTERS_IN_A_NAME)):
        (folder.private / f"request-{number:04}-{letters[start : start + _LETTERS_IN_A_NAME]}").write(b"")
