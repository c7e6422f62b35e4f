"""A file or folder by its absolute path, on whichever storage that path names."""

import contextlib
import io
import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, TypeVar

from ..support.errors import Refused
from .backend import REQUESTS_AT_ONCE, Backend, Content, DirEntry, Lock
from .disk import Disk

if TYPE_CHECKING:
    from .s3_access import S3Access

T = TypeVar("T")
R = TypeVar("R")

_S3 = "s3://"


@dataclass
class _Access:
    """How this process reaches files. A worker is given the driver's way with each task."""

    disk: Backend
    s3: "S3Access | None" = None  # If it is None, this process's own AWS variables decide.


_access = _Access(Disk())


def s3_access() -> "S3Access":
    try:
        from .s3_access import current_access
    except ImportError:
        raise Refused("s3:// needs discmax's extra `s3`: pip install '.[s3]'") from None
    return _access.s3 or current_access()


@contextlib.contextmanager
def reached_through(disk: Backend | None, s3: "S3Access | None") -> Iterator[None]:
    """Reach files through this disk and this access to S3 until the block ends."""
    global _access
    before, _access = _access, _Access(disk or Disk(), s3)
    try:
        yield
    finally:
        _access = before


def path_argument(path: Any) -> str:
    """Return a local path or an S3 address as text. Any other URL is refused."""
    text = os.fspath(path) if isinstance(path, str | os.PathLike) else None
    if not isinstance(text, str):
        raise Refused(f"a path is text or a Path, not a {type(path).__name__}")
    if not text or "\0" in text:
        raise Refused("a path is empty" if not text else "a path has a null character")
    # pathlib folds the two slashes of a URL into one.
    if address := re.fullmatch(r"s3://?([^/]*)(.*)", text, re.DOTALL):
        if not re.fullmatch(r"[\w.-]+", address[1], re.ASCII):
            raise Refused("an S3 address is s3://BUCKET/PREFIX; keys go in the AWS variables")
        return _S3 + address[1] + address[2]
    if scheme := re.match(r"[A-Za-z][A-Za-z0-9+.-]*://|(https?|s3a|gs|gcs|hdfs|ftp|abfss?|file):/", text):
        raise Refused(f"{scheme[0]}... is a URL; discmax reads and writes local files and s3:// only")
    return text


@dataclass(frozen=True, slots=True)
class StoragePath:
    path: str

    @classmethod
    def of(cls, path: Any) -> "StoragePath":
        text = path_argument(path)
        if text.startswith(_S3):
            return cls(_S3 + "/".join(filter(None, text.removeprefix(_S3).split("/"))))
        return cls(str(Path(text).absolute()))

    def __truediv__(self, name: str) -> "StoragePath":
        # In S3 a folder's name may be empty, as in a//b.
        return StoragePath(f"{self.path if self.in_s3 else self.path.rstrip('/')}/{name}")

    def __str__(self) -> str:
        return self.path

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

    @property
    def parent(self) -> "StoragePath":
        """The folder above. The root, or a bucket, is its own parent."""
        above = self.path.rpartition("/")[0]
        return self if above == _S3[:-1] else StoragePath(above or "/")

    @property
    def in_s3(self) -> bool:
        return self.path.startswith(_S3)

    @property
    def is_remote(self) -> bool:
        return self.in_s3 or not isinstance(_access.disk, Disk)

    @property
    def _backend(self) -> Backend:
        if not self.in_s3:
            return _access.disk
        endpoint = s3_access().endpoint
        from .s3 import bucket_of

        return bucket_of(self.path.split("/")[2], endpoint, s3_access, _access.s3 is not None)

    def check_access(self) -> None:
        self._backend.check_access(self.path)

    def examine(self) -> DirEntry | None:
        return self._backend.examine(self.path)

    def entries(self) -> list[DirEntry]:
        return self._backend.entries(self.path)

    def real(self) -> "StoragePath":
        return StoragePath(self._backend.real(self.path))

    def read(self, start: int = 0, stop: int | None = None) -> bytes:
        return self._backend.read(self.path, start, stop)

    def open(self) -> BinaryIO:
        """Open the file as a stream that can seek. A remote file is fetched only as far as it is read."""
        if self.is_remote:
            return io.BufferedReader(_RangeReader(self))
        return open(self.path, "rb")  # noqa: PTH123 (a Path costs as much as reading a small file)

    def write(self, data: Content, durable: bool = True) -> None:
        self._backend.write(self.path, data, durable)

    def move_to(self, target: "StoragePath") -> None:
        self._backend.move(self.path, target.path)

    def delete_files(self, names: Iterable[str]) -> None:
        if paths := [(self / name).path for name in names]:
            self._backend.delete(paths)

    def delete_tree(self) -> None:
        self._backend.delete_tree(self.path)

    def delete_if_empty(self) -> None:
        self._backend.delete_if_empty(self.path)

    def lock(self, guarding: "StoragePath") -> AbstractContextManager[Lock]:
        return self._backend.lock(self.path, guarding.path)

    def is_locked(self) -> bool:
        return self._backend.is_locked(self.path)


class _RangeReader(io.RawIOBase):
    """A remote file as a stream, which makes one request for each read."""

    def __init__(self, place: StoragePath) -> None:
        if not (entry := place.examine()):
            raise FileNotFoundError(2, "No such file or directory", place.path)
        self._place, self._size, self._position = place, entry.size, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self._size)[whence]
        return self._position

    def readinto(self, buffer: Any) -> int:
        stop = min(self._position + len(buffer), self._size)
        data = self._place.read(self._position, stop) if stop > self._position else b""
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)


def at_once(function: Callable[[T], R], items: Sequence[T], where: StoragePath) -> list[R]:
    """Map `function`, which reads or writes in `where`, over the items. Remote calls run in threads."""
    if len(items) < 2 or not where.is_remote:
        return list(map(function, items))
    with ThreadPoolExecutor(REQUESTS_AT_ONCE) as threads:
        return list(threads.map(function, items))
