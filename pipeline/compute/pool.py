"""Where a job's tasks run: in this process at first, and on Ray once that is worth its start."""

import contextlib
import os
import sys
import time
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from ..files import StoragePath
from ..options.table import WORKERS
from ..support.errors import Refused
from ..support.interrupts import Interrupts
from ..support.wording import worded
from .executor import Executor, InProcess
from .session import JOB_CONFIG, caller_has_ray, our_ray
from .task_map import TaskMap
from .when_ray import needs_ray

R = TypeVar("R")


def cluster_to_join(address: str | None) -> str | None:
    """Return the checked address of the cluster to join, or None for the caller's Ray or our own."""
    if not isinstance(address, str | None):
        raise Refused(f"the address is text, such as head:6379, not a {type(address).__name__}")
    if caller_has_ray():
        if address:
            raise Refused("Ray is running in this process already, so no address can be given")
        return None
    if address is None and JOB_CONFIG in os.environ:
        address = os.environ.get("RAY_ADDRESS", "auto")
    if address is not None:
        from .cluster import check_address

        check_address(address)
    return address


def check_workers_fit(workers: int | None, address: str | None) -> None:
    most = max(8, 4 * (os.cpu_count() or 1))
    if (workers or 0) > most and address is None and not caller_has_ray():
        raise Refused(
            worded("{} is at most {} on this machine; more would only use up its memory", WORKERS.name, most)
        )


def _refuse_disk_under_ray_client(places: Sequence[StoragePath]) -> None:
    """Refuse local paths under Ray Client, where no node of the cluster can reach the driver's disk."""
    client = sys.modules.get("ray.util.client")
    if not (client and client.ray.is_connected()):
        return
    for place in places:
        if not place.in_s3:
            raise Refused(
                f"under Ray Client (ray://) the workers cannot reach {place}; "
                "run discmax on a node of the cluster, or with ray job submit"
            )


class WorkerPool:
    def __init__(
        self,
        workers: int | None,
        address: str | None,
        places: Sequence[StoragePath],  # where tasks read and write
        interrupts: Interrupts,
        show_progress: Callable[[str, int, int], None] = lambda stage, done, total: None,
        quiet: bool = False,
    ) -> None:
        _refuse_disk_under_ray_client(places)
        self._workers, self._address, self._places = workers, address, places
        self._interrupts, self._show_progress, self._quiet = interrupts, show_progress, quiet
        self._on_ray = contextlib.ExitStack()
        self._cpu_at_start = self._cpu_before = 0.0
        self.executor: Executor = InProcess()  # Ray's, while that is running
        self.most_workers = 0  # on Ray, at any time
        self.is_large_job = False  # Set this once the job is known to be too large for one process.
        # A run that only adds to a large folder repeats the `workers` of the first, but may not need them.
        self.is_increment = False

    @property
    def is_on_ray(self) -> bool:
        return not isinstance(self.executor, InProcess)

    @property
    def driver_seconds(self) -> float:
        """The CPU time that this process has used while the work ran on Ray."""
        return self._cpu_before + (time.process_time() - self._cpu_at_start if self.is_on_ray else 0)

    def executor_for(self, is_search: bool, seconds_so_far: float = 0, seconds_left: float = 0) -> Executor:
        """Return the executor for this work, and start Ray if need be. Once Ray runs, all search is there."""
        if not (is_search and self.is_on_ray) and not needs_ray(
            None if self.is_increment else self._workers,
            self._address,
            is_large_job=self.is_large_job,
            is_search=is_search,
            seconds_so_far=seconds_so_far,
            seconds_left=seconds_left,
        ):
            return InProcess() if self.is_on_ray else self.executor
        if not self.is_on_ray:
            self._start_ray()
        self.most_workers = max(self.most_workers, self.executor.workers)
        return self.executor

    def _start_ray(self) -> None:
        """Use the caller's Ray if it has started one, else the cluster at the address, else our own.

        From now until `stop_workers`, signals wait for a check.
        """
        self._on_ray.enter_context(self._interrupts.deferred())
        from .ray_executor import on_ray

        borrowed = caller_has_ray()
        while not borrowed and not self._on_ray.enter_context(our_ray(self._workers, self._address)):
            self._interrupts.check()
            time.sleep(0.2)
        shared = borrowed or bool(self._address)
        self.executor = self._on_ray.enter_context(on_ray(self._workers, shared, self._places, self._quiet))
        self._cpu_at_start = time.process_time()

    def stop_workers(self) -> None:
        """Stop every task, and go on in this process."""
        self._cpu_before, self.executor = self.driver_seconds, InProcess()
        self._on_ray.close()

    def map(
        self,
        stage: str,
        function: Callable[..., R],
        calls: Sequence[tuple[Any, ...]],
        on_results: Callable[[list[R]], None] = lambda results: None,
        is_search: bool = False,
    ) -> list[R]:
        """Make the calls, again if they are lost, and return their results in order.

        `on_results` is called often, with the results that have come since its last call.
        """
        tasks, results = TaskMap(stage, function, calls), list[R]()
        try:
            while True:
                on_results(results)
                self._interrupts.check()
                self._show_progress(stage, len(tasks.results), len(calls))
                if tasks.finished:
                    return [tasks.results[number] for number in range(len(calls))]
                results = list(tasks.step(self.executor_for(is_search)))
        except BaseException:
            self.executor.cancel()
            raise
