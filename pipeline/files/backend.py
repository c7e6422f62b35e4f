"""What a kind of storage must offer. Paths are absolute, and a missing file is a FileNotFoundError."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import Literal, NamedTuple, Protocol

from ..support.errors import Failed

REQUESTS_AT_ONCE = 16  # of one process, to a storage that is far away

# `special` is a pipe or a device. `broken` is a link to nothing, or whatever else cannot be examined.
Kind = Literal["file", "folder", "special", "broken"]


class DirEntry(NamedTuple):
    name: str
    kind: Kind
    size: int = 0
    is_link: bool = False


class Unreachable(Failed):
    """The storage itself is at fault. Unlike an OSError, this says nothing about any one file."""


class KeysExpired(Unreachable):
    """Those for S3. The driver may be able to get new ones."""


class InUse(Exception):
    """Another process holds the lock."""


class Lock(Protocol):
    def check(self) -> None:
        """Raises Failed if another process has taken the lock over."""

    def remove(self) -> None:
        """Leave no file behind."""


class Backend(Protocol):
    def check_access(self, path: str) -> None:
        """Raises Refused if the storage as a whole cannot be used."""

    def examine(self, path: str) -> DirEntry | None: ...

    def entries(self, folder: str) -> list[DirEntry]:
        """Sorted by name. A folder that does not exist has none."""

    def real(self, path: str) -> str:
        """The same for every spelling of one file's path."""

    def read(self, path: str, start: int = 0, stop: int | None = None) -> bytes:
        """As a slice of the file would be, but only `start` may be negative."""

    def write(self, path: str, data: bytes, durable: bool) -> None:
        """The file appears whole or not at all. If `durable`, it has survived any crash after this call."""

    def move(self, source: str, target: str) -> None:
        """Durably, replacing `target` in one step. A new folder is never seen without the file."""

    def delete(self, paths: Sequence[str]) -> None:
        """Files that are gone already are no error."""

    def delete_tree(self, folder: str) -> None: ...

    def delete_if_empty(self, folder: str) -> None: ...

    def lock(self, path: str, folder: str) -> AbstractContextManager[Lock]:
        """`path` guards `folder`. Raises InUse. A dead holder's lock does not block for long."""

    def is_locked(self, path: str) -> bool: ...
