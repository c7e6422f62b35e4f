"""What this machine's memory allows."""

import contextlib
import os
import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

_MIB = 2**20
# A worker seldom needs more than the first. The second is for the driver and for Ray's own processes.
_BYTES_FOR_A_WORKER, _BYTES_FOR_THE_REST = 640 * _MIB, 768 * _MIB
ROOT = Path("/")


def workers_that_fit() -> int:
    return max(1, (memory_limit() - _BYTES_FOR_THE_REST) // _BYTES_FOR_A_WORKER)


def memory_limit() -> int:
    """Return the machine's bytes, or the lowest limit of our cgroup and of those above it.

    Ray reads only the root cgroup's, and Slurm and systemd set theirs further down.
    """
    limits = [os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")]
    for file in _limit_files():
        with contextlib.suppress(OSError, ValueError):  # It may not be there, or say "max".
            limits.append(int(file.read_text()))
    return min(limits)


def _limit_files() -> Iterator[Path]:
    for line in _text_of("proc/self/cgroup").splitlines():
        _, controllers, path = line.split(":", 2)
        own = PurePosixPath(path.lstrip("/"))
        for group in (own, *own.parents):
            if not controllers:  # version 2
                yield ROOT / "sys/fs/cgroup" / group / "memory.max"
            elif "memory" in controllers.split(","):
                yield ROOT / "sys/fs/cgroup/memory" / group / "memory.limit_in_bytes"


def kills_for_memory() -> int:
    """Return how many processes the kernel has killed for lack of memory since it started."""
    found = re.search(r"^oom_kill (\d+)", _text_of("proc/vmstat"), re.MULTILINE)
    return int(found[1]) if found else 0


def _text_of(path: str) -> str:
    try:
        return (ROOT / path).read_text()
    except OSError:  # Only Linux has these files.
        return ""
