"""Small JSON files with a checksum."""

import json
from typing import Any

from ..files import StoragePath
from ..store.block_file import checksum
from .parts import check_version
from .schema import FORMAT_VERSION


class Unsound(Exception):
    """The file is there, and damaged."""


def _encoded(content: object) -> bytes:
    digest = checksum(json.dumps(content, sort_keys=True).encode()).hex()
    return json.dumps({"checksum": digest, "content": content}, indent=1, sort_keys=True).encode()


def write_json(place: StoragePath, **content: object) -> None:
    place.write(_encoded({"format": FORMAT_VERSION, **content}))


def read_json(place: StoragePath) -> dict[str, Any] | None:
    """None if it is not there. Refuses a newer format."""
    try:
        data = place.read()
        content: dict[str, Any] = json.loads(data)["content"]
    except FileNotFoundError:
        return None
    except (ValueError, KeyError, TypeError):
        raise Unsound from None
    if _encoded(content) != data:
        raise Unsound
    check_version(place, content["format"])
    return content
