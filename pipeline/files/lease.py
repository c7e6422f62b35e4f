"""A lock for storage that cannot tell when a process dies: its holder must keep renewing it.

Every write is conditional on the version last seen, so two runs never both succeed. A lease's age is told by
the storage's clock alone.
"""

import contextlib
import functools
import math
import secrets
import threading
import time
from collections.abc import Iterator
from typing import NamedTuple, Protocol

from ..support.errors import Failed, Refused
from .backend import InUse, Unreachable

LEASE_SECONDS = 30
_RENEWALS_PER_LEASE = 3
_MOST_LOST_ANSWERS = 5
_FREE = b"free"
_NO_SUCH_VERSION = f'"{"0" * 32}"'


class Stamp(NamedTuple):
    version: str
    age: float  # seconds, by the storage's clock
    content: bytes


class ConditionalStorage(Protocol):
    def stamp(self, path: str) -> Stamp | None: ...

    def write_if(self, path: str, data: bytes, version: str | None) -> str | None: ...

    def try_to_delete(self, path: str) -> None: ...


def is_held(stamp: Stamp | None) -> bool:
    return stamp is not None and stamp.content.startswith(b"held") and stamp.age < LEASE_SECONDS


def lacks_conditional_writes(path: str) -> Refused:
    return Refused(
        f"the store of {path} does not keep conditional writes, so two runs could write one folder. "
        "It can hold the input, but OUT must be elsewhere"
    )


class Lease:
    def __init__(self, storage: ConditionalStorage, path: str) -> None:
        self._storage, self._path = storage, path
        self._ours = f"held by {secrets.token_hex(8)}".encode()
        self._writing = threading.Lock()
        self._version: str | None = None
        self._is_lost = False
        self._renewed_at = -math.inf  # when the last renewal began, by our clock

    def _write(self, content: bytes) -> bool:
        """Write the lease if nobody else has changed it, and say whether that succeeded."""
        for _ in range(_MOST_LOST_ANSWERS):
            if version := self._storage.write_if(self._path, content, self._version):
                self._version = version
                return True
            # If the answer to a write was lost, repeating it fails although the lease is ours.
            stamp = self._storage.stamp(self._path)
            if not (stamp and stamp.content.startswith(self._ours)):
                return False
            self._version = stamp.version
        return False

    def _renew(self) -> None:
        """Renew the lease, unless that was just done. A lapsed one is ours again if nobody has taken it."""
        with self._writing:
            # The monotonic clock would not do, since it stops while a machine sleeps.
            if abs((now := time.time()) - self._renewed_at) < LEASE_SECONDS / _RENEWALS_PER_LEASE:
                return
            # The content must change, since a version may be its hash.
            self._is_lost = self._is_lost or not self._write(self._ours + f", {now}".encode())
            self._renewed_at = now

    def _check_the_storage(self) -> None:
        """Refuse storage that ignores either condition, or that takes no write even on the right version."""
        try_it = functools.partial(self._storage.write_if, self._path, self._ours)
        if not (try_it(None) or try_it(_NO_SUCH_VERSION)):
            if self._write(self._ours):
                return
            stamp = self._storage.stamp(self._path)
            if stamp and not stamp.content.startswith(self._ours):
                raise InUse  # This run stalled for so long that another took over.
        self.remove()
        raise lacks_conditional_writes(self._path)

    def check(self) -> None:
        self._renew()
        if self._is_lost:
            raise Failed(
                f"another run has taken over {self._path}, since this one could not renew it in time"
            )

    def remove(self) -> None:
        with self._writing:
            self._is_lost = True
            self._storage.try_to_delete(self._path)  # A second attempt might delete the next run's lease.

    @contextlib.contextmanager
    def held(self) -> Iterator["Lease"]:
        """Take the lease or raise InUse, keep renewing it in a thread, and free it at the end."""
        stamp = self._storage.stamp(self._path)
        if stamp and is_held(stamp):
            raise InUse(f"If that one has died, its lease ends in {math.ceil(LEASE_SECONDS - stamp.age)} s")
        self._version = stamp.version if stamp else None
        self._renew()
        if self._is_lost:
            raise InUse
        self._check_the_storage()
        ending = threading.Event()

        def keep_renewing() -> None:
            while not ending.wait(LEASE_SECONDS / _RENEWALS_PER_LEASE / 10):
                with contextlib.suppress(Unreachable, Refused, OSError):
                    self._renew()

        threading.Thread(target=keep_renewing, name="discmax-lease", daemon=True).start()
        try:
            yield self
        finally:
            ending.set()
            with self._writing, contextlib.suppress(Unreachable, Refused, OSError):
                if not self._is_lost:
                    self._is_lost = True
                    self._write(_FREE)
