"""Look at the cluster from a thread, since any question to its head blocks once that has died."""

import contextlib
import threading
import time
from collections.abc import Iterator
from typing import Any

import ray

from ..support.errors import Failed

_SECONDS_BETWEEN_LOOKS = 1.0
_MOST_SECONDS_OF_SILENCE = 15.0  # After that, the head is taken for dead.
_MOST_PLACEHOLDERS = 4096


class _Demand:
    """Queued tasks that do nothing, and that only a node which is not there yet may run.

    An autoscaler meets as much of this demand as it may, and the demand ends with the job. Neither is true
    of `request_resources`.
    """

    def __init__(self) -> None:
        self._nodes: list[str] = []
        self._tasks: list[Any] = []

    def set(self, cpus: int) -> None:
        cpus = min(max(cpus, 0), _MOST_PLACEHOLDERS)
        known = ray.nodes() if cpus else []  # type: ignore[no-untyped-call]
        nodes = sorted(node["NodeID"] for node in known if node["Alive"])
        kept = cpus if nodes == self._nodes else 0
        for task in self._tasks[kept:]:
            ray.cancel(task)
        self._nodes, self._tasks = nodes, self._tasks[:kept]
        if missing := cpus - len(self._tasks):
            elsewhere = {"ray.io/node-id": f"!in({','.join(nodes)})"}
            options: Any = {"num_cpus": 1, "max_retries": 0, "name": "demand", "label_selector": elsewhere}
            placeholder = ray.remote(**options)(_nothing)
            self._tasks += [placeholder.remote() for _ in range(missing)]


def _nothing() -> None:
    pass


class ClusterMonitor:
    def __init__(self) -> None:
        self.cpus = self.free_cpus = 0
        self.wanted_cpus = 0  # Set this to ask an autoscaler for more than there are.
        self.has_looked = threading.Event()
        self._demand = _Demand()
        self._silent_for, self._last_check = 0.0, time.monotonic()
        self._ending = threading.Event()

    @property
    def head_is_lost(self) -> bool:
        return self._silent_for > _MOST_SECONDS_OF_SILENCE

    def check(self) -> None:
        now = time.monotonic()
        # Time in which we were busy, or suspended, is not held against the head.
        self._silent_for += min(now - self._last_check, _SECONDS_BETWEEN_LOOKS)
        self._last_check = now
        if self.head_is_lost:
            raise Failed("the Ray cluster's head no longer answers")

    def _keep_looking(self) -> None:
        while True:
            with contextlib.suppress(Exception):  # Any error counts as silence.
                self.cpus = int(ray.cluster_resources().get("CPU", 0))
                self.free_cpus = int(ray.available_resources().get("CPU", 0))
                self._silent_for = 0
                self.has_looked.set()
                self._demand.set(self.wanted_cpus - self.cpus)
            if self._ending.wait(_SECONDS_BETWEEN_LOOKS):
                break
        with contextlib.suppress(Exception):
            self._demand.set(0)

    @contextlib.contextmanager
    def looking(self) -> Iterator[None]:
        thread = threading.Thread(target=self._keep_looking, name="discmax-monitor", daemon=True)
        thread.start()
        try:
            yield
        finally:
            self._ending.set()
            thread.join(0 if self.head_is_lost else 3 * _SECONDS_BETWEEN_LOOKS)
