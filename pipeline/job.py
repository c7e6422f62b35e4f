"""The job from end to end: read, search, publish."""

import contextlib
import shlex
import sys
import time
from collections.abc import Callable, Iterable
from dataclasses import asdict
from datetime import UTC, datetime
from os import PathLike as OsPath
from pathlib import Path

import pyarrow as pa

import pipeline
from pipeline.executor import Executor, InProcess
from pipeline.folder import Folder
from pipeline.ingest import Inventory
from pipeline.interrupts import Interrupts
from pipeline.outcomes import Failed, Refused
from pipeline.progress import progress
from pipeline.publish import publish
from pipeline.reading import Problem
from pipeline.scheduler import Scheduler
from pipeline.schema import SCHEMAS
from pipeline.settings import Numbers, PathLike, Settings, local_path, parse_n, parse_plies, parse_side
from pipeline.sources import find_sources
from pipeline.summary import ERRORS_SHOWN, Summary
from pipeline.terminal import note, path_text
from solver.questions import Goal
from solver.search import own_searcher

_SECONDS_BEFORE_RAY = 1.0


def run(
    inputs: PathLike | Iterable[PathLike],
    out: PathLike,
    n: Numbers | None = None,
    *,
    passes: bool = False,
    player: str | None = None,
    each_move: bool = False,
    plies: Numbers | None = None,
    to_move: str | None = None,
    time_limit: float | None = None,
    workers: int | None = None,
    overwrite: bool = False,
    quiet: bool = False,
) -> Summary:
    """Solve every position in the files and folders `inputs`, and write the tables to the folder `out`."""
    started, clock = datetime.now(UTC), time.monotonic()
    settings = Settings(
        parse_n(n),
        passes,
        parse_side(player, "--player"),
        Goal(each_move),
        time_limit,
        parse_plies(plies),
        parse_side(to_move, "--to-move"),
    )
    if workers is not None and workers < 1:
        raise Refused(f"--workers is at least 1, not {workers}")
    typed = [local_path(path) for path in ([inputs] if isinstance(inputs, str | OsPath) else inputs)]
    summary = Summary(Path(local_path(out)))
    folder, sources = Folder(summary.out), find_sources(typed)
    try:
        with Interrupts() as interrupts, folder.claimed(), contextlib.ExitStack() as files:
            if folder.part("positions").exists() and not overwrite:
                raise Refused(f"{out} already holds results; pass --overwrite to replace them")
            inventory = Inventory(folder, settings, files)
            inventory.read(sources.files)
            scheduler = Scheduler(inventory.ledger, settings.goal, time_limit)
            own_searcher()  # compile once here, not in every worker
            with interrupts.deferred(), progress(scheduler.total, quiet) as show:

                def tick() -> None:
                    interrupts.check()
                    show(scheduler.done)

                if workers is None and not ("ray" in sys.modules and sys.modules["ray"].is_initialized()):
                    _search(scheduler, InProcess(), tick, time.monotonic() + _SECONDS_BEFORE_RAY)
                if not scheduler.finished:
                    from pipeline.ray_executor import on_ray

                    with on_ray(workers) as executor:
                        interrupts.listen()
                        summary.workers = executor.workers
                        _search(scheduler, executor, tick)
            for status, rows in publish(folder, inventory).items():
                setattr(summary, status, rows)
            summary.files, summary.skipped_files = len(sources.files), sources.skipped
            summary.positions, summary.questions = inventory.rows.rows, len(inventory.ledger)
            summary.games, summary.short_games = inventory.games.rows, inventory.short_games
            summary.searched, summary.errors = scheduler.done, inventory.errors.rows
            summary.first_errors = [
                Problem(**row) for row in folder.read("errors")[:ERRORS_SHOWN].to_pylist()
            ]
            summary.wall_seconds, summary.finished = time.monotonic() - clock, True
            row = asdict(summary) | {
                "started": started,
                "version": pipeline.__version__,
                "inputs": shlex.join(map(path_text, typed)),
                "n": ",".join(map(str, settings.n)) if settings.n else None,
                "rules": settings.rules,
                "player": settings.player,
                "each_move": each_move,
                "plies": settings.plies and str(settings.plies),
                "to_move": settings.to_move,
                "time_limit": time_limit,
            }
            with folder.writing("runs") as writers:
                writers["runs"].write_table(
                    pa.concat_tables([folder.read("runs"), pa.Table.from_pylist([row], SCHEMAS["runs"])])
                )
    except OSError as error:
        raise Failed(f"cannot write to {out}: {error.strerror or error}") from error
    if not quiet:
        note(*summary.lines())
    return summary


def _search(
    scheduler: Scheduler, executor: Executor, tick: Callable[[], None], until: float = float("inf")
) -> None:
    while executor.busy or (not scheduler.finished and time.monotonic() < until):
        while time.monotonic() < until and (assignment := scheduler.assign(executor.workers, executor.busy)):
            executor.submit(assignment)
        for assignment, result in executor.collect() if executor.busy else ():
            scheduler.absorb(assignment, result)
        tick()
