"""Files on the local disk."""

import contextlib
import errno
import fcntl
import os
import re
import secrets
import shutil
import stat
import time
from collections.abc import Iterator, Sequence
from itertools import takewhile
from pathlib import Path
from typing import IO

from .backend import Content, DirEntry, InUse

# A file or a folder has a name such as .0123456789abcdef.draft while it is being written.
DRAFT = re.compile(r"\.[0-9a-f]{16}\.draft")
# One attempt is not enough, since `discmax status` holds the lock for an instant.
_LOCK_ATTEMPTS = 10


class Disk:
    def check_access(self, path: str) -> None:
        """Do nothing, since a disk reports trouble file by file."""

    def examine(self, path: str) -> DirEntry | None:
        if not os.path.lexists(path):
            return None
        return _entry(Path(path))

    def entries(self, folder: str) -> list[DirEntry]:
        try:
            with os.scandir(folder) as found:
                return sorted(map(_entry, found))
        except (FileNotFoundError, NotADirectoryError):
            return []

    def real(self, path: str) -> str:
        return os.path.realpath(path)

    def read(self, path: str, start: int = 0, stop: int | None = None) -> bytes:
        with open(path, "rb") as file:  # noqa: PTH123 (a Path costs as much as reading a small file)
            if start:
                file.seek(start if start > 0 else max(os.fstat(file.fileno()).st_size + start, 0))
            return file.read(-1 if stop is None else stop - start)

    def write(self, path: str, data: Content, durable: bool) -> None:
        target = Path(path)
        _make_folder(target.parent, durable)
        draft = _draft_beside(target)
        try:
            with draft.open("xb") as file:
                if isinstance(data, bytes):
                    file.write(data)
                else:
                    data.seek(0)
                    shutil.copyfileobj(data, file)
                if durable:
                    file.flush()
                    _flush(file.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
        if durable:
            _sync_folder(target.parent)

    def move(self, source: str, target: str) -> None:
        old, new = Path(source), Path(target)
        if not new.parent.exists():
            (folder := _draft_beside(new.parent)).mkdir()
            self.move(source, str(folder / new.name))
            old, new = folder, new.parent
        try:
            old.replace(new)
        except OSError as error:
            if error.errno != errno.EXDEV:  # A link may lead to another file system.
                raise
            self.write(target, old.read_bytes(), durable=True)
        _sync_folder(new.parent)

    def delete(self, paths: Sequence[str]) -> None:
        for path in paths:
            Path(path).unlink(missing_ok=True)
        for folder in {Path(path).parent for path in paths}:
            with contextlib.suppress(FileNotFoundError):
                _sync_folder(folder)

    def delete_tree(self, folder: str) -> None:
        shutil.rmtree(folder, ignore_errors=True)

    def delete_if_empty(self, folder: str) -> None:
        with contextlib.suppress(OSError):
            Path(folder).rmdir()

    @contextlib.contextmanager
    def lock(self, path: str, folder: str) -> Iterator["_FileLock"]:
        """Hold a file lock, which the system drops when its holder dies."""
        for _ in range(_LOCK_ATTEMPTS):
            _make_folder(Path(path).parent, durable=True)
            with Path(path).open("ab") as file:
                # The holder before us may have removed the file that we opened.
                if _try_lock(file, fcntl.LOCK_EX) and os.fstat(file.fileno()).st_nlink:
                    yield _FileLock(Path(path))
                    return
            time.sleep(0.02)
        raise InUse

    def is_locked(self, path: str) -> bool:
        try:
            with Path(path).open("rb") as file:
                return not _try_lock(file, fcntl.LOCK_SH)
        except FileNotFoundError:
            return False


class _FileLock:
    def __init__(self, path: Path) -> None:
        self._path = path

    def check(self) -> None:
        """Do nothing, since nobody can take a file lock from a living holder."""

    def remove(self) -> None:
        self._path.unlink(missing_ok=True)


def _draft_beside(path: Path) -> Path:
    return path.with_name(f".{secrets.token_hex(8)}.draft")


def _entry(path: Path | os.DirEntry[str]) -> DirEntry:
    try:
        status = path.stat()
    except OSError:
        return DirEntry(path.name, "broken", is_link=True)
    if stat.S_ISREG(status.st_mode):
        return DirEntry(path.name, "file", status.st_size, path.is_symlink())
    return DirEntry(path.name, "folder" if stat.S_ISDIR(status.st_mode) else "special", 0, path.is_symlink())


def _make_folder(folder: Path, durable: bool) -> None:
    for missing in reversed(list(takewhile(lambda each: not each.is_dir(), (folder, *folder.parents)))):
        missing.mkdir(exist_ok=True)
        if durable:
            _sync_folder(missing.parent)


def _flush(descriptor: int) -> None:
    """Force the data onto the drive. On macOS, `fsync` alone leaves it in the drive's cache."""
    with contextlib.suppress(AttributeError, OSError):  # Only some file systems on macOS have this.
        fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)  # type: ignore[attr-defined,unused-ignore]
        return
    os.fsync(descriptor)


def _sync_folder(folder: Path) -> None:
    """Flush a folder, since a rename is on the disk only once its folder is."""
    try:
        descriptor = os.open(folder, os.O_RDONLY)
    except PermissionError:  # We may write in this folder, but not list it.
        return
    try:
        _flush(descriptor)
    except OSError as error:
        if error.errno not in (errno.EINVAL, errno.ENOTSUP):  # Some file systems cannot sync a folder.
            raise
    finally:
        os.close(descriptor)


def _try_lock(file: IO[bytes], mode: int) -> bool:
    try:
        fcntl.flock(file, mode | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
