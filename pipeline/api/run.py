"""`discmax run`, which is also `pipeline.run` and `pipeline.estimate`."""

import contextlib
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..compute.pool import check_workers_fit, cluster_to_join
from ..files import StoragePath, path_argument
from ..job.estimate import Estimate, estimated
from ..job.request import Request
from ..job.run import run_job
from ..job.summary import Summary
from ..options.keywords import naming_keywords, with_keywords
from ..options.parsers import PathLike, parse_flag, parse_workers
from ..options.settings import NumberChoice, Settings
from ..support.errors import Failed, Refused
from ..support.interrupts import Interrupts, listening
from ..support.terminal import note
from ..tables.folder import Folder


@naming_keywords
def run(
    inputs: PathLike | Iterable[PathLike],
    out: PathLike,
    n: NumberChoice | None = None,
    *,
    perfect: bool = False,
    wipe_out: bool = False,
    passes: bool = False,
    player: str | None = None,
    each_move: bool = False,
    count_lines: bool = False,
    plies: NumberChoice | None = None,
    to_move: str | None = None,
    columns: Mapping[str, Any] | None = None,
    symbols: Iterable[str | int] | None = None,
    time_limit: float | None = None,
    workers: int | None = None,
    address: str | None = None,
    overwrite: bool = False,
    quiet: bool = False,
) -> Summary:
    """Solve every position in the files and folders `inputs`, and write the tables to the folder `out`.

    Raises Refused if nothing could be begun, Failed if the work could not go on, and Stopped on a signal.
    """
    settings = Settings.of(
        n,
        perfect=perfect,
        wipe_out=wipe_out,
        passes=passes,
        player=player,
        each_move=each_move,
        count_lines=count_lines,
        plies=plies,
        to_move=to_move,
        columns=columns,
        symbols=symbols,
        time_limit=time_limit,
    )
    return carry_out(
        checked_request(inputs, out, settings, workers, address, overwrite, quiet), with_keywords
    )


def carry_out(request: Request, worded: Callable[[str], str] = str) -> Summary:
    with attending(request.out) as interrupts:
        summary = run_job(request, interrupts)
    errors = [error._replace(message=worded(error.message)) for error in summary.first_errors]
    summary = replace(summary, first_errors=errors)
    if not request.quiet:
        note(*summary.lines())
    return summary


@naming_keywords
def estimate(
    inputs: PathLike | Iterable[PathLike],
    out: PathLike,
    n: NumberChoice | None = None,
    *,
    workers: int | None = None,
    address: str | None = None,
    overwrite: bool = False,
    quiet: bool = False,
    **options: Any,
) -> Estimate:
    """What `run` would cost with the same arguments. It writes nothing in `out`."""
    settings = Settings.of(n, **options)
    return cost_of(checked_request(inputs, out, settings, workers, address, overwrite, quiet))


def cost_of(request: Request) -> Estimate:
    with attending(request.out) as interrupts:
        return estimated(request, interrupts)


@contextlib.contextmanager
def attending(out: PathLike) -> Iterator[Interrupts]:
    try:
        with listening() as interrupts:
            yield interrupts
    except OSError as error:
        cause = error.strerror or error
        raise Failed(f"cannot go on in {out}: {cause}. Mend that, and run the same command again") from error


def checked_request(
    inputs: Any,
    out: PathLike,
    settings: Settings,
    workers: int | None,
    address: str | None,
    overwrite: bool,
    quiet: bool,
) -> Request:
    started, typed, place = time.monotonic(), _paths(inputs), StoragePath.of(out)
    workers, overwrite, quiet = (
        parse_workers(workers),
        parse_flag(overwrite, "overwrite"),
        parse_flag(quiet, "quiet"),
    )
    place.check_access()
    shown = place.path if place.in_s3 else Path(out)
    address = cluster_to_join(address)
    check_workers_fit(workers, address)
    return Request(
        typed, shown, Folder(place), settings, workers, address, overwrite, quiet, clock_at_start=started
    )


def _paths(inputs: Any) -> list[str]:
    # Going through a DataFrame, or a dict, would give its columns' names.
    if isinstance(inputs, Mapping | bytes) or getattr(inputs, "ndim", 1) != 1:
        raise Refused(f"the inputs are paths, not a {type(inputs).__name__}; save it as a file first")
    is_one = isinstance(inputs, str) or not isinstance(inputs, Iterable)
    return [path_argument(path) for path in ([inputs] if is_one else inputs)]
