"""Look at the cluster from a thread, since any question to its head blocks once that has died."""

import contextlib
import threading
import time
from collections.abc import Iterator
from typing import Any

import ray

from ..support import log
from ..support.errors import Failed
from ..support.terminal import counted
from .mailbox import Mailbox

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

    def set(self, cpus: int, nodes: list[str]) -> None:
        cpus = min(max(cpus, 0), _MOST_PLACEHOLDERS)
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


class _Nodes:
    """The cluster's living nodes. Those that come or go after the first look are logged."""

    def __init__(self, quiet: bool) -> None:
        self._quiet = quiet
        self._alive: list[str] | None = None

    def look(self) -> list[str]:
        known = {node["NodeID"]: node for node in ray.nodes()}  # type: ignore[no-untyped-call]
        alive = sorted(name for name, node in known.items() if node["Alive"])
        for name in set(alive).symmetric_difference(alive if self._alive is None else self._alive):
            node = known.get(name, {})
            which = f"The node {node.get('NodeManagerHostname', '')} ({name[:8]})"
            if name not in alive:
                log.warn(f"{which} is lost. Ray says: {node.get('DeathReasonMessage') or 'nothing'}.")
            elif not self._quiet:
                log.inform(
                    f"{which} has joined, with {counted(int(node['Resources'].get('CPU', 0)), 'CPU')}."
                )
        self._alive = alive
        return alive


class ClusterMonitor:
    def __init__(self, quiet: bool = False) -> None:
        self.mailbox, self._nodes = Mailbox(), _Nodes(quiet)
        self._looks, self._look_now = threading.Condition(), threading.Event()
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

    def catch_up(self) -> None:
        """Have the thread look now, and wait a moment for what it finds."""
        with self._looks:
            self._look_now.set()
            self._looks.wait(_SECONDS_BETWEEN_LOOKS)

    def _keep_looking(self) -> None:
        is_last = False
        while not is_last:
            is_last = self._ending.is_set()
            with contextlib.suppress(Exception):  # Any error counts as silence.
                self.cpus = int(ray.cluster_resources().get("CPU", 0))
                self.free_cpus = int(ray.available_resources().get("CPU", 0))
                nodes, self._silent_for = self._nodes.look(), 0
                self.has_looked.set()
                self._demand.set(0 if is_last else self.wanted_cpus - self.cpus, nodes)
                self.mailbox.read()
            with self._looks:
                self._looks.notify_all()
            if not self._ending.is_set():
                self._look_now.wait(_SECONDS_BETWEEN_LOOKS)
                self._look_now.clear()

    @contextlib.contextmanager
    def looking(self) -> Iterator[None]:
        thread = threading.Thread(target=self._keep_looking, name="discmax-monitor", daemon=True)
        thread.start()
        try:
            yield
        finally:
            self._ending.set()
            self._look_now.set()
            thread.join(0 if self.head_is_lost else 3 * _SECONDS_BETWEEN_LOOKS)
