"""The output folder: whose it is, who may write it, and how a file in it is replaced."""

import contextlib
import fcntl
import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import IO, BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq

from pipeline.errors import Refused
from pipeline.settings import PathLike, local_path
from pipeline.store.schema import FORMAT_VERSION, SCHEMAS, VERSION_KEY

# One part a table is what makes replacing a table a single rename.
_PART = "part-00000.parquet"
_PRIVATE = "_work"
_LOCK = "discmax.lock"


def format_version(part: Path) -> int | None:
    """None unless discmax wrote this Parquet file."""
    try:
        with part.open("rb") as stream:
            return int((pq.read_schema(stream).metadata or {})[VERSION_KEY])
    except (OSError, KeyError, ValueError):
        return None


def check_version(folder: Path, version: int) -> None:
    if version > FORMAT_VERSION:
        raise Refused(f"{folder} has the newer format {version}; upgrade discmax to open it")


def is_result_folder(path: Path) -> bool:
    locked_once = os.path.exists(path / _PRIVATE / _LOCK)  # noqa: PTH110 (it never raises)
    return locked_once or format_version(path / "runs" / _PART) is not None


def refuse_inside_a_table(path: Path) -> None:
    for parent in Path(os.path.realpath(path)).parents:
        if parent.name in SCHEMAS and is_result_folder(parent.parent):
            raise Refused(f"{path} would make the table {parent.name} unreadable; choose another folder")


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Write a file that appears whole or not at all. Readers of a table ignore the hidden draft."""
    draft = path.with_name(f".{path.name}.draft")
    try:
        with draft.open("wb") as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path.absolute()  # the working directory changes while Ray starts
        self.private = self.path / _PRIVATE

    @classmethod
    def with_results(cls, path: PathLike) -> "Folder":
        """For commands that only read."""
        folder = cls(Path(local_path(path)))
        if not is_result_folder(folder.path):
            raise Refused(f"{path} is not a folder of discmax's results")
        folder._check_versions()
        return folder

    def _check_versions(self) -> None:
        for table in SCHEMAS:
            for part in self.parts(table):
                check_version(self.path, format_version(part) or 0)

    def in_use(self) -> bool:
        try:
            with (self.private / _LOCK).open("rb") as lock:
                return not _try_lock(lock, fcntl.LOCK_SH)
        except FileNotFoundError:
            return False

    @contextlib.contextmanager
    def claimed(self) -> Iterator[None]:
        """Be the only writer. The system drops the lock when its holder dies."""
        refuse_inside_a_table(self.path)
        new = not os.path.lexists(self.path)
        try:
            if self.path.exists() and not is_result_folder(self.path) and self._holds_anything():
                raise Refused(
                    f"{self.path} is not empty, and discmax did not write it; choose another folder"
                )
            self._check_versions()
            self.private.mkdir(parents=True, exist_ok=True)
            lock = (self.private / _LOCK).open("ab")
        except OSError as error:
            raise Refused(f"cannot use {self.path} as the output folder: {error.strerror}") from error
        with lock:
            for _ in range(10):  # `status` holds the lock for an instant
                if _try_lock(lock, fcntl.LOCK_EX):
                    break
                time.sleep(0.02)
            else:
                raise Refused(f"{self.path} is in use by another discmax run")
            try:
                yield
            finally:
                if list(self.path.rglob("*")) == [self.private, self.private / _LOCK]:  # nothing came of it
                    shutil.rmtree(self.path if new else self.private)

    def _holds_anything(self) -> bool:
        # A run that was killed at its very start leaves only an empty private folder.
        return any(entry != self.private or any(entry.iterdir()) for entry in self.path.iterdir())

    def scratch(self) -> IO[bytes]:
        """A file with no name, which therefore cannot be left behind."""
        return tempfile.TemporaryFile(dir=self.private)

    def part(self, table: str) -> Path:
        return self.path / table / _PART

    def parts(self, table: str) -> list[Path]:
        """Every file that pandas would read as this table."""
        return sorted(path for path in (self.path / table).glob("[!._]*") if path.is_file())

    def batches(self, table: str, columns: list[str] | None = None) -> Iterator[pa.RecordBatch]:
        if not self.part(table).exists():
            return
        try:
            with self.part(table).open("rb") as stream:
                yield from pq.ParquetFile(stream).iter_batches(32_768, columns=columns)
        except (pa.ArrowException, OSError) as error:
            raise Refused(
                f"cannot read {self.part(table)}: {error}. Delete it, and run the job again"
            ) from error

    def read(self, table: str) -> pa.Table:
        return pa.Table.from_batches(list(self.batches(table)), SCHEMAS[table])

    @contextlib.contextmanager
    def writing(self, *tables: str) -> Iterator[dict[str, pq.ParquetWriter]]:
        """Write these tables anew. None replaces its old self until all are whole."""
        drafts = {table: self.private / f"new-{table}" / _PART for table in tables}
        try:
            with contextlib.ExitStack() as stack:
                writers = {}
                for table, draft in drafts.items():
                    draft.parent.mkdir(exist_ok=True)
                    stream = stack.enter_context(replacing(draft))
                    writers[table] = stack.enter_context(
                        pq.ParquetWriter(stream, SCHEMAS[table], compression="zstd")
                    )
                yield writers
            for table, draft in drafts.items():
                self._install(table, draft)
        finally:
            for draft in drafts.values():
                draft.unlink(missing_ok=True)
                with contextlib.suppress(FileNotFoundError):
                    draft.parent.rmdir()

    def _install(self, table: str, draft: Path) -> None:
        part = self.part(table)
        if not part.parent.exists():
            draft.parent.rename(part.parent)  # so that the folder is never seen without its part
        else:
            draft.replace(part)
        for other in self.parts(table):
            if other != part and format_version(other):  # a copy of ours would double the rows
                other.unlink()


def _try_lock(file: IO[bytes], kind: int) -> bool:
    try:
        fcntl.flock(file, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
