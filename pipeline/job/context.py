"""What the stages of one run share."""

import contextlib
import os
import shlex
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeVar

from ...solver.jit import SOURCE_DIGEST
from ...solver.questions.records import MAX_N
from ..compute.pool import WorkerPool
from ..files import StoragePath
from ..options.settings import Settings
from ..store.shuffle import ScratchFiles
from ..support import log
from ..support.compiling import announcing_compilation
from ..support.interrupts import Interrupts
from ..support.progress import Progress
from ..support.terminal import path_text
from ..tables.folder import Folder
from ..tables.run_log import RunLog
from .request import Request

T = TypeVar("T")
R = TypeVar("R")

ERRORS_SHOWN = 5  # in the summary
_MOST_THREADS = 8
_TITLES = {
    "compare": "Looking for changes",
    "read": "Reading the input",
    "scan": "Reading the old tables",
    "lookup": "Looking up answers",
    "group": "Grouping positions by game",
    "migrate": "Migrating stored answers",
    "repair": "Checking stored answers",
    "reuse": "Taking answers from other folders",
    "merge": "Merging scratch files",
    "commit": "Putting the tables in place",
    "compact": "Gathering answers",
    "write": "Writing the tables",
    "sample": "Drawing a sample",
}


@dataclass(frozen=True)
class Sizes:
    """The numbers of rows that bound a task's memory."""

    chunk: int = 2**18  # consecutive rows of the input, which become one part of each table
    bucket: int = 2**18  # the questions whose hashes lie in one range
    small_job: int = 500_000  # A job of up to this many rows reads and writes in this process.


SIZES = Sizes()


@dataclass(frozen=True)
class TaskContext:
    """What every task is given, wherever it runs."""

    settings: Settings
    scratch: StoragePath  # for the files through which each stage feeds the next
    store: StoragePath  # where new answers go
    checkpoints: StoragePath
    index: StoragePath
    sizes: Sizes
    largest_n: int = MAX_N  # among the questions that need search, once they are known


@dataclass(frozen=True)
class Job:
    """A request that is being carried out, with its workers. Only the process that drives it has this."""

    request: Request
    context: TaskContext
    log: RunLog
    pool: WorkerPool
    progress: Progress
    interrupts: Interrupts
    counts: Counter[str] = field(
        default_factory=Counter
    )  # `questions`, `done` and `errors`, for `discmax status`
    _warned: set[str] = field(default_factory=set)

    def map(
        self,
        stage: str,
        function: Callable[..., R],
        calls: Iterable[tuple[Any, ...]],
        on_results: Callable[[list[R]], None] = lambda results: None,
    ) -> list[R]:
        """Run a task for each call. `function` takes the context, and then the call's arguments."""
        return self.pool.map(stage, function, [(self.context, *call) for call in calls], on_results)

    def gathered(
        self, files: ScratchFiles, names: Sequence[object], wanted: Sequence[range]
    ) -> list[Sequence[object]]:
        """Return, for each range, the few files from which a task reads it."""
        return files.gathered(self.context.scratch, names, wanted, partial(self.pool.map, "merge"))

    def map_here(
        self, stage: str, function: Callable[[T], R], files: Sequence[T], in_threads: bool
    ) -> list[R]:
        """Call a function for each file in this process. Threads pay only if the files are large."""
        results: list[R] = []
        with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS)) as threads:
            try:
                for result in (threads.map if in_threads else map)(function, files):
                    results.append(result)
                    self.interrupts.check()
                    self.progress.show(_TITLES[stage], len(results), len(files), "file")
            finally:
                threads.shutdown(cancel_futures=True)
        return results

    def expect(self, rows: int) -> None:
        """Take note that the job has at least this many rows, which may make it a large job."""
        self.pool.is_large_job |= rows > self.context.sizes.small_job

    def warn(self, warnings: Sequence[str]) -> None:
        """Print the warnings that are new. Even a quiet run prints them, since they name damage."""
        for warning in warnings:
            if warning not in self._warned:
                self._warned.add(warning)
                log.warn(f"{warning}.")


@contextlib.contextmanager
def open_job(request: Request, interrupts: Interrupts, elsewhere: StoragePath | None = None) -> Iterator[Job]:
    """Yield the job, and stop its workers afterwards.

    With `elsewhere`, all that tasks write goes there, and not into the output folder.
    """
    folder = Folder(elsewhere) if elsewhere else request.folder
    context = TaskContext(
        request.settings, folder.own_scratch, folder.answers, folder.checkpoints, folder.index, SIZES
    )
    places = [folder.place, request.folder.place, *map(StoragePath.of, [*request.inputs, *request.reuse])]
    options = request.settings.recorded | {"address": request.address, "search": SOURCE_DIGEST}
    options["reuse"] = shlex.join(map(path_text, request.reuse)) or None
    run_log = RunLog(request.folder, request.inputs, options, request.overwrite)
    with contextlib.closing(Progress(request.quiet)) as progress, announcing_compilation(request.quiet):
        pool = WorkerPool(
            request.workers,
            request.address,
            places,
            interrupts,
            show_progress=lambda stage, done, total: progress.show(_TITLES[stage], done, total, "step"),
            quiet=request.quiet,
        )
        try:
            yield Job(request, context, run_log, pool, progress, interrupts)
        finally:
            pool.stop_workers()
