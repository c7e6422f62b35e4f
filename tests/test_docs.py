"""The examples in the docs work as they are written."""

import contextlib
import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd
import pytest
from jupyter_client import KernelManager

import discmax
from discmax.pipeline.job.search import Search
from tests.support.running import ROOT, cli, in_small_pieces, table

INPUT_EXAMPLES = dict(
    re.findall(r"```text (\S+)\n(.*?)```", (ROOT / "docs" / "input.md").read_text(), re.DOTALL)
)
SEVERAL_RECORDS = {"lines.obf": 5, "transcripts.txt": 4}


@pytest.mark.parametrize("name", INPUT_EXAMPLES)
def test_the_example_of_each_format(here, name):
    (here / name).write_text(INPUT_EXAMPLES[name])
    summary = discmax.run(name, "out", 1, plies="last", to_move="black")
    assert (summary.errors, summary.exact) == (0, SEVERAL_RECORDS.get(name, 1))


PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"```(sh|python)\n(.*?)```", re.DOTALL)


@pytest.mark.slow_unless(page=ROOT / "README.md")
@pytest.mark.parametrize(
    "page", [page for page in PAGES if BLOCK.search(page.read_text())], ids=lambda page: page.name
)
def test_the_commands_and_recipes_of_a_page_run_in_order(here, page, capsys):
    """Blocks marked `console` are left out: they install things, or need a cluster."""
    for folder in ("data", "docs"):
        shutil.copytree(ROOT / folder, folder)
    environment = {**os.environ, "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    names = {}
    for language, code in BLOCK.findall(page.read_text()):
        if language == "python":
            with interrupted() if "KeyboardInterrupt" in code else contextlib.nullcontext():
                exec(code, names)
            printed = capsys.readouterr().out
        else:
            done = subprocess.run(["bash", "-ec", code], env=environment, capture_output=True, text=True)
            assert done.returncode == 0, done.stderr
            printed = done.stdout
        if shown := re.search(rf"{re.escape(code)}```\n\n```text\n(.*?)```", page.read_text(), re.DOTALL):
            assert printed.split() == shown[1].split()
    if page.name == "cookbook.md":
        check_the_recipes(**names)
        check_the_archive(**names)


@contextlib.contextmanager
def interrupted():
    """Ctrl-C after the search's first step of many."""
    step = Search.step
    with (
        in_small_pieces(chunk=1000),
        mock.patch.object(Search, "step", lambda search: (step(search), os.kill(os.getpid(), signal.SIGINT))),
    ):
        yield


def check_the_recipes(
    unique, blunders, joined, hard, deeper, by_rules, by_n, atlas, cooperative, scores, margins, **_
):
    puzzle = unique.iloc[0]
    listed = cli("solve", "-n", puzzle.n, "--all-lines", input=f"{puzzle.board} {puzzle.to_move}")
    assert listed.stdout == f"{puzzle.max_discs} {puzzle.best_line}\n"
    assert Path("out/sheet.html").read_text().count("<figure>") == 2 * 6
    assert table("out/wipe-outs").n.min() > 1
    assert (len(atlas), set(table("out/atlas").status)) == (len(cooperative), {"exact", "no_line"})
    assert list(atlas[2].fillna(-1)) == list(cooperative.max(axis=(1, 2)).clip(-1))
    takes_all = table("out/atlas").query("wipe_out").groupby(["source", "record", "ply"]).n.min()
    assert atlas.wipe_out_in[atlas.wipe_out_in <= 4].to_dict() == takes_all.to_dict() != {}
    has_a_move = scores.max(axis=(1, 2)) >= 0
    assert list(2 * scores.max(axis=(1, 2)).astype(int)[has_a_move] - 64) == list(margins[has_a_move])
    labelling = table("out/labels", "runs")
    assert (list(labelling.finished), labelling.reused[1] > 0) == ([False, True, True], True)
    assert list(table("out/read-back").max_discs) == list(pd.read_csv("out/answers.csv").max_discs)
    assert ("<figure>" in Path("out/wins.html").read_text(), Path("out/review.html").exists()) == (True, True)
    blunder = blunders.iloc[-1]
    after = discmax.solve(blunder.board, blunder.to_move, perfect=True, each_move=True).moves
    assert after[blunder.played] < 32 <= after[blunder.best_move]
    assert (len(joined), joined.winner.count()) == (24, 24)
    kept = ["source", "record", "ply", "board"]
    pd.testing.assert_frame_equal(deeper[kept], hard[kept])
    assert list(deeper.n) == [5] * 3
    assert set(np.sign(by_rules.passes - by_rules.strict.fillna(-1))) == {0, 1}
    assert by_n.n.tolist() == [1, 2, 3, 4, 5]
    assert Path("out/verdicts.txt").read_text().split()[::2] == ["right"] * 7
    assert (table("out/later").source.nunique(), "bounded" in set(table("out/later").status)) == (2, False)


def check_the_archive(by_player, by_year, by_opening, by_result, by_rating, seen, is_test, **_):
    assert list(table("out/mine", "runs").files) == [1, 2]
    assert list(table("out/ours", "runs").searched) == [0]
    assert (list(by_player.index), list(by_year.index)) == (
        [f"Player {each}" for each in "ABC"],
        [2024, 2025],
    )
    assert (set(by_opening.index), list(by_rating.index)) == (
        {"f5d6", "f5f4", "f5f6"},
        [1400, 1600, 1800, 2000],
    )
    assert list(by_result.index) == [False, True]
    assert min(each.min() for each in (by_player, by_year, by_opening, by_result, by_rating)) > 0
    test_games, training_games = set(seen.record[is_test]), set(seen.record[~is_test])
    assert (len(test_games), len(training_games), test_games & training_games) == (2, 6, set())


ON_RAY = """
import discmax.pipeline.support.progress
discmax.pipeline.support.progress._SECONDS_BETWEEN_BARS = 0
answers = discmax.solve_many(openings, n="3-5", workers=2)
"""


@pytest.mark.slow
def test_the_notebooks_recipe_in_a_real_kernel(here):
    recipe = (ROOT / "docs" / "cookbook.md").read_text().split("\n## ")[1]
    manager, shown, progress = KernelManager(transport="ipc", ip=str(here / "kernel")), [], []
    manager.start_kernel()
    try:
        client = manager.blocking_client()
        client.start_channels()
        client.wait_for_ready(120)
        for _, code in BLOCK.findall(recipe):
            reply = client.execute_interactive(code, timeout=240, output_hook=shown.append)
            assert reply["content"]["status"] == "ok", reply["content"]
        client.execute_interactive(ON_RAY, timeout=240, output_hook=progress.append)
        client.stop_channels()
    finally:
        manager.shutdown_kernel(now=True)
    rows, answer, problem = (
        each["content"]["data"] for each in shown if each["msg_type"] == "execute_result"
    )
    assert rows["text/html"].count("after f5") == 3
    assert "its maximum is 13" in answer["image/svg+xml"]
    assert ("Take every disc" in problem["image/svg+xml"], "maximum" in problem["image/svg+xml"]) == (
        True,
        False,
    )
    written = "".join(each["content"]["text"] for each in shown + progress if each["msg_type"] == "stream")
    assert ("\rSearching: " in written, "\n" in written, "ray" in written.lower()) == (True, False, False), (
        written
    )
    assert not [each for each in progress if each["msg_type"] == "display_data"]


def test_the_showpiece():
    rows = re.findall(r"^\| Maximum \|(.*)", (ROOT / "docs" / "start.md").read_text(), re.MULTILINE)
    done = cli("solve", ROOT / "data" / "example.txt", "-n", "1-30")
    assert re.findall("[0-9]+", "".join(rows)) == done.stdout.split()
