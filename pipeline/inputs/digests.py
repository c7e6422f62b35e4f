"""Tell whether an input file is as it was: by its content, or in S3 by its ETag, and never by its time."""

import hashlib

from ..files import StoragePath
from . import archives
from .document import MAX_FILE_BYTES
from .formats import PARQUET_START
from .opening import name_lists_in
from .sources import Source

_SMALL_FILE = 2**18  # `file_digest` sets aside a buffer of this size, which takes longer than a small read.


class Digests:
    """A maker of digests, which reads an archive or a list of names only once for all who share it."""

    def __init__(self) -> None:
        self._of_content: dict[StoragePath, str] = {}
        self._of_name_lists: dict[StoragePath, list[tuple[str, str]]] = {}

    def of(self, source: Source) -> str | None:
        """Return a digest of all that the source's rows depend on, or None if it cannot be read."""
        try:
            if source.is_stream or _is_past_the_limit(source):
                return None
            size = source.size if source.member is None else None
            facts: list[object] = [
                source.name,
                source.handling.name,
                source.etag or self._content(source.place, size),
            ]
            if archives.inner_name(source.name).lower().endswith(".wtb"):
                facts += self._name_lists(source.place.parent)
        except OSError:
            return None
        return digest_of(facts)

    def _content(self, place: StoragePath, size: int | None) -> str:
        if size is not None and size < _SMALL_FILE and len(data := place.read(0, _SMALL_FILE)) < _SMALL_FILE:
            return hashlib.sha256(data).hexdigest()
        if place not in self._of_content:
            with place.open() as stream:
                self._of_content[place] = hashlib.file_digest(stream, "sha256").hexdigest()  # type: ignore[call-overload]
        return self._of_content[place]

    def _name_lists(self, folder: StoragePath) -> list[tuple[str, str]]:
        if folder not in self._of_name_lists:
            self._of_name_lists[folder] = [
                (entry.name, entry.etag or self._content(folder / entry.name, entry.size))
                for entry in name_lists_in(folder)
            ]
        return self._of_name_lists[folder]


def _is_past_the_limit(source: Source) -> bool:
    """Such a file is refused at once, so it must not be read here either. Parquet has no limit."""
    if source.size <= MAX_FILE_BYTES or source.member is not None:
        return False
    return source.place.read(0, len(PARQUET_START)) != PARQUET_START


def digest_of(facts: object) -> str:
    """Return a digest of texts and numbers, which may be in lists."""
    return hashlib.sha256(ascii(facts).encode()).hexdigest()[:32]
