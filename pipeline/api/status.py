"""`discmax.status`."""

from ..options.parsers import PathLike
from ..tables.folder import Folder
from ..tables.status import RunStatus, read_status


def status(out: PathLike) -> RunStatus:
    """Say how far the last run in the folder `out` has come. That run may be in another process."""
    return read_status(Folder.with_results(out), counts_rows=False).of_the_run
