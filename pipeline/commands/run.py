"""`pipeline.run`: the same job as `discmax run`."""

import contextlib
import os
from collections.abc import Iterable
from pathlib import Path

from pipeline.errors import Failed, Refused
from pipeline.inputs.sources import find_sources
from pipeline.interrupts import Interrupts
from pipeline.job.course import Job, ray_is_running
from pipeline.job.ingest import Inventory
from pipeline.job.resume import resume
from pipeline.job.run_log import RunLog
from pipeline.job.summary import Summary
from pipeline.settings import (
    JOB_CONFIG,
    Numbers,
    PathLike,
    Settings,
    local_path,
    parse_n,
    parse_plies,
    parse_side,
)
from pipeline.store.folder import Folder, is_result_folder
from pipeline.terminal import note
from solver.questions import Goal


def run(
    inputs: PathLike | Iterable[PathLike],
    out: PathLike,
    n: Numbers | None = None,
    *,
    passes: bool = False,
    player: str | None = None,
    each_move: bool = False,
    count_lines: bool = False,
    plies: Numbers | None = None,
    to_move: str | None = None,
    time_limit: float | None = None,
    workers: int | None = None,
    address: str | None = None,
    overwrite: bool = False,
    quiet: bool = False,
) -> Summary:
    """Solve every position in the files and folders `inputs`, and write the tables to the folder `out`.

    Raises Refused if nothing could be begun, Failed if the work could not go on, and Stopped on a signal.
    """
    settings = Settings(
        parse_n(n),
        passes,
        parse_side(player, "--player"),
        Goal(each_move, count_lines),
        time_limit,
        parse_plies(plies),
        parse_side(to_move, "--to-move"),
    )
    typed = [local_path(path) for path in ([inputs] if isinstance(inputs, str | os.PathLike) else inputs)]
    summary = Summary(Path(local_path(out)))
    folder = Folder(summary.out)
    try:
        with Interrupts() as interrupts, contextlib.ExitStack() as stack:
            sources = find_sources(typed, is_result_folder)
            summary.files, summary.skipped_files = len(sources.files), sources.skipped
            address = _checked_cluster(address, workers)
            stack.enter_context(folder.claimed())
            log, inventory = RunLog(folder, typed, settings, address), Inventory(folder, settings, stack)
            inventory.read(sources.files)
            job = Job(folder, inventory, log, summary, may_publish_early=resume(folder, inventory, overwrite))
            job.complete(workers, address, interrupts, quiet)
    except OSError as error:
        cause = error.strerror or error
        raise Failed(f"cannot go on in {out}: {cause}. Mend that, and run the same command again") from error
    if not quiet:
        note(*summary.lines())
    return summary


def _checked_cluster(address: str | None, workers: int | None) -> str | None:
    """The address of the cluster to join, if any."""
    if workers is not None and workers < 1:
        raise Refused(f"--workers is at least 1, not {workers}")
    if ray_is_running():
        if address:
            raise Refused("Ray is running in this process already, so no address can be given")
        return None
    if address is None and JOB_CONFIG in os.environ:
        address = os.environ.get("RAY_ADDRESS", "auto")
    if address is not None:
        from pipeline.compute.cluster import check_address

        check_address(address)
    elif (workers or 0) > (most := max(8, 4 * (os.cpu_count() or 1))):
        raise Refused(f"--workers is at most {most} on this machine; more would only use up its memory")
    return address
