"""Measure every command on folders of a million rows, and of ten million."""

import argparse
import shutil

from benchmarks.harness import DISCMAX, measure
from benchmarks.scale import write_files
from tests.support.many_boards import game_boards
from tests.support.scratch import fresh_folder


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--millions", type=int, nargs="+", default=[1, 10], help="each 16 at most")
    boards = game_boards(1_000_000)
    for millions in parser.parse_args().millions:
        files, out, page = write_files(boards, millions), fresh_folder(), fresh_folder() / "page.html"
        for command in (
            ["run", files, "-n", 2, "--count-lines", "-o", out],
            ["resume", out],
            ["resume", out, "--estimate"],
            ["status", out],
            ["show", out],
            ["browse", out, "--source", "00-00.obf", "-o", page],
            ["puzzles", out, "-o", page],
            ["report", out, "-o", page],
            ["export", out, "-o", page.with_suffix(".obf")],
            ["verify", out],
        ):
            title = " ".join(word for word in command if word in (command[0], "--estimate"))
            print(f"{millions} million rows, {title}: {measure(DISCMAX, *command)}", flush=True)
        for folder in (files, out):
            shutil.rmtree(folder)


if __name__ == "__main__":
    main()
