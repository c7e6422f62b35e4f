"""Compile and run the C programs in baseline/, which share no code with discmax."""

import subprocess
from pathlib import Path

from tests.support.scratch import SCRATCH


def baseline(program: str, positions: Path, *arguments: object) -> list[list[str]]:
    """Return the words that the program prints for each position.

    The last word of `pruned` and `exhaustive` is their CPU seconds.
    """
    binary = SCRATCH / program
    if not binary.exists():
        source = Path(__file__).with_name("baseline") / f"{program}.c"
        subprocess.run(["cc", "-O3", "-march=native", source, "-o", binary], check=True)
    lines = [line for line in positions.read_text().splitlines() if line.strip() and line[0] != "%"]
    done = subprocess.run(
        [binary, *map(str, arguments)],
        input="\n".join(lines) + "\n",
        capture_output=True,
        text=True,
        check=True,
    )
    return [line.split() for line in done.stdout.splitlines()]
