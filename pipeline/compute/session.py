"""The one Ray that a process can have, shared by the runs in all its threads."""

import contextlib
import sys
import threading
from collections.abc import Iterator

from ..support.errors import Failed, Refused
from .machine import workers_that_fit

JOB_CONFIG = "RAY_JOB_CONFIG_JSON_ENV_VAR"  # This variable is set inside `ray job submit`.
_SECONDS_TO_LEAVE = 10  # Leaving a cluster blocks if its head has died.


class _Session:
    """A running Ray. It has its own thread, because Ray's processes die with the thread that started them."""

    def __init__(self, workers: int | None, address: str | None) -> None:
        self.address, self.users = address, 0
        self.error: Exception | None = None
        self.started, self.released = threading.Event(), threading.Event()
        self.thread = threading.Thread(target=self._keep, args=(workers,), name="discmax-ray", daemon=True)

    def _keep(self, workers: int | None) -> None:
        global _session
        try:
            from .cluster import joined
            from .embedded_ray import embedded_ray, usable_cpus

            workers = workers or min(usable_cpus(), workers_that_fit())
            with joined(self.address) if self.address else embedded_ray(workers):
                self.started.set()
                self.released.wait()
        except Refused as error:
            self.error = error
        except Exception as error:  # Ray sometimes raises a plain Exception.
            self.error = Failed(f"Ray did not start: {' '.join(str(error).split())[:300]}")
        finally:
            with _lock:
                _session = None
            self.started.set()


_lock = threading.Lock()
_session: _Session | None = None


def caller_has_ray() -> bool:
    """Say whether Ray is running in this process, and no run of ours started it."""
    with _lock:
        # Ray may not be imported, or another thread may be halfway through importing it.
        is_initialized = getattr(sys.modules.get("ray"), "is_initialized", lambda: False)
        return _session is None and bool(is_initialized())


def _share(workers: int | None, address: str | None) -> _Session | None:
    global _session
    with _lock:
        if _session is None:
            _session = _Session(workers, address)
            _session.thread.start()
        elif _session.address != address or _session.released.is_set():
            return None
        _session.users += 1
        return _session


@contextlib.contextmanager
def our_ray(workers: int | None, address: str | None) -> Iterator[bool]:
    """Join the cluster at `address`, or else start an embedded Ray, and yield True.

    Yield False if another thread is using a different Ray, or is shutting one down.
    """
    if not (session := _share(workers, address)):
        yield False
        return
    try:
        session.started.wait()
        if session.error:
            raise session.error
        yield True
    finally:
        with _lock:
            session.users -= 1
            if last := not session.users:
                session.released.set()
        if last:
            session.thread.join(_SECONDS_TO_LEAVE if address else None)
