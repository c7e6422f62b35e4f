"""Small JSON files with a checksum."""

import json
from collections.abc import Mapping
from typing import Any

from ..files import StoragePath
from ..store.block_file import checksum
from ..store.schema import FORMAT_VERSION, check_version


class Unsound(Exception):
    """The file is there, and damaged."""


def _with_checksum(content: object) -> bytes:
    digest = checksum(json.dumps(content, sort_keys=True).encode()).hex()
    return json.dumps({"checksum": digest, "content": content}, indent=1, sort_keys=True).encode()


def encoded(content: Mapping[str, object]) -> bytes:
    return _with_checksum({**content, "format": FORMAT_VERSION})


def decoded(data: bytes, place: StoragePath) -> dict[str, Any]:
    """Return the content. Raise Unsound for damage, and refuse a newer format, naming `place`."""
    try:
        content: dict[str, Any] = json.loads(data)["content"]
    except (ValueError, KeyError, TypeError):
        raise Unsound from None
    if _with_checksum(content) != data:
        raise Unsound
    check_version(place, content["format"])
    return content


def read_json(place: StoragePath) -> dict[str, Any] | None:
    """Return the file's content, or None if it is not there."""
    try:
        return decoded(place.read(), place)
    except FileNotFoundError:
        return None
