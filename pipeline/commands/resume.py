"""`discmax resume`: the last run of a folder again, perhaps with more inputs."""

import contextlib
import math
import os
import shlex
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ..api.run import checked_request
from ..files import StoragePath, path_argument
from ..inputs.sources import STREAMS
from ..job.request import Request
from ..kinds import KINDS
from ..options.table import keywords_of
from ..support.errors import Mistaken, Refused
from ..support.log import warn
from ..support.terminal import path_from_text
from ..tables.folder import Folder, is_result_folder
from ..tables.run_log import LastRun, Run, directory_of, is_absolute, read_last_runs


class Changes(NamedTuple):
    """What the command line of `resume` adds to the last run's request."""

    more_inputs: Sequence[str]
    time_limit: float | None
    workers: int | None
    address: str | None
    overwrite: bool
    quiet: bool


def resume(out: str, changes: Changes, carry_out: Callable[[Request], None]) -> None:
    """Carry out the folder's last run again.

    A run that was stopped before it could be refused is refused now, and the one before it is resumed.
    """
    folder = Folder.with_results(out)
    runs = read_last_runs(folder)
    if not runs or not runs[0].row:
        raise Refused(f"{out} has no record of the last run; give `discmax run` its inputs and options again")
    for run in runs:
        try:
            with _request_of(run, out, folder, changes) as request:
                return carry_out(request)
        except Mistaken as error:
            if run is runs[-1]:
                raise
            warn(
                f"The last run was stopped before it began to search, and is refused: {error}.",
                "Going on with the run before it.",
            )


@contextlib.contextmanager
def _request_of(run: LastRun, out: str, folder: Folder, changes: Changes) -> Iterator[Request]:
    """Yield the request that repeats a run.

    Within the block the working directory is that run's, so that every `source` stays as it is.
    """
    row, directory = run.row, Path(directory_of(run.row, folder).real().path)
    if not row["inputs"]:
        raise Refused(f"{out} was written from boards in memory; make the same call in Python again")
    inputs = [path_from_text(name, directory) for name in shlex.split(row["inputs"])]
    if all(map(is_absolute, [*inputs, *shlex.split(row.get("reuse") or "")])):
        directory = Path.cwd()
    _check_still_there(inputs, directory)
    inputs += [
        name for typed in changes.more_inputs if (name := _as_seen_from(directory, typed)) not in inputs
    ]
    arguments = keywords_of(row) | {
        "inputs": inputs,
        "reuse": _folders_to_reuse(row, directory),
        "out": out if directory == Path.cwd() else folder.place.path,
        "time_limit": _time_limit(row, changes),
        "workers": changes.workers,
        "address": changes.address,
        "quiet": changes.quiet,
        "overwrite": changes.overwrite or (run.notes.overwrite and not run.finished),
    }
    with contextlib.chdir(directory):
        request = replace(checked_request(arguments), is_resumed=True)
        if row["address"] and not request.address:  # An address that a file names is never contacted.
            warn(f"The last run was on the cluster at {row['address']}. Without --address, it runs here.")
        yield request


def _folders_to_reuse(row: Run, directory: Path) -> list[str]:
    found = []
    for name in (path_from_text(each, directory) for each in shlex.split(row.get("reuse") or "")):
        if is_result_folder(StoragePath.of(name if is_absolute(name) else directory / name)):
            found.append(name)
        else:
            warn(f"The last run had --reuse {name}, which is no longer there.")
    return found


def _time_limit(row: Run, changes: Changes) -> float | None:
    """Return the time limit. An endless one becomes None, unless it allows more empty squares than None."""
    limit = row["time_limit"] if changes.time_limit is None else changes.time_limit
    return None if limit == math.inf and KINDS[row["kind"]].most_empties == 64 else limit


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
