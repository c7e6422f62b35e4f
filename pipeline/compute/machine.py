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
    for file in _cgroup_files("memory.max", "memory.limit_in_bytes"):
        with contextlib.suppress(OSError, ValueError):  # It may not be there, or say "max".
            limits.append(int(file.read_text()))
    return min(limits)


def _cgroup_files(in_version_2: str, in_version_1: str) -> Iterator[Path]:
    """Yield that file of our own cgroup, and then of those above it."""
    for line in _text_of(ROOT / "proc/self/cgroup").splitlines():
        _, controllers, path = line.split(":", 2)
        own = PurePosixPath(path.lstrip("/"))
        for group in (own, *own.parents):
            if not controllers:
                yield ROOT / "sys/fs/cgroup" / group / in_version_2
            elif "memory" in controllers.split(","):
                yield ROOT / "sys/fs/cgroup/memory" / group / in_version_1


def kills_for_memory() -> int:
    """Return how many processes the kernel has killed for lack of memory.

    Our cgroup's count comes first, since the machine's includes other users' processes.
    """
    for file in (*_cgroup_files("memory.events", "memory.oom_control"), ROOT / "proc/vmstat"):
        if found := re.search(r"^oom_kill (\d+)", _text_of(file), re.MULTILINE):
            return int(found[1])
    return 0


def _text_of(file: Path) -> str:
    try:
        return file.read_text()
    except OSError:  # Only Linux has these files.
        return ""
