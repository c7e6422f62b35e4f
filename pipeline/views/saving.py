"""Write a picture, a page or an export where the user asked for it."""

from pathlib import PurePath
from typing import IO

from ..files import StoragePath
from ..support.errors import Refused
from ..tables.folder import refuse_inside_a_table


def destination(name: str, *suffixes: str) -> StoragePath:
    """Return the place to write to. It must have a suffix given, so that a slip replaces no other file."""
    place = StoragePath.of(name)
    if PurePath(place.name).suffix.lower() not in suffixes:
        raise Refused(f"the file's name must end in {' or '.join(suffixes)}, which {name} does not")
    place.check_access()
    refuse_inside_a_table(place)
    return place


def save(place: StoragePath, content: str | IO[bytes]) -> None:
    try:
        place.write(content.encode() if isinstance(content, str) else content)
    except OSError as error:
        raise Refused(f"cannot write {place}: {error.strerror}") from error
