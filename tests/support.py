"""Running the command, and checking its tables."""

import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import pytest

from tests import boards, oracle

ROOT = Path(__file__).parent.parent
SHARED = ROOT.parent / "shared"
DISCMAX = str(Path(sys.executable).with_name("discmax"))
ANSWER_COLUMNS = ["source", "record", "ply", "board", "to_move", "player", "n", "status", "max_discs"]

needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="the reference files are not here")


def discmax(*arguments, **options):
    done = subprocess.run(
        [DISCMAX, *map(str, arguments)], capture_output=True, text=True, timeout=300, **options
    )
    assert "Traceback" not in done.stderr, done.stderr
    return done


def table(out, name="positions"):
    return pd.read_parquet(Path(out) / name)


def values(column):
    return [None if pd.isna(value) else value for value in column]


def assert_lines_replay(positions):
    assert values(positions.best_line.isna()) == values(positions.lower_bound.isna())
    for row in positions.dropna(subset="best_line").itertuples():
        line = row.best_line.split()
        assert (
            oracle.replay(row.board, row.to_move, row.n, row.rules == "passes", row.player, line)
            == row.lower_bound
        )
        assert row.best_move == line[0]


def wait_until(condition, seconds=120):
    """The limit only keeps a broken test from hanging."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.05)
    return result


def write_boards(name="in.obf", seed=1, count=6, empties=range(10, 50)):
    positions = boards.mixed(seed, count, empties)
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(boards.as_obf(positions))
    return positions


def assert_no_row_twice(out):
    """Whichever tables exist, at whatever moment."""
    keys = {"positions": ["source", "record", "ply", "n"], "moves": ["board", "to_move", "n", "move"]}
    for name in ("positions", "moves", "games", "errors", "runs"):
        if (Path(out) / name).exists():
            rows = table(out, name)
            assert len(rows.columns)
            assert not rows.duplicated(keys.get(name)).any()
