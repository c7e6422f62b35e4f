"""A temporary folder that goes even if this process is killed."""

import contextlib
import tempfile
from collections.abc import Iterator

from ..support.reaper import reaper
from .path import StoragePath

# The folder is deleted twice, since workers may go on writing for a moment.
_DELETE = 'rm -rf "$0"; sleep 3; rm -rf "$0"'


@contextlib.contextmanager
def temporary_folder(prefix: str) -> Iterator[StoragePath]:
    with tempfile.TemporaryDirectory(prefix=prefix) as folder, reaper(_DELETE, folder):
        yield StoragePath.of(folder)
