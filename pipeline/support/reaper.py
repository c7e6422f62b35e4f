"""A shell that clears up after this process, even if that is killed."""

import contextlib
import os
import subprocess
from collections.abc import Iterator


@contextlib.contextmanager
def reaper(script: str, argument: object) -> Iterator[int]:
    """Yield the process group of a shell that runs the script if we die within the block.

    The script gets `argument` as $0.
    """
    shell = subprocess.Popen(
        ["/bin/sh", "-c", f"read -r word || {{ {script}; }}", str(argument)],  # Our death closes its input.
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        # Without `env`, the child reads our own variables, which another thread may be moving in memory.
        env={"PATH": os.environ.get("PATH", os.defpath)},
        process_group=0,
    )
    try:
        yield shell.pid
    finally:
        shell.communicate(b"done\n")
