"""What every storage must offer. Paths are absolute, and a missing file is a FileNotFoundError."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import IO, Literal, NamedTuple, Protocol

from ..support.errors import Failed

# One process sends a remote storage this many requests at a time.
REQUESTS_AT_ONCE = 16

# `special` is a pipe or a device. `broken` is a link to nothing, or whatever else cannot be examined.
EntryType = Literal["file", "folder", "special", "broken"]
Content = bytes | IO[bytes]  # A file is read from its start, and need not fit in memory.


class DirEntry(NamedTuple):
    name: str
    kind: EntryType
    size: int = 0
    is_link: bool = False
    etag: str = ""  # S3 changes this whenever an object's content changes.


class Unreachable(Failed):
    """The storage itself is at fault. Unlike an OSError, this says nothing about any one file."""


class KeysExpired(Unreachable):
    """The keys for S3 have expired. The driver may be able to get new ones."""


class InUse(Exception):
    """Another process holds the lock."""


class Lock(Protocol):
    def check(self) -> None:
        """Raise Failed if another process has taken the lock over."""

    def remove(self) -> None:
        """Delete the lock's file."""


class Backend(Protocol):
    def check_access(self, path: str) -> None:
        """Raise Refused if the storage as a whole cannot be used."""

    def examine(self, path: str) -> DirEntry | None: ...

    def entries(self, folder: str) -> list[DirEntry]:
        """Return the folder's entries, sorted by name. A folder that does not exist has none."""

    def real(self, path: str) -> str:
        """Return a path that is the same for every spelling of one file's path."""

    def read(self, path: str, start: int = 0, stop: int | None = None) -> bytes:
        """Return the bytes from `start` to `stop`, as a slice would. Only `start` may be negative."""

    def write(self, path: str, data: Content, durable: bool) -> None:
        """Write a file that appears whole or not at all. If `durable`, it survives any later crash."""

    def move(self, source: str, target: str) -> None:
        """Replace `target` durably and in one step. A new folder is never seen without the file."""

    def delete(self, paths: Sequence[str]) -> None:
        """Delete the files. It is no error if some are gone already."""

    def delete_tree(self, folder: str) -> None: ...

    def delete_if_empty(self, folder: str) -> None: ...

    def lock(self, path: str, folder: str) -> AbstractContextManager[Lock]:
        """Hold the lock at `path`, which guards `folder`, or raise InUse.

        The lock of a holder that has died does not block for long.
        """

    def is_locked(self, path: str) -> bool: ...
