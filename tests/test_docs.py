"""The examples in the docs work as they are written."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import pipeline
from tests.support import ROOT, discmax

INPUT_EXAMPLES = dict(
    re.findall(r"```text (\S+)\n(.*?)```", (ROOT / "docs" / "input.md").read_text(), re.DOTALL)
)
SEVERAL_RECORDS = {"lines.obf": 5, "transcripts.txt": 4}


@pytest.mark.parametrize("name", INPUT_EXAMPLES)
def test_the_example_of_each_format(here, name):
    (here / name).write_text(INPUT_EXAMPLES[name])
    summary = pipeline.run(name, "out", 1, plies="last", to_move="black")
    assert (summary.errors, summary.exact) == (0, SEVERAL_RECORDS.get(name, 1))


PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"```(sh|python)\n(.*?)```", re.DOTALL)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if BLOCK.search(page.read_text())], ids=lambda page: page.name
)
def test_the_commands_and_recipes_of_a_page_run_in_order(here, page):
    """Blocks marked `console` are left out: they install things, or need a cluster."""
    for folder in ("data", "docs"):
        shutil.copytree(ROOT / folder, folder)
    environment = {**os.environ, "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    names = {}
    for language, code in BLOCK.findall(page.read_text()):
        if language == "python":
            exec(code, names)
        else:
            done = subprocess.run(["bash", "-ec", code], env=environment, capture_output=True, text=True)
            assert done.returncode == 0, done.stderr
    if page.name == "cookbook.md":
        check_the_recipes(**names)


def check_the_recipes(unique, first_wipe_out, compared, joined, hard, deeper, by_n, **_):
    puzzle = unique.iloc[0]
    listed = discmax("solve", "-n", puzzle.n, "--all-lines", input=f"{puzzle.board} {puzzle.to_move}")
    assert listed.stdout == f"{puzzle.max_discs} {puzzle.best_line}\n"
    assert first_wipe_out["data/example.txt", 1] == 5
    assert (len(compared), compared.shortfall.min()) == (24, 0)
    assert compared.shortfall.max() > 0
    assert (len(joined), joined.black_won.dtype) == (24, bool)
    assert list(deeper.board) == list(hard.board) != []
    assert by_n.n.tolist() == [1, 2, 3, 4, 5]
    answers = sorted(Path("out/contest").glob("*.out"))
    assert len(answers) == 5
    assert answers[0].read_text() == discmax("solve", answers[0].with_suffix(".txt")).stdout != ""


def test_the_showpiece():
    rows = re.findall(r"^\| Maximum \|(.*)", (ROOT / "docs" / "start.md").read_text(), re.MULTILINE)
    done = discmax("solve", ROOT / "data" / "example.txt", "-n", "1-30")
    assert re.findall("[0-9]+", "".join(rows)) == done.stdout.split()
