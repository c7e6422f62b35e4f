"""The manifest: which parts make up the tables, and which segments hold their answers. It is written last."""

import json
from typing import NamedTuple

from pipeline.output.block_file import checksum
from pipeline.output.parts import check_version
from pipeline.output.schema import FORMAT_VERSION
from pipeline.storage import StoragePath


class Manifest(NamedTuple):
    tables: dict[str, dict[str, str]]  # each part's checksum, by table and name
    segments: list[str]


class Unsound(Exception):
    """The manifest is there, and damaged."""


def _encoded(content: object) -> bytes:
    digest = checksum(json.dumps(content, sort_keys=True).encode()).hex()
    return json.dumps({"checksum": digest, "content": content}, indent=1, sort_keys=True).encode()


def write_manifest(place: StoragePath, manifest: Manifest) -> None:
    place.write(_encoded({"format": FORMAT_VERSION, **manifest._asdict()}))


def read_manifest(place: StoragePath) -> Manifest | None:
    try:
        data = place.read()
        content = json.loads(data)["content"]
    except FileNotFoundError:
        return None
    except (ValueError, KeyError, TypeError):
        raise Unsound from None
    if _encoded(content) != data:
        raise Unsound
    check_version(place, content["format"])
    return Manifest(content["tables"], content["segments"])
