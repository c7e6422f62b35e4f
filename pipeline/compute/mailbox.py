"""News from the workers that cannot wait for a task's result. It goes through Ray's key-value store."""

import contextlib
import hashlib
import json
import logging
import secrets
import socket
from collections.abc import Iterator

import ray
from ray.experimental import internal_kv as store

from ..support import log
from .machine import kills_for_memory

_NAMESPACE = b"discmax"
_kills_reported: dict[str, int] = {}  # by this process, to each mailbox


def _post(address: str, letter: dict[str, object], topic: str) -> None:
    """A letter replaces any unread one on the same topic, so that a thousand workers fill no store."""
    key = f"{address}/{hashlib.sha256(topic.encode()).hexdigest()[:16]}"
    store._internal_kv_put(key, json.dumps(letter), namespace=_NAMESPACE)


class _ToTheDriver(logging.Handler):
    def __init__(self, address: str) -> None:
        super().__init__(logging.WARNING)
        self._address = address

    def emit(self, record: logging.LogRecord) -> None:
        _post(
            self._address, {"host": socket.gethostname(), "warning": record.getMessage()}, record.getMessage()
        )


@contextlib.contextmanager
def reporting_to(address: str) -> Iterator[None]:
    """In a worker, send the driver this machine's count of kills for memory, and the block's warnings."""
    if (kills := kills_for_memory()) != _kills_reported.get(address):
        node = ray.get_runtime_context().get_node_id()
        _post(address, {"node": node, "kills": kills}, f"{node} {kills}")
        _kills_reported[address] = kills
    log.LOGGER.addHandler(handler := _ToTheDriver(address))
    try:
        yield
    finally:
        log.LOGGER.removeHandler(handler)


class Mailbox:
    """The driver's end."""

    def __init__(self) -> None:
        self.address = secrets.token_hex(8)
        self._kills: dict[str, set[int]] = {}  # the counts that each node has reported
        self._repeats = log.Repeats()

    @property
    def kills_for_memory(self) -> int:
        """How many processes the nodes' kernels are known to have killed since our first task on each."""
        return sum(max(counts) - min(counts) for counts in self._kills.copy().values())

    def read(self) -> None:
        for key in store._internal_kv_list(self.address, namespace=_NAMESPACE):
            letter = json.loads(store._internal_kv_get(key, namespace=_NAMESPACE))
            store._internal_kv_del(key, namespace=_NAMESPACE)
            if "kills" in letter:
                self._kills[letter["node"]] = self._kills.get(letter["node"], set()) | {letter["kills"]}
            elif self._repeats.is_due(letter["warning"]):
                log.warn(f"A worker on {letter['host']}: {letter['warning']}")
