"""Run tasks on Ray."""

import contextlib
import pickle
import time
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import ray
from ray import exceptions

from ..files.backend import KeysExpired
from ..files.path import StoragePath, s3_access
from ..support.errors import Failed
from ..support.terminal import note
from .embedded_ray import never_starting_by_itself
from .executor import TASKS_IN_A_TURN, Lost, Task
from .monitor import ClusterMonitor
from .relay import start_relay
from .throttle import Throttle
from .worker import Outcome, outcome_of, start_task

_SECONDS_OF_PATIENCE = 30  # After this long without a result, we say why.
_SECONDS_TO_WAIT = 0.1


class _Running(NamedTuple):
    tag: Any
    s3_access: Any
    submitted_at: float


class OnRay:
    def __init__(
        self, most_workers: int | None, shared: bool, relay: Any, monitor: ClusterMonitor, uses_s3: bool
    ) -> None:
        self._most_workers, self._shared, self._relay, self._monitor = most_workers, shared, relay, monitor
        self._uses_s3 = uses_s3
        self._throttle = Throttle()
        self._running: dict[Any, _Running] = {}  # by reference
        self._next_complaint = 0.0
        self._explain_any_silence()

    @property
    def workers(self) -> int:
        cpus = self._monitor.cpus
        return max(1, min(cpus, self._most_workers or cpus, self._throttle.most))

    @property
    def busy(self) -> int:
        return len(self._running)

    def submit(self, stage: str, task: Task) -> None:
        call = pickle.dumps((task.function, task.arguments), pickle.HIGHEST_PROTOCOL)
        access = s3_access() if self._uses_s3 else None  # The keys may have been renewed.
        if not self._running:
            self._next_complaint = time.monotonic() + _SECONDS_OF_PATIENCE
        with _while_ray_runs():
            reference = start_task(stage, (self._relay, access), call)
        self._running[reference] = _Running(task.tag, access, time.monotonic())

    def collect(self, wait: bool = True) -> list[tuple[Any, Any]]:
        self._monitor.check()
        references = list(self._running)
        with _while_ray_runs():
            ready, _ = ray.wait(references, timeout=_SECONDS_TO_WAIT if wait else 0)
            if ready and len(references) > 1:
                ready, _ = ray.wait(references, num_returns=min(len(references), TASKS_IN_A_TURN), timeout=0)
        if ready:
            self._next_complaint = time.monotonic() + _SECONDS_OF_PATIENCE
        self._explain_any_silence()
        ended = {reference: self._running.pop(reference) for reference in ready}
        return [(task.tag, self._result(outcome_of(reference), task)) for reference, task in ended.items()]

    def want(self, cpus: int) -> None:
        """Ask a shared cluster for CPUs. Unless the user set the workers, ask for twice its size at most."""
        if self._shared:
            most = self._most_workers or 2 * max(self._monitor.cpus, 1)
            self._monitor.wanted_cpus = min(cpus, most, self._throttle.most)

    def cancel(self) -> None:
        if not self._monitor.head_is_lost:
            with contextlib.suppress(exceptions.RayError):
                for reference in self._running:
                    ray.cancel(reference)
        self._running.clear()

    def _explain_any_silence(self) -> None:
        """Say why no task has ended for a while.

        Ray lets a task that no node can run wait without a word, and what workers print is not shown.
        """
        if time.monotonic() < self._next_complaint:
            return
        self._next_complaint = time.monotonic() + _SECONDS_OF_PATIENCE
        if self._shared and self._monitor.free_cpus < 1:
            note(f"The Ray cluster has no free CPU ({self._monitor.cpus} in all). Waiting for one.")
        if self._uses_s3 and self._running:
            note(f"No task has ended for {_SECONDS_OF_PATIENCE} s. The workers may be waiting for S3.")

    def _result(self, outcome: Outcome, task: _Running) -> Any:
        if outcome is Lost.MEMORY:
            self._throttle.after_memory_ran_out(self.workers, task.submitted_at)
        if isinstance(outcome, Lost):
            return outcome
        result = pickle.loads(outcome) if isinstance(outcome, bytes) else outcome
        if isinstance(result, KeysExpired):
            from ..files.s3_access import has_other_keys  # This module needs the extra `s3`.

            if has_other_keys(task.s3_access, s3_access):
                return Lost.KEYS
        if isinstance(result, Exception):
            raise result
        self._throttle.after_success()
        return result


@contextlib.contextmanager
def _while_ray_runs() -> Iterator[None]:
    try:
        yield
    except exceptions.RaySystemError as error:
        raise Failed("Ray was shut down while the job used it") from error


@contextlib.contextmanager
def on_ray(workers: int | None, shared: bool, places: Sequence[StoragePath]) -> Iterator[OnRay]:
    """Yield an executor on the Ray that is running.

    If that is `shared`, somebody else runs it, and its workers may be on other machines.
    """
    monitor = ClusterMonitor()
    with never_starting_by_itself(), monitor.looking():
        while not monitor.has_looked.wait(_SECONDS_TO_WAIT):
            monitor.check()
        relay = start_relay() if shared and not all(place.in_s3 for place in places) else None
        executor = OnRay(workers, shared, relay, monitor, any(place.in_s3 for place in places))
        try:
            yield executor
        finally:
            executor.cancel()
            if relay and not monitor.head_is_lost:
                with contextlib.suppress(exceptions.RayError):
                    ray.kill(relay)
