"""Look at the cluster from a thread, since any question to its head blocks once that has died."""

import contextlib
import subprocess
import sys
import threading
import time
from collections.abc import Iterator

import ray
from ray.autoscaler.sdk import request_resources

from pipeline.errors import Failed

_SECONDS_BETWEEN_LOOKS = 1.0
_SILENCE = 15.0  # seconds, after which the head is taken for dead
# A request outlives its driver. This waits for ours to be killed, and then withdraws it.
_WITHDRAWER = """
import sys
if not sys.stdin.read():
    import ray.autoscaler.sdk
    ray.init(sys.argv[1])
    ray.autoscaler.sdk.request_resources(num_cpus=0)
"""


class ClusterMonitor:
    def __init__(self) -> None:
        self.cpus = self.free_cpus = 0
        self.wanted_cpus = 0  # set this to ask an autoscaler for more than there are
        self.has_looked = threading.Event()
        self._requested = 0
        self._withdrawer: subprocess.Popen[bytes] | None = None
        self._silent_for, self._last_check = 0.0, time.monotonic()
        self._ending = threading.Event()

    @property
    def head_is_lost(self) -> bool:
        return self._silent_for > _SILENCE

    def check(self) -> None:
        now = time.monotonic()
        # Time in which we were busy, or suspended, is not held against the head.
        self._silent_for += min(now - self._last_check, _SECONDS_BETWEEN_LOOKS)
        self._last_check = now
        if self.head_is_lost:
            raise Failed("the Ray cluster's head no longer answers")

    def _keep_looking(self) -> None:
        while True:
            with contextlib.suppress(Exception):  # whatever it is, it counts as silence
                self.cpus = int(ray.cluster_resources().get("CPU", 0))
                self.free_cpus = int(ray.available_resources().get("CPU", 0))
                self._silent_for = 0
                self.has_looked.set()
                if self.wanted_cpus > self.cpus or self._requested:
                    self._request(self.wanted_cpus)
            if self._ending.wait(_SECONDS_BETWEEN_LOOKS):
                break
        with contextlib.suppress(Exception):
            self._request(0)

    def _request(self, cpus: int) -> None:
        """A cluster has one such request, so we leave it alone until we lack CPUs."""
        if cpus == self._requested:
            return
        self._withdrawer = self._withdrawer or subprocess.Popen(
            [sys.executable, "-P", "-c", _WITHDRAWER, ray.get_runtime_context().gcs_address],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        request_resources(num_cpus=cpus)
        self._requested = cpus

    @contextlib.contextmanager
    def looking(self) -> Iterator[None]:
        thread = threading.Thread(target=self._keep_looking, name="discmax-monitor", daemon=True)
        thread.start()
        try:
            yield
        finally:
            self._ending.set()
            thread.join(0 if self.head_is_lost else 3 * _SECONDS_BETWEEN_LOOKS)
            if self._withdrawer:
                self._withdrawer.communicate(b"no need")
