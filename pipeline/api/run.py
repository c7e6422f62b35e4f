"""`discmax.run` and `discmax.estimate`, which the command `run` calls too."""

import contextlib
import time
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from ..compute.pool import check_workers_fit, cluster_to_join
from ..files import StoragePath, path_argument
from ..job.estimate import Estimate, estimated
from ..job.request import Request
from ..job.run import run_job
from ..job.summary import Summary
from ..options.parsers import NumberChoice, PathLike, parse_flag, parse_workers
from ..options.settings import Settings
from ..support.errors import Failed, Refused
from ..support.interrupts import Interrupts, listening
from ..support.log import inform
from ..tables.folder import Folder


def run(
    inputs: PathLike | Iterable[PathLike],
    out: PathLike,
    n: NumberChoice | None = None,
    *,
    perfect: bool = False,
    outcome: bool = False,
    wipe_out: bool = False,
    passes: bool = False,
    player: str | None = None,
    each_move: bool = False,
    count_lines: bool = False,
    plies: NumberChoice | None = None,
    empties: NumberChoice | None = None,
    to_move: str | None = None,
    columns: Mapping[str, Any] | None = None,
    symbols: Iterable[str | int] | None = None,
    encoding: str | None = None,
    keep: Iterable[str] | None = None,
    reuse: PathLike | Iterable[PathLike] | None = None,
    time_limit: float | None = None,
    workers: int | None = None,
    address: str | None = None,
    overwrite: bool = False,
    quiet: bool = False,
) -> Summary:
    """Solve every position in the files and folders `inputs`, and write the tables to the folder `out`.

    Raises Refused if nothing could be begun, Failed if the work could not go on, and Stopped on a signal.
    """
    return carry_out(checked_request(locals()))


def carry_out(request: Request) -> Summary:
    with attending(request.out) as interrupts:
        summary = run_job(request, interrupts)
    if not request.quiet:
        inform(*summary.lines())
    return summary


def estimate(
    inputs: PathLike | Iterable[PathLike],
    out: PathLike,
    n: NumberChoice | None = None,
    *,
    reuse: PathLike | Iterable[PathLike] | None = None,
    workers: int | None = None,
    address: str | None = None,
    overwrite: bool = False,
    quiet: bool = False,
    **options: Any,
) -> Estimate:
    """Say what `run` would cost with the same arguments. It writes nothing in `out`."""
    return cost_of(checked_request(locals(), Settings.of(n, **options)))


def cost_of(request: Request) -> Estimate:
    with attending(request.out) as interrupts:
        return estimated(request, interrupts)


@contextlib.contextmanager
def attending(out: PathLike) -> Iterator[Interrupts]:
    """Listen for signals during a job, and explain any error of the disk."""
    try:
        with listening() as interrupts:
            yield interrupts
    except OSError as error:
        cause = error.strerror or error
        raise Failed(f"cannot go on in {out}: {cause}. Mend that, and run the same command again") from error


def checked_request(arguments: Mapping[str, Any], settings: Settings | None = None) -> Request:
    """Check the arguments of `run`, given by their names. Any but `inputs` and `out` may be left out."""
    started, settings = time.monotonic(), settings or Settings.among(arguments)
    inputs, place = _paths(arguments["inputs"]), StoragePath.of(arguments["out"])
    workers = parse_workers(arguments.get("workers"))
    overwrite, quiet = (parse_flag(arguments.get(name, False), name) for name in ("overwrite", "quiet"))
    place.check_access()
    reuse = [] if arguments.get("reuse") is None else _paths(arguments["reuse"])
    for other in reuse:
        Folder.with_results(other)
    shown = place.path if place.in_s3 else Path(arguments["out"])
    address = cluster_to_join(arguments.get("address"))
    check_workers_fit(workers, address)
    return Request(
        inputs,
        shown,
        Folder(place),
        settings,
        workers,
        address,
        overwrite,
        quiet,
        reuse,
        clock_at_start=started,
    )


def _paths(inputs: Any) -> list[str]:
    # Going through a DataFrame, or a dict, would give its columns' names.
    if isinstance(inputs, Mapping | bytes) or getattr(inputs, "ndim", 1) != 1:
        raise Refused(f"the inputs are paths, not a {type(inputs).__name__}; save it as a file first")
    is_one = isinstance(inputs, str) or not isinstance(inputs, Iterable)
    return [path_argument(path) for path in ([inputs] if is_one else inputs)]
