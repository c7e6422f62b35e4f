"""The time to read game files with `--plies all`, against the time to solve their positions at N=3."""

import argparse
import contextlib
import time
from pathlib import Path

from pipeline.job.ingest import Inventory

from benchmarks.harness import discmax_run, fresh_folder
from pipeline.settings import ALL_PLIES, Settings
from pipeline.store.folder import Folder


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", type=Path, nargs="+")
    for path in parser.parse_args().games:
        rows, _ = discmax_run(path, "-n", 3, "--plies", "all")
        folder = Folder(fresh_folder())
        with folder.claimed(), contextlib.ExitStack() as files:
            started = time.monotonic()
            Inventory(folder, Settings((3,), plies=ALL_PLIES), files).read([str(path)])
            reading = time.monotonic() - started
        print(f"{len(rows):,} read in {reading:.2f} s, solved in {rows.seconds.sum():.1f} CPU s")


if __name__ == "__main__":
    main()
