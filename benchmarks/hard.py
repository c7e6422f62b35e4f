"""Sum the seconds of search on one worker, at most 10 s a question, perhaps beside another discmax."""

import argparse

from benchmarks.atlas import report, side_by_side
from benchmarks.harness import DISCMAX


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other arguments go to `discmax run`.")
    parser.add_argument("--beside", help="the command of the other discmax")
    options, arguments = parser.parse_known_args()
    report("Any input", side_by_side([DISCMAX, *filter(None, [options.beside])], *arguments))


if __name__ == "__main__":
    main()
