"""Run tasks on Ray."""

import contextlib
import re
import time
from collections.abc import Iterator
from typing import Any

import ray
from ray import exceptions

from pipeline.compute.cluster import joined
from pipeline.compute.embedded_ray import embedded_ray, usable_cpus
from pipeline.compute.scheduler import Assignment
from pipeline.compute.worker import work
from pipeline.errors import Failed
from pipeline.terminal import note
from solver.jit import SOURCE_DIGEST
from solver.search import Task

_WORKER_LOST = (
    exceptions.WorkerCrashedError,
    exceptions.NodeDiedError,
    exceptions.LocalRayletDiedError,
    exceptions.ObjectLostError,
    exceptions.OutOfMemoryError,
)
_PATIENCE = 30  # seconds without a result, after which we say why


class OnRay:
    def __init__(self, most_workers: int | None, shared: bool) -> None:
        self._most_workers, self._shared = most_workers, shared
        self._work = ray.remote(num_cpus=1, max_retries=0)(work)  # the scheduler retries, and counts
        self._running: dict[Any, Assignment] = {}
        self.workers = most_workers or 1
        self._next_look = self._next_complaint = 0.0
        self._look_at_cluster()

    @property
    def busy(self) -> int:
        return len(self._running)

    def submit(self, assignment: Assignment) -> None:
        self._running[self._work.remote(assignment.task, SOURCE_DIGEST)] = assignment

    def collect(self) -> list[tuple[Assignment, Task | None]]:
        ready, _ = ray.wait(list(self._running), timeout=0.1)
        if ready:
            self._next_complaint = time.monotonic() + _PATIENCE
        self._look_at_cluster()
        return [(self._running.pop(reference), _result(reference)) for reference in ready]

    def cancel(self) -> None:
        for reference in self._running:
            ray.cancel(reference)

    def _look_at_cluster(self) -> None:
        """Nodes come and go, and Ray lets a task that no node can run wait in silence."""
        now = time.monotonic()
        if not self._shared or now < self._next_look:
            return
        self._next_look = now + 1
        cpus = int(ray.cluster_resources().get("CPU", 0))
        self.workers = max(1, min(cpus, self._most_workers or cpus))  # one waiting task wakes an autoscaler
        if now >= self._next_complaint:
            self._next_complaint = now + _PATIENCE
            if ray.available_resources().get("CPU", 0) < 1:
                note(f"The Ray cluster has no free CPU ({cpus} in all). Waiting for one.")


def _result(reference: Any) -> Task | None:
    try:
        result: Task = ray.get(reference)
    except exceptions.RayError as error:
        if isinstance(error, _WORKER_LOST) and not isinstance(error, exceptions.RayTaskError):
            return None
        if missing := re.search(r"No module named '(\w+)", str(error)):
            raise Failed(f"a worker lacks the module {missing[1]}; install discmax on every node") from error
        raise Failed(f"a worker failed: {str(error).strip().splitlines()[-1]}") from error
    return result


@contextlib.contextmanager
def on_ray(workers: int | None, address: str | None) -> Iterator[OnRay]:
    """The caller's Ray if it has started one, else the cluster at `address`, else our own."""
    with contextlib.ExitStack() as stack:
        shared = bool(ray.is_initialized() or address)
        if not shared:
            workers = workers or usable_cpus()
            try:
                stack.enter_context(embedded_ray(workers))
            except Exception as error:  # Ray raises even the bare class
                raise Failed(f"Ray did not start: {' '.join(str(error).split())[:300]}") from error
        elif address and not ray.is_initialized():
            stack.enter_context(joined(address))
        executor = OnRay(workers, shared)
        stack.callback(executor.cancel)
        yield executor
