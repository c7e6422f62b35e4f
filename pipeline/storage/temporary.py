"""A temporary folder that goes even if this process is killed."""

import contextlib
import subprocess
import tempfile
from collections.abc import Iterator

from pipeline.storage.path import StoragePath

# When our end of its pipe closes, it deletes the folder; and again, since workers may write for a moment.
_REAPER = 'read -r word || { rm -rf "$0"; sleep 3; rm -rf "$0"; }'


@contextlib.contextmanager
def temporary_folder(prefix: str) -> Iterator[StoragePath]:
    with tempfile.TemporaryDirectory(prefix=prefix) as folder:
        reaper = subprocess.Popen(
            ["/bin/sh", "-c", _REAPER, folder],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        try:
            yield StoragePath.of(folder)
        finally:
            reaper.communicate(b"done\n")
