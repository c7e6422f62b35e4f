"""The manifest: which parts make up the tables, and which segments hold their answers. It is written last."""

from typing import NamedTuple

from ..files import StoragePath
from .checked_json import encoded, read_json


class Manifest(NamedTuple):
    tables: dict[str, dict[str, str]]  # each part's checksum, by table and name
    segments: list[str]


def write_manifest(place: StoragePath, manifest: Manifest) -> None:
    place.write(encoded(manifest._asdict()))


def read_manifest(place: StoragePath) -> Manifest | None:
    content = read_json(place)
    return Manifest(content["tables"], content["segments"]) if content else None
