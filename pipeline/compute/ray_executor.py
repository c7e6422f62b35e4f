"""Run tasks on Ray."""

import contextlib
import functools
import pickle
import re
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import ray
from ray import exceptions

from pipeline.compute.embedded_ray import never_starting_by_itself
from pipeline.compute.executor import Lost
from pipeline.compute.monitor import ClusterMonitor
from pipeline.compute.relay import start_relay
from pipeline.compute.throttle import Throttle
from pipeline.compute.worker import VERSION, work
from pipeline.errors import Failed
from pipeline.storage.backend import KeysExpired
from pipeline.storage.path import StoragePath, s3_access
from pipeline.terminal import note

_WORKER_LOST = (
    exceptions.WorkerCrashedError,
    exceptions.NodeDiedError,
    exceptions.LocalRayletDiedError,
    exceptions.ObjectLostError,
)
_PATIENCE = 30  # seconds without a result, after which we say why
_SECONDS_TO_WAIT = 0.1


class OnRay:
    def __init__(
        self, most_workers: int | None, shared: bool, relay: Any, monitor: ClusterMonitor, uses_s3: bool
    ) -> None:
        self._most_workers, self._shared, self._relay, self._monitor = most_workers, shared, relay, monitor
        self._uses_s3 = uses_s3
        self._throttle = Throttle()
        self._running: dict[Any, tuple[Any, Any]] = {}  # by reference: a tag, and the access to S3
        self._next_complaint = 0.0
        self._task = functools.cache(_remote_work)
        self._explain_any_silence()

    @property
    def workers(self) -> int:
        cpus = self._monitor.cpus
        return max(1, min(cpus, self._most_workers or cpus, self._throttle.most))

    @property
    def busy(self) -> int:
        return len(self._running)

    def submit(self, tag: Any, stage: str, function: Callable[..., Any], *arguments: Any) -> None:
        call = pickle.dumps((function, arguments), pickle.HIGHEST_PROTOCOL)
        access = s3_access() if self._uses_s3 else None  # anew each time, since keys are renewed
        if not self._running:
            self._next_complaint = time.monotonic() + _PATIENCE
        with _while_ray_runs():
            self._running[self._task(stage).remote(VERSION, self._relay, access, call)] = tag, access

    def collect(self, wait: bool = True) -> list[tuple[Any, Any]]:
        self._monitor.check()
        references = list(self._running)
        with _while_ray_runs():
            ready, _ = ray.wait(references, timeout=_SECONDS_TO_WAIT * wait)
            if ready and len(references) > 1:
                ready, _ = ray.wait(references, num_returns=len(references), timeout=0)
        if ready:
            self._next_complaint = time.monotonic() + _PATIENCE
        self._explain_any_silence()
        ended = [(reference, *self._running.pop(reference)) for reference in ready]
        return [(tag, self._result(reference, access)) for reference, tag, access in ended]

    def want(self, cpus: int) -> None:
        """Without a stated number of workers, a cluster is asked to double, and then to double again."""
        if self._shared:
            most = self._most_workers or 2 * max(self._monitor.cpus, 1)
            self._monitor.wanted_cpus = min(cpus, most, self._throttle.most)

    def cancel(self) -> None:
        with contextlib.suppress(exceptions.RayError):
            for reference in () if self._monitor.head_is_lost else self._running:
                ray.cancel(reference)
        self._running.clear()

    def _explain_any_silence(self) -> None:
        """Ray lets a task that no node can run wait without a word, and what workers print is not shown."""
        if time.monotonic() < self._next_complaint:
            return
        self._next_complaint = time.monotonic() + _PATIENCE
        if self._shared and self._monitor.free_cpus < 1:
            note(f"The Ray cluster has no free CPU ({self._monitor.cpus} in all). Waiting for one.")
        if self._uses_s3 and self._running:
            note(f"No task has ended for {_PATIENCE} s. The workers may be waiting for S3.")

    def _result(self, reference: Any, access: Any) -> Any:
        try:
            result = pickle.loads(ray.get(reference))
        except exceptions.RayTaskError as error:
            if missing := re.search(r"No module named '(\w+)", str(error)):
                raise Failed(
                    f"a worker lacks the module {missing[1]}; install discmax on every node"
                ) from error
            raise Failed(f"a worker failed: {_last_line(error)}") from error
        except exceptions.OutOfMemoryError:
            self._throttle.after_memory_ran_out(self.workers)
            return Lost.MEMORY
        except _WORKER_LOST:
            return Lost.WORKER
        except exceptions.RayError as error:
            raise Failed(f"a worker failed: {_last_line(error)}") from error
        if isinstance(result, KeysExpired) and _has_other_keys(access):
            return Lost.KEYS
        if isinstance(result, Exception):
            raise result
        self._throttle.after_success()
        return result


def _has_other_keys(expired: Any) -> bool:
    from pipeline.storage.s3_access import read_keys_again

    if s3_access() == expired:
        read_keys_again()
    return bool(s3_access() != expired)


def _remote_work(stage: str) -> Any:
    """We retry, and count. Ray names a worker's process after its task."""
    options: Any = {"num_cpus": 1, "max_retries": 0, "name": f"work:{stage}"}
    return ray.remote(**options)(work)


def _last_line(error: Exception) -> str:
    return str(error).strip().rpartition("\n")[2]


@contextlib.contextmanager
def _while_ray_runs() -> Iterator[None]:
    try:
        yield
    except exceptions.RaySystemError as error:
        raise Failed("Ray was shut down while the job used it") from error


@contextlib.contextmanager
def on_ray(workers: int | None, shared: bool, places: Sequence[StoragePath]) -> Iterator[OnRay]:
    """Ray is running. If it is `shared`, somebody else runs it, and its workers may be on other machines."""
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
