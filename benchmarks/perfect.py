"""Time the search for perfect play beside Zebra's `scrzebra`, on one core, and compare their scores."""

import argparse
import resource
import subprocess
import time
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.positions import game_positions
from discmax.pipeline.inputs.in_memory.frames import read_boards
from discmax.pipeline.options.settings import Settings
from discmax.solver.perfect.searcher import PerfectSearcher
from discmax.solver.questions.columns import Facts, questions_of
from discmax.solver.questions.records import Goal
from discmax.solver.questions.search import finish
from tests.support.scratch import fresh_folder

SETS = "12:2000,16:500,20:60,22:24,24:10"


def zebra(program: Path, positions: pd.DataFrame) -> tuple[np.ndarray, float]:
    """Return Zebra's margins for the side to move, and its CPU seconds.

    It runs in its own folder, where it reads its weights.
    """
    script, answers = fresh_folder() / "script", fresh_folder() / "answers"
    is_black = (positions.to_move == "black").to_numpy()
    script.write_text("".join(positions.board + np.where(is_black, " X\n", " O\n")))
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    command = [program, "-n", "1", "-b", "0", "-e", "0", "-line", "1", "-script", script, answers]
    subprocess.run(command, cwd=program.parent, check=True, stdout=subprocess.DEVNULL)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    scores = [line.split() for line in answers.read_text().splitlines() if line.strip()]
    margins = np.array([int(black) - int(white) for black, _, white, *_ in scores])
    seconds = (after.ru_utime + after.ru_stime) - (before.ru_utime + before.ru_stime)
    return np.where(is_black, margins, -margins), seconds


def solve(positions: pd.DataFrame) -> tuple[np.ndarray, float]:
    """Return our margins for the side to move, and our CPU seconds, starting with an empty table."""
    keys = read_boards(positions[["board", "to_move"]], None, Settings.of(perfect=True)).keys
    searcher, started = PerfectSearcher(), time.process_time()
    questions = questions_of(keys, Facts.blank(len(positions)))
    scores = np.array([finish(question, Goal(), searcher)["best"][0] for question in questions[:, None]], int)
    return 2 * scores - 64, time.process_time() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("zebra", type=Path, help="the path of scrzebra")
    parser.add_argument("games", type=Path, nargs="+")
    parser.add_argument("--sets", default=SETS, help="empty squares:positions")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    program, positions = options.zebra.resolve(), pd.concat(map(game_positions, options.games))
    start_up = zebra(program, positions[positions.empties == 1][:1])[1]
    print("empties  positions  Zebra ms  discmax ms  ratio  scores that differ")
    for empties, count in (map(int, each.split(":")) for each in options.sets.split(",")):
        chosen = positions[positions.empties == empties].sample(count, random_state=options.seed)
        margins, theirs = zebra(program, chosen)
        (our_margins, ours), theirs = solve(chosen), theirs - start_up
        print(
            f"{empties:7} {count:10} {1000 * theirs / count:9.2f} {1000 * ours / count:11.2f}"
            f" {theirs / ours:6.2f} {(our_margins != margins).sum():19}",
            flush=True,
        )


if __name__ == "__main__":
    main()
