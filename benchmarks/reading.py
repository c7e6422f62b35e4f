"""Compare the time to read game files with `--plies all` and the time to solve their positions at N=3."""

import argparse
import time
from pathlib import Path

from benchmarks.harness import discmax_run
from discmax.pipeline.files import StoragePath
from discmax.pipeline.job.context import Sizes, TaskContext
from discmax.pipeline.job.read import read_files
from discmax.pipeline.options.settings import ALL_PLIES, Settings
from tests.support.running import source
from tests.support.scratch import fresh_folder


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", type=Path, nargs="+")
    scratch = StoragePath.of(fresh_folder())
    for path in parser.parse_args().games:
        rows, _ = discmax_run(path, "-n", 3, "--plies", "all")
        started = time.monotonic()
        read_files(
            TaskContext(Settings((3,), plies=ALL_PLIES), scratch, scratch, scratch, Sizes()),
            0,
            [source(path)],
        )
        reading = time.monotonic() - started
        print(f"{len(rows):,} read in {reading:.2f} s, solved in {rows.seconds.sum():.1f} CPU s")


if __name__ == "__main__":
    main()
