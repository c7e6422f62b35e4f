"""What `discmax status` says of a run that did not end well."""

import subprocess
import sys

import pytest

import discmax
from discmax.pipeline.files import StoragePath
from tests.support.running import ROOT, cli, forget_perfect_play, table, write_boards

pytestmark = pytest.mark.usefixtures("here")

SIGNALLED_AFTER_A_STEP = """
import os, signal
from discmax.pipeline.job import scheduler, summary
from discmax.pipeline.job.search import Search
from discmax.pipeline.process import main
scheduler._FIRST_RANGE, summary.SECONDS_BETWEEN_UPDATES = 4, 1e9
Search.step = lambda search, step=Search.step: (step(search), os.kill(os.getpid(), signal.{}))
main()
"""


def status_after(sent):
    write_boards()
    code = SIGNALLED_AFTER_A_STEP.format(sent)
    subprocess.run([sys.executable, "-c", code, "run", "in.obf", "-n", "1", "-o", "out"])
    return cli("status", "out").stdout


def test_after_a_kill_it_says_that_it_cannot_know():
    said = status_after("SIGKILL")
    assert said.startswith("interrupted: at least 0 of 6 questions done")
    assert "cannot know" in said
    assert "New questions: 2" in cli("resume", "out", "--estimate").stdout


def test_after_ctrl_c_it_knows():
    said = status_after("SIGINT")
    assert said.startswith("interrupted: 4 of 6 questions done")
    assert "cannot know" not in said


def test_it_counts_the_missing_losses():
    def review(plies, **options):
        # A new searcher has an empty table, so it cannot prove the move played without time.
        forget_perfect_play()
        discmax.run(ROOT / "docs/games.txt", "out", perfect=True, plies=plies, overwrite=True, **options)

    # As plain positions they get their scores, but no value for the move played.
    discmax.run(ROOT / "docs/games.txt", "boards", 1, plies="44")
    table("boards")[["board", "to_move"]].to_parquet("boards.parquet")
    discmax.run("boards.parquet", "out", perfect=True)
    review("44", time_limit=1e-9)
    missing = table("out").loss.isna().sum()
    assert missing > 1
    assert f"No loss yet in {missing} exact rows" in cli("status", "out").stdout
    review("44")
    assert "No loss yet" not in cli("status", "out").stdout


def test_a_run_that_begins_while_the_status_is_read_is_not_interrupted(monkeypatch):
    status_after("SIGKILL")
    is_locked = iter([False, True])
    monkeypatch.setattr(StoragePath, "is_locked", lambda _: next(is_locked))
    assert discmax.status("out").state == "running"
