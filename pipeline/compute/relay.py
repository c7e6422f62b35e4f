"""The driver's disk, for workers on other nodes: an actor on the driver's node reads and writes for them."""

import functools
from typing import Any

import ray
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from ..files.disk import Disk

_THREADS = 32


class Relay:
    def call(self, method: str, *arguments: Any) -> Any:
        try:
            return getattr(Disk(), method)(*arguments)
        except OSError as error:  # If it were raised, it would arrive wrapped, and without its number.
            return error


def start_relay() -> Any:
    """Start the relay on the driver's node.

    It asks for no CPU, since that node may offer none. Ray may retry any call, since all are safe to repeat.
    """
    here = NodeAffinitySchedulingStrategy(ray.get_runtime_context().get_node_id(), soft=False)
    options: Any = {"num_cpus": 0, "max_concurrency": _THREADS, "max_restarts": -1, "max_task_retries": -1}
    return ray.remote(**options | {"scheduling_strategy": here})(Relay).remote()


class Relayed:
    """A storage backend that hands every call to the relay."""

    def __init__(self, relay: Any) -> None:
        self._relay = relay

    def __getattr__(self, method: str) -> Any:
        return functools.partial(self._call, method)

    def _call(self, method: str, *arguments: Any) -> Any:
        # `ray.get` would lend out our CPU, and Ray would start a new process for it.
        result = self._relay.call.remote(method, *arguments).future().result()
        if isinstance(result, OSError):
            raise result
        return result
