"""Damage to the store: no answer is lost, and none is invented."""

import os
import random
import shutil
import signal
from pathlib import Path

import pandas as pd
import pytest

import discmax
from discmax.pipeline.job.search import Search
from discmax.pipeline.verify import verify
from tests.support import boards, damage
from tests.support.running import before_the_search, cli, table, write_boards

pytestmark = pytest.mark.usefixtures("here")


@pytest.mark.slow_unless(name="a wider run")
@pytest.mark.parametrize("name", damage.FOLDERS)
def test_damage_changes_no_row(name):
    """A quick part of benchmarks/damage.py."""
    damage.prepare(name)
    assert len({damage.damage_round(name, seed)[0] for seed in range(8)}) > 2


def test_only_the_damaged_block_is_searched_again(capsys):
    Path("in.obf").write_text(
        boards.as_obf(boards.scattered(random.Random(seed), 30) for seed in range(3000))
    )
    questions = discmax.run("in.obf", "out", 1).questions
    before = table("out")
    for name in ("positions", "moves"):
        shutil.rmtree(f"out/{name}")
    (segment,) = Path("out/_work/answers").iterdir()
    data = bytearray(segment.read_bytes())
    data[len(data) // 2] ^= 1
    segment.write_bytes(data)
    assert (questions, discmax.run("in.obf", "out", 1).searched) == (3000, 1024)
    assert f"{segment} is damaged" in capsys.readouterr().err
    assert table("out").max_discs.equals(before.max_discs)


@pytest.mark.slow_unless(rerun="Ctrl-C")
@pytest.mark.parametrize("rerun", ["time limit", "Ctrl-C"])
@pytest.mark.parametrize("loss", ["cut", "answers", "_work", "_work and moves", "an older store"])
def test_a_proved_row_never_gives_way(loss, rerun, monkeypatch):
    write_boards(empties=range(25, 40))
    discmax.run("in.obf", "out", 6, time_limit=1e-9)
    shutil.copytree("out/_work", "older")
    discmax.run("in.obf", "out", 6, count_lines=True)
    before, moves = table("out"), table("out", "moves")
    (segment,) = Path("out/_work/answers").iterdir()
    if loss == "cut":
        os.truncate(segment, segment.stat().st_size // 2)
    else:
        shutil.rmtree("out/_work/answers" if loss == "answers" else "out/_work")
    if loss == "_work and moves":
        shutil.rmtree("out/moves")
    if loss == "an older store":
        shutil.copytree("older", "out/_work")
    if rerun == "time limit":
        assert discmax.run("in.obf", "out", "6-7", time_limit=1e-9).reused == 6
    else:
        before_the_search(monkeypatch, lambda: signal.raise_signal(signal.SIGINT))
        with pytest.raises(discmax.Stopped):
            discmax.run("in.obf", "out", "6-7")
    pd.testing.assert_frame_equal(table("out").query("n == 6").reset_index(drop=True), before)
    assert "moves" in loss or table("out", "moves").query("n == 6").reset_index(drop=True).equals(moves)
    assert verify("out", sample=0).faults == []


@pytest.mark.parametrize("ours", ["count_lines", "each_move"])
def test_with_another_runs_store_both_sides_knowledge_is_kept(ours):
    (theirs,) = {"count_lines", "each_move"} - {ours}
    write_boards(empties=range(25, 40))
    discmax.run("in.obf", "out", 4, **{ours: True})
    discmax.run("in.obf", "other", 4, **{theirs: True})
    shutil.rmtree("out/_work")
    shutil.copytree("other/_work", "out/_work")
    assert discmax.run("in.obf", "out", 4).searched == 0
    assert table("out").best_lines.notna().all()
    assert "bounded" not in set(table("out", "moves").status)


@pytest.mark.parametrize("harm", ["delete", "cut"])
def test_a_store_that_is_harmed_during_a_run_replaces_no_table(harm, monkeypatch):
    write_boards()
    discmax.run("in.obf", "out", 1)
    before, (segment,) = table("out"), Path("out/_work/answers").iterdir()
    with monkeypatch.context() as patch, pytest.raises(discmax.Failed, match="damaged during the run"):
        before_the_search(patch, segment.unlink if harm == "delete" else lambda: os.truncate(segment, 99))
        discmax.run("in.obf", "out", "1-2")
    assert table("out").equals(before)
    assert (discmax.run("in.obf", "out", "1-2").searched, len(table("out"))) == (0, 12)


def test_answers_that_vanish_before_they_are_published_fail_the_run(monkeypatch):
    write_boards()
    stop = Search.stop
    monkeypatch.setattr(Search, "stop", lambda search: (stop(search), shutil.rmtree("out/_work/answers")))
    with pytest.raises(discmax.Failed, match="damaged during the run"):
        discmax.run("in.obf", "out", 2)
    assert cli("status", "out").stdout.startswith("interrupted")
