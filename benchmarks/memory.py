"""Measure the largest process, for inputs and stores that are heavy for their number of rows."""

import argparse
import json
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from benchmarks.harness import DISCMAX, measure
from discmax.pipeline.store.answers import answer_table
from discmax.pipeline.store.checkpoints import add_checkpoints, checkpoint_rows
from discmax.pipeline.store.keys import key_table
from discmax.pipeline.store.segments import add_segment
from discmax.pipeline.tables.folder import Folder
from discmax.solver.cooperative.searcher import own_searcher
from discmax.solver.questions.columns import Facts, Keys
from discmax.solver.questions.records import Goal
from discmax.solver.rules.notation import parse_boards
from tests.support.boards import START, VERY_HARD
from tests.support.many_boards import game_boards
from tests.support.questions import ask
from tests.support.scratch import fresh_folder, write_obf

BOUNDED_ROWS = 250_000


def long_events(distinct: bool) -> Path:
    path = fresh_folder() / "games.parquet"
    # A filler that is a square's symbol, such as x, would make the column look like boards.
    events = [f"{at * distinct:z>900000}" for at in range(1000)]
    pq.write_table(pa.table({"moves": ["f5d6"] * 1000, "event": events}), path, compression="zstd")
    return path


def json_array() -> Path:
    path, row = (
        fresh_folder() / "boards.json",
        {"board": f"{START} X", "note": "\N{GRINNING FACE}" + "x" * 900},
    )
    path.write_text(json.dumps([row] * (246 * 2**20 // 1000), ensure_ascii=False), encoding="utf-8")
    return path


def with_bounded_rows(program: str) -> Path:
    """Return a folder whose store has BOUNDED_ROWS bounded rows.

    One real checkpoint stands in for all, since making each would take hours.
    """
    out = fresh_folder()
    measure(program, "run", write_obf([START.encode()]), "-n", 1, "-o", out)
    split, folder = (
        own_searcher().start(ask(VERY_HARD, "black", 12), Goal(), 0.1).split,
        Folder.with_results(out),
    )
    black, white = parse_boards([board.decode() for board in game_boards(BOUNDED_ROWS)])
    zeros = np.zeros(BOUNDED_ROWS, np.uint8)
    keys = key_table(Keys(black, white, zeros, zeros, zeros + 12, zeros == 1, zeros)._asdict()).sort_by(
        "hash"
    )
    facts = Facts.blank(BOUNDED_ROWS)._replace(timed_out=zeros == 0, nodes=np.ones(BOUNDED_ROWS, int))
    add_segment(folder.answers, answers := answer_table(keys, facts))
    for start in range(0, BOUNDED_ROWS, 1000):
        saved = dict.fromkeys(range(start, start + 1000), split.checkpoint)
        add_checkpoints(folder.checkpoints, checkpoint_rows(answers, saved))
    return out


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", default=DISCMAX, help="the command of another discmax")
    program = parser.parse_args().program
    jobs = {
        "260,000 copies of a hard board": (
            write_obf([VERY_HARD.encode()] * 260_000),
            12,
            "--time-limit",
            0.1,
        ),
        "1,000 games with one event of 900 kB": (long_events(False), 1, "--plies", "last"),
        "The same, each with its own": (long_events(True), 1, "--plies", "last"),
        "A JSON array of 246 MiB, with emoji": (json_array(), 1),
    }
    for title, (path, n, *options) in jobs.items():
        cost = measure(program, "run", path, "-n", n, "-o", fresh_folder(), *options, expected_status=None)
        print(f"{title}: {cost}", flush=True)
    if program == DISCMAX:
        out = with_bounded_rows(program)
        cost = measure(program, "run", write_obf([START.encode()]), "-n", "1-2", "-o", out)
        print(f"One easy board, with {BOUNDED_ROWS:,} bounded rows stored: {cost}")


if __name__ == "__main__":
    main()
