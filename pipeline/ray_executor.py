"""Run tasks on Ray."""

import contextlib
from collections.abc import Iterator
from typing import Any

import ray

from pipeline.embedded_ray import embedded_ray, usable_cpus
from pipeline.outcomes import Failed
from pipeline.scheduler import Assignment
from pipeline.worker import work
from solver.search import Task


class OnRay:
    def __init__(self, workers: int) -> None:
        self.workers = workers
        self._work = ray.remote(num_cpus=1)(work)
        self._running: dict[Any, Assignment] = {}

    @property
    def busy(self) -> int:
        return len(self._running)

    def submit(self, assignment: Assignment) -> None:
        self._running[self._work.remote(assignment.task)] = assignment

    def collect(self) -> list[tuple[Assignment, Task]]:
        ready, _ = ray.wait(list(self._running), timeout=0.1)
        try:
            return [(self._running.pop(reference), ray.get(reference)) for reference in ready]
        except ray.exceptions.RayError as error:
            raise Failed(f"a worker failed: {error}") from error


@contextlib.contextmanager
def on_ray(workers: int | None) -> Iterator[OnRay]:
    """The caller's Ray if it has started one, and otherwise our own."""
    if ray.is_initialized():
        yield OnRay(workers or int(ray.cluster_resources().get("CPU", 1)))
        return
    workers = workers or usable_cpus()
    with embedded_ray(workers):
        yield OnRay(workers)
