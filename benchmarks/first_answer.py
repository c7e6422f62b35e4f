"""Measure the wall seconds to the first answer of each kind, with nothing compiled yet, and to the second."""

import os
import subprocess
import sys
import time

from benchmarks.harness import DISCMAX
from tests.support.running import ROOT
from tests.support.scratch import fresh_folder

QUESTIONS = {
    "The maximum at N=3": "example.txt -n 3",
    "The maximum at N=5": "example.txt -n 5",
    "The fastest wipe-out": "example.txt --wipe-out",
    "Perfect play": "endgames.obf --perfect",
}


def main() -> None:
    """The argument, if any, is the command of another installation."""
    program = sys.argv[1] if sys.argv[1:] else DISCMAX
    for name, arguments in QUESTIONS.items():
        environment, seconds = os.environ | {"NUMBA_CACHE_DIR": str(fresh_folder())}, []
        for _ in range(2):
            started = time.monotonic()
            command = [program, "solve", *arguments.split()]
            subprocess.run(command, cwd=ROOT / "data", env=environment, check=True, capture_output=True)
            seconds.append(f"{time.monotonic() - started:.1f}")
        print("|", " | ".join([name, *seconds]), "|", flush=True)


if __name__ == "__main__":
    main()
