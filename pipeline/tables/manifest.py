"""The manifest: the tables' parts, what they were made from, and the segments that hold their answers.

It is written last.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from ..files import StoragePath
from .checked_json import encoded, read_json


class Volume(NamedTuple):
    """Some consecutive input files, whose rows fill some parts and are all final."""

    first_source: str
    sources: int
    digest: str  # of those sources, the options that shape their rows, and the version of discmax
    parts: Sequence[str]  # A table has a part of each of these names, unless it would be empty.
    index_segments: Sequence[str]  # These list the questions whose `moves` and `seconds` are in those parts.
    weight: int  # its size, counted in rows of ordinary size
    counts: Mapping[str, int]  # as `Written` has them
    reading: Mapping[str, Any]  # what a run's summary says of those sources


class Manifest(NamedTuple):
    tables: Mapping[str, Mapping[str, str]]  # each part's checksum, by table and name
    segments: Sequence[str]
    volumes: Sequence[Volume] = ()
    etags: Mapping[str, str] = {}  # of each of those files in S3, by its folder's name and its own


def write_manifest(place: StoragePath, manifest: Manifest) -> None:
    place.write(encoded(manifest._asdict() | {"volumes": [each._asdict() for each in manifest.volumes]}))


def read_manifest(place: StoragePath) -> Manifest | None:
    if not (content := read_json(place)):
        return None
    volumes = [Volume(**each) for each in content.get("volumes", ())]
    return Manifest(content["tables"], content["segments"], volumes, content.get("etags", {}))
