"""Decide a claim in a process of its own, since nothing else can stop the SAT solver or cap its memory."""

import contextlib
import fcntl
import json
import os
import resource
import signal
import subprocess
import sys
from pathlib import Path

from pipeline.errors import Failed
from pipeline.sat.claim import OUT_OF_MEMORY, OUT_OF_TIME, Claim, Outcome

MAX_BYTES = 2 * 2**30
_LONGEST = 10**8  # seconds; a timer takes no infinity
_REASONS = {-signal.SIGPROF: OUT_OF_TIME, -signal.SIGABRT: OUT_OF_MEMORY, -signal.SIGKILL: OUT_OF_MEMORY}


def decide_within(seconds: float, claim: Claim, folder: Path | None = None) -> Outcome:
    request = json.dumps([min(seconds, _LONGEST), MAX_BYTES, claim, folder and str(folder)])
    # On a cluster, this package may be somewhere that only this process knows of.
    paths = os.pathsep.join(filter(None, [str(Path(__file__).parents[2]), os.environ.get("PYTHONPATH")]))
    with subprocess.Popen(
        [sys.executable, "-P", "-m", __name__, request],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        env=os.environ | {"PYTHONPATH": paths},
        text=True,
        process_group=0,  # Ctrl-C is for us to handle
    ) as child:
        try:
            status = child.wait(_LONGEST)  # with a timeout it polls, which lets Ray cancel the task
        finally:
            child.kill()
        last_line = child.stdout.read().strip().rpartition("\n")[2] if child.stdout else ""
    if status in _REASONS:
        return Outcome("undecided", reason=_REASONS[status])
    if status:
        raise Failed(f"the SAT solver failed: {last_line or f'status {status}'}")
    return Outcome(*json.loads(last_line))


def _confine(seconds: float, most_bytes: int) -> None:
    """The kernel ends this process when its time is spent, or when a dying parent closes its input."""
    for ending in (signal.SIGPROF, signal.SIGIO):
        signal.signal(ending, signal.SIG_DFL)
    fcntl.fcntl(sys.stdin, fcntl.F_SETOWN, os.getpid())
    fcntl.fcntl(sys.stdin, fcntl.F_SETFL, os.O_ASYNC)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with contextlib.suppress(ValueError):  # the limit is lower already
        resource.setrlimit(resource.RLIMIT_DATA, (most_bytes, most_bytes))
    signal.setitimer(signal.ITIMER_PROF, seconds)


def _main() -> None:
    from pipeline.sat.decide import decide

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
