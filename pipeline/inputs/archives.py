"""Compressed files, and the members of a .zip."""

import bz2
import contextlib
import errno
import gzip
import lzma
import sys
import zipfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import PurePosixPath
from typing import Any, BinaryIO, cast

from ..files import StoragePath
from .document import MAX_FILE_BYTES, Opener
from .records import ParseError

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

ZIP = ".zip"
LIKELY_RATIO = 6  # of unpacked to packed size
# A .zip may unpack to more than the size limit only up to this ratio. Boards pack about tenfold.
MOST_RATIO = 100

_LONGEST_NAME = 1000

_UNPACKERS: dict[str, Callable[[BinaryIO], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": zstd.open,
}
_ARCHIVES = (*_UNPACKERS, ZIP, ".tar", ".tgz", ".7z", ".rar")
_UNSOUND = (
    EOFError,
    OSError,
    zlib.error,
    lzma.LZMAError,
    zstd.ZstdError,
    zipfile.BadZipFile,
    NotImplementedError,
    ValueError,
)


def suffix_of(name: str) -> str:
    return PurePosixPath(name).suffix.lower()


def is_compressed(name: str) -> bool:
    return name.lower().endswith(tuple(_UNPACKERS))


def inner_name(name: str) -> str:
    """Return the name without the suffix of its compression."""
    return name.rpartition(".")[0] if is_compressed(name) else name


def refuse_nesting(name: str) -> None:
    """Raise ParseError if `name`, which was found inside an archive, is that of another archive."""
    if name.lower().endswith(_ARCHIVES):
        raise ParseError(
            f"this is an archive ({suffix_of(name)}) inside an archive; unpack the outer one first"
        )


@contextlib.contextmanager
def _naming_damage(suffix: str) -> Iterator[None]:
    """Turn the errors that a damaged archive causes into a ParseError."""
    try:
        yield
    except _UNSOUND as error:
        # An error from the system is no damage, except the EINVAL of a seek to a damaged offset.
        if isinstance(error, ParseError) or getattr(error, "errno", None) not in (None, errno.EINVAL):
            raise
        raise ParseError(f"this is not a sound {suffix} file: {str(error)[:200]}") from error


def unpacking(name: str, packed: Opener) -> Opener:
    """Return an opener that decompresses the file, or `packed` itself if its name shows no compression."""

    @contextlib.contextmanager
    def opened() -> Iterator[BinaryIO]:
        with packed() as stream, _naming_damage(suffix), _UNPACKERS[suffix](stream) as unpacked:
            yield unpacked

    suffix = "." + name.rpartition(".")[2].lower()
    return opened if is_compressed(name) else packed


class Zip:
    def __init__(self, place: StoragePath) -> None:
        with contextlib.ExitStack() as stack:
            stream = stack.enter_context(place.open())
            with _naming_damage(ZIP):
                self._archive = zipfile.ZipFile(stream)
            found = [
                member for member in self._archive.infolist() if not member.filename.endswith(("/", "\\"))
            ]
            # Some Windows programs write backslashes.
            self.members = {
                member.filename.replace("\\", "/").removeprefix("./").lstrip("/"): member for member in found
            }
            if len(self.members) < len(found):
                raise ParseError("two members of the archive have the same name")
            if max(map(len, self.members), default=0) > _LONGEST_NAME:
                raise ParseError(f"a member of the archive has a name of over {_LONGEST_NAME:,} characters")
            size = sum(member.file_size for member in found)
            if size > max(MAX_FILE_BYTES, MOST_RATIO * stream.seek(0, 2)):
                raise ParseError(
                    f"the archive unpacks to {size >> 20:,} MiB, which is larger than "
                    f"{MAX_FILE_BYTES >> 20} MiB and than {MOST_RATIO} times its own size; unpack it first"
                )
            self.close = stack.pop_all().close

    def opener(self, name: str) -> Opener:
        @contextlib.contextmanager
        def opened() -> Iterator[BinaryIO]:
            if name not in self.members:
                raise ParseError("the archive has changed during the run")
            if self.members[name].flag_bits & 1:
                raise ParseError("this member of the archive needs a password; unpack it first")
            with _naming_damage(ZIP), self._archive.open(self.members[name]) as member:
                yield cast(BinaryIO, member)

        return opened
