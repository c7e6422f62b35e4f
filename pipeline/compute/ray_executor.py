"""Run tasks on Ray."""

import contextlib
import pickle
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import ray
from ray import exceptions

from ..files.backend import KeysExpired
from ..files.path import StoragePath, s3_access
from ..support import log
from ..support.errors import Failed
from ..support.terminal import counted
from .embedded_ray import never_starting_by_itself
from .executor import TASKS_AT_A_TIME, Lost, Task
from .monitor import ClusterMonitor
from .relay import start_relay
from .throttle import Throttle
from .worker import Outcome, outcome_of, start_task

_SECONDS_OF_SILENCE = 30  # After this long without a result, the user is told how things stand.
_POLL_SECONDS = 0.1


class _Running(NamedTuple):
    tag: Any
    stage: str
    s3_access: Any  # the keys with which the task went out
    submitted_at: float


class OnRay:
    """An executor that runs tasks on Ray. `on_ray` makes it."""

    def __init__(
        self, most_workers: int | None, shared: bool, relay: Any, monitor: ClusterMonitor, uses_s3: bool
    ) -> None:
        self._most_workers, self._shared, self._relay, self._monitor = most_workers, shared, relay, monitor
        self._uses_s3 = uses_s3
        self._throttle = Throttle()
        self._running: dict[Any, _Running] = {}  # by Ray's reference to the task's result
        self._reach: tuple[Any, Any] | None = None  # the last access to S3, and what goes out with it
        self._silent_since = self._explained_at = time.monotonic()
        if shared and monitor.free_cpus < 1:
            log.warn(f"The Ray cluster has no free CPU ({monitor.cpus} in all). Waiting for one.")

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
            self._silent_since = time.monotonic()
        with _failing_if_ray_stops():
            reference = start_task(stage, self._reach_with(access), call)
        self._running[reference] = _Running(task.tag, stage, access, time.monotonic())

    def _reach_with(self, access: Any) -> Any:
        """A bundle of certificates would make every task large, so Ray then stores it once."""
        if not self._reach or self._reach[0] != access:
            reach = self._relay, access, self._monitor.mailbox.address
            self._reach = access, ray.put(reach) if access and access.certificates else reach
        return self._reach[1]

    def collect(self, wait: bool = True) -> list[tuple[Any, Any]]:
        self._monitor.check()
        references = list(self._running)
        with _failing_if_ray_stops():
            ready, _ = ray.wait(references, timeout=_POLL_SECONDS if wait else 0)
            # That wait returns a single task. This one takes the others that have ended, without waiting.
            if ready and len(references) > 1:
                ready, _ = ray.wait(references, num_returns=min(len(references), TASKS_AT_A_TIME), timeout=0)
        if ready:
            self._silent_since = time.monotonic()
        self._explain_any_silence()
        ended = {reference: self._running.pop(reference) for reference in ready}
        outcomes = self._with_true_causes(list(map(outcome_of, ended)))
        results = [
            (task, self._result(outcome, task))
            for task, outcome in zip(ended.values(), outcomes, strict=True)
        ]
        losses = Counter((task.stage, result) for task, result in results if isinstance(result, Lost))
        for (stage, cause), tasks in losses.items():
            log.warn(f"Lost {counted(tasks, 'task')} of the stage `{stage}`: {cause.value}.")
        return [(task.tag, result) for task, result in results]

    def _with_true_causes(self, outcomes: list[Outcome]) -> list[Outcome]:
        """Put as many dead workers down to memory as the kernels have just killed processes for that.

        Ray cannot tell those from a crash. The worker that replaces one reports the kill, so its cause is
        known by the task's next attempt, and no question uses up its attempts.
        """
        if Lost.WORKER in outcomes:
            self._monitor.catch_up()
        for at, outcome in enumerate(outcomes):
            if outcome is Lost.WORKER and self._monitor.mailbox.match_a_kill():
                outcomes[at] = Lost.MEMORY
        return outcomes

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
        """Say how things stand if no task has ended for a while. Ray does not tell which tasks have begun."""
        now, cluster = time.monotonic(), self._monitor
        if not self._running or now - max(self._silent_since, self._explained_at) < _SECONDS_OF_SILENCE:
            return
        self._explained_at = now
        if not cluster.cpus:
            log.warn("The Ray cluster has no CPU. Waiting for one.")
        elif self._shared:
            log.warn(
                f"No task has ended for {now - self._silent_since:.0f} s. "
                f"This run has {len(self._running):,} running or queued, "
                f"and {cluster.free_cpus:,} of the cluster's {cluster.cpus:,} CPUs are free."
            )

    def _result(self, outcome: Outcome, task: _Running) -> Any:
        """Return the task's result, or why it was lost. Raise any exception that the task raised."""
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
def _failing_if_ray_stops() -> Iterator[None]:
    try:
        yield
    except exceptions.RaySystemError as error:
        raise Failed("Ray was shut down while the job used it") from error


@contextlib.contextmanager
def on_ray(workers: int | None, shared: bool, places: Sequence[StoragePath], quiet: bool) -> Iterator[OnRay]:
    """Yield an executor on the Ray that is running.

    If that is `shared`, somebody else runs it, and its workers may be on other machines. They then reach
    the local files among `places` through a relay.
    """
    monitor = ClusterMonitor(quiet)
    with never_starting_by_itself(), monitor.looking():
        while not monitor.has_looked.wait(_POLL_SECONDS):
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
