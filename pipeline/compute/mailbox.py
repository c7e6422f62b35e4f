"""News from the workers that cannot wait for a task's result. It goes through Ray's key-value store."""

import contextlib
import hashlib
import json
import logging
import secrets
import socket
import time
from collections import deque
from collections.abc import Iterator

import ray
from ray.experimental import internal_kv as store

from ..support import log
from .machine import kills_for_memory

_NAMESPACE = b"discmax"
_SECONDS_THAT_MEMORY_STAYS_SHORT = 30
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
        _post(address, {"node": node, "host": socket.gethostname(), "kills": kills}, f"{node} {kills}")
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
        self._unmatched_kills: deque[float] = deque()  # when we heard of each
        self._repeats = log.Repeats()

    def note_kills(self, node: str, host: str, count: int) -> None:
        """Take in a node's count of kills for memory. Its letters may come in any order."""
        counts = self._kills.setdefault(node, {count})
        new = max(count - max(counts), min(counts) - count, 0)
        counts.add(count)
        if new:
            log.warn(f"The kernel on {host} ran out of memory, and killed {new:,} of its processes.")
            self._unmatched_kills.extend([time.monotonic()] * new)

    def match_a_kill(self) -> bool:
        """Say whether a recent kill for memory accounts for a dead worker. Each accounts for only one."""
        while self._unmatched_kills:
            if time.monotonic() - self._unmatched_kills.popleft() < _SECONDS_THAT_MEMORY_STAYS_SHORT:
                return True
        return False

    def read(self) -> None:
        for key in store._internal_kv_list(self.address, namespace=_NAMESPACE):
            letter = json.loads(store._internal_kv_get(key, namespace=_NAMESPACE))
            store._internal_kv_del(key, namespace=_NAMESPACE)
            if "kills" in letter:
                self.note_kills(letter["node"], letter["host"], letter["kills"])
            elif self._repeats.is_due(letter["warning"]):
                log.warn(f"A worker on {letter['host']}: {letter['warning']}")
