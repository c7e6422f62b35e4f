"""`discmax resume`: the last run of a folder again, perhaps with more inputs."""

import contextlib
import math
import os
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from ..api.run import checked_request
from ..files import StoragePath, path_argument
from ..inputs.sources import STREAMS
from ..job.request import Request
from ..options.settings import Settings
from ..options.table import keywords_of
from ..support.errors import Refused
from ..support.terminal import note, path_from_text
from ..tables.folder import Folder
from ..tables.run_log import directory_of, is_absolute, read_last_run


@contextlib.contextmanager
def last_request(
    out: str,
    more_inputs: Sequence[str],
    time_limit: float | None,
    workers: int | None,
    address: str | None,
    overwrite: bool,
) -> Iterator[Request]:
    """Meanwhile the working directory is that run's, so that every `source` stays as it is."""
    folder = Folder.with_results(out)
    if not (found := read_last_run(folder)) or not found.row:
        raise Refused(f"{out} has no record of the last run; give `discmax run` its inputs and options again")
    last, directory = found.row, Path(directory_of(found.row, folder).real().path)
    if not last["inputs"]:
        raise Refused(f"{out} was written from boards in memory; make the same call in Python again")
    inputs = [path_from_text(name, directory) for name in shlex.split(last["inputs"])]
    if all(map(is_absolute, inputs)):
        directory = Path.cwd()
    _check_still_there(inputs, directory)
    if last["address"] and not address:  # an address that a file names is never contacted
        note(f"The last run had --address {last['address']}. Without that option, this one runs here.")
    options = keywords_of(last)
    if time_limit is not None:
        options["time_limit"] = time_limit
    if options["time_limit"] == math.inf and not options.get("perfect"):  # there it allows deep positions
        options["time_limit"] = None
    inputs += [name for typed in more_inputs if (name := _as_seen_from(directory, typed)) not in inputs]
    place = out if directory == Path.cwd() else folder.place.path
    overwrite = overwrite or (found.notes.overwrite and not found.finished)
    with contextlib.chdir(directory):
        request = checked_request(inputs, place, Settings.of(**options), workers, address, overwrite, False)
        yield replace(request, is_resumed=True)


def _check_still_there(inputs: Sequence[str], directory: Path) -> None:
    for name in inputs:
        if name.startswith(STREAMS):
            raise Refused(f"the last run read the stream {name}; give `discmax run` that input again")
        if not is_absolute(name) and not (directory / name).exists():
            raise Refused(
                f"the last run's input {name} is no longer in {directory}; give `discmax run` its new place"
            )


def _as_seen_from(directory: Path, typed: str) -> str:
    typed = path_argument(typed)
    if is_absolute(typed) or directory == Path.cwd():
        return typed
    if not StoragePath.of(typed).examine():
        raise Refused(f"{typed} does not exist")
    # Links are followed only above it, so that it keeps its own name.
    path = Path(typed).absolute()
    return os.path.relpath(path.parent.resolve() / path.name, directory)
