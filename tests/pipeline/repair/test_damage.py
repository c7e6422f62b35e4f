"""Damage to the store: no answer is lost, and none is invented."""

import os
import random
import shutil
import signal
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import discmax
from discmax.pipeline.files import StoragePath
from discmax.pipeline.job.search import Search
from discmax.pipeline.store.answers import answers_of, merged, questions_in
from discmax.pipeline.store.block_file import SortedBlockFile, encode_blocks
from discmax.pipeline.store.keys import _mixed, distinct, key_table
from discmax.pipeline.verify import verify
from tests.support import boards, damage
from tests.support.questions import ask
from tests.support.running import before_the_search, cli, table, write_boards

pytestmark = pytest.mark.usefixtures("here")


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


def test_every_bit_of_a_block_file_is_checked(here):
    rows = pa.table({"hash": pa.array(range(0, 60, 2), pa.uint64()), "text": list(map(str, range(30)))})
    whole, place = encode_blocks(rows, "hash", block_rows=10), StoragePath.of("file")
    for at in range(len(whole)):
        Path("file").write_bytes(whole[:at] + bytes([whole[at] ^ (1 << at % 8)]) + whole[at + 1 :])
        file = SortedBlockFile(place, rows.schema, "hash")
        file.check_last_index()
        found = file.read().to_pylist()
        assert file.damaged
        assert len(found) >= 20
        assert all(row in rows.to_pylist() for row in found)
    Path("file").write_bytes(whole)
    assert SortedBlockFile(place, rows.schema, "hash").read(range(17, 43))["hash"].to_pylist() == list(
        range(18, 43, 2)
    )


def keys(black, white):
    sides = {name: np.zeros(len(black), np.uint8) for name in ("to_move", "player", "kind")}
    discs = {"black": np.array(black, np.uint64), "white": np.array(white, np.uint64)}
    return key_table(
        {**discs, **sides, "n": np.full(len(black), 3, np.uint8), "passes": np.zeros(len(black), bool)}
    )


def test_questions_that_share_a_hash_are_told_apart():
    inner = _mixed(np.array([1, 2], np.uint64) ^ _mixed(np.array([3 << 3], np.uint64))).tolist()
    both = keys([inner[0], inner[1], inner[0]], [1, 2, 1])
    assert len(set(both["hash"].to_pylist())) == 1
    numbers, firsts = distinct(both)
    assert (numbers[0] == numbers[2] != numbers[1], sorted(firsts)) == (True, [0, 1])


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


def test_any_number_of_rows_for_one_question_merge_into_one():
    question = ask(boards.START, "black", 3)
    copies = question.repeat(1001)
    copies["nodes"], copies["upper"][:, 19] = np.arange(1001), 64 - np.arange(1001) % 50
    (row,) = questions_in(merged(answers_of(copies)))
    assert (row["nodes"], row["upper"][19]) == (1000, 15)
