"""Decide a claim in a process of its own, since nothing else can stop the SAT solver or cap its memory."""

import contextlib
import json
import os
import resource
import signal
import subprocess
import sys
from pathlib import Path

from ..support.errors import Failed
from ..support.reaper import reaper
from .claim import OUT_OF_MEMORY, OUT_OF_TIME, Claim, Outcome

MAX_BYTES = 2 * 2**30
_SECONDS_BETWEEN_LOOKS = 0.25
_MOST_SECONDS = 10**8  # A timer cannot be set to infinity.
_REASONS = {-signal.SIGPROF: OUT_OF_TIME, -signal.SIGABRT: OUT_OF_MEMORY, -signal.SIGKILL: OUT_OF_MEMORY}


def decide_within(seconds: float, claim: Claim, folder: Path | None = None) -> Outcome:
    request = json.dumps([min(seconds, _MOST_SECONDS), MAX_BYTES, claim, folder and str(folder)])
    # On a cluster, this package may be somewhere that only this process knows of.
    paths = os.pathsep.join(filter(None, [str(Path(__file__).parents[3]), os.environ.get("PYTHONPATH")]))
    child = subprocess.Popen(
        [sys.executable, "-P", "-m", __name__, request],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        env=os.environ | {"PYTHONPATH": paths},
        text=True,
        process_group=0,  # Ctrl-C must reach only us.
    )
    with child, reaper('kill -9 "$0"', child.pid):
        try:
            status = _wait_for(child)
        finally:
            child.kill()
        last_line = child.stdout.read().strip().rpartition("\n")[2] if child.stdout else ""
    if status in _REASONS:
        return Outcome("undecided", reason=_REASONS[status])
    if status:
        raise Failed(f"the SAT solver failed: {last_line or f'status {status}'}")
    return Outcome(*json.loads(last_line))


def _wait_for(child: "subprocess.Popen[str]") -> int:
    """Return the child's exit status. Polling for it lets Ray cancel the task.

    macOS refuses a limit on memory, so there the child is watched, and killed if it takes too much.
    """
    while True:
        with contextlib.suppress(subprocess.TimeoutExpired):
            return child.wait(_SECONDS_BETWEEN_LOOKS)
        if sys.platform == "darwin":
            command = ["ps", "-o", "rss=", "-p", str(child.pid)]
            kibibytes = subprocess.run(command, capture_output=True, env={}).stdout
            if int(kibibytes.strip() or 0) << 10 > MAX_BYTES:
                child.kill()


def _confine(seconds: float, most_bytes: int) -> None:
    """Limit this process's memory, and have the kernel end it when its CPU time is spent."""
    signal.signal(signal.SIGPROF, signal.SIG_DFL)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with contextlib.suppress(ValueError):  # The limit is lower already, or this is macOS.
        resource.setrlimit(resource.RLIMIT_DATA, (most_bytes, most_bytes))
    signal.setitimer(signal.ITIMER_PROF, seconds)


def _main() -> None:
    from .decide import decide

    seconds, most_bytes, claim, folder = json.loads(sys.argv[1])
    _confine(seconds, most_bytes)
    try:
        outcome = decide(Claim(*claim), folder and Path(folder))
    except MemoryError:
        outcome = Outcome("undecided", reason=OUT_OF_MEMORY)
    signal.setitimer(signal.ITIMER_PROF, 0)
    print(json.dumps(outcome))


if __name__ == "__main__":
    _main()
