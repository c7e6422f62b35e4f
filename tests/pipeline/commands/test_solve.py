import csv
import io
import os
import re
from pathlib import Path

import pandas as pd
import pytest

import discmax
from discmax.pipeline.commands.solve import PrintOptions, print_answers
from discmax.pipeline.options.settings import Settings
from discmax.solver.cooperative.split_search import CooperativeSplit
from tests.support import boards, oracle
from tests.support.running import (
    ROOT,
    cli,
    cli_subprocess,
    table,
)


def test_the_example():
    done = cli_subprocess("solve", ROOT / "data" / "example.txt")
    assert (done.returncode, done.stdout, done.stderr) == (0, "4\n", "")


def test_standard_input_and_lines():
    done = cli_subprocess("solve", "-n", "3", "--line", input=boards.as_puzzle(boards.START, 1))
    value, *line = done.stdout.split()
    assert int(value) == oracle.replay(boards.START, "white", 3, False, "white", line) == 8


def test_no_line_prints_zero():
    text = f"{boards.MUST_PASS} X"
    assert cli("solve", "-n", "1", input=text).stdout == "0\n"
    assert cli("solve", "-n", "1,2", "--passes", input=text).stdout == "8\n9\n"


def test_one_bad_record_means_no_answers():
    done = cli("solve", input=boards.as_puzzle(boards.START, 1) + boards.as_puzzle(boards.START, 0))
    assert (done.returncode, done.stdout) == (2, "")
    assert "record 2, line 10: N must be" in done.stderr


def test_a_missing_file(tmp_path):
    done = cli("solve", tmp_path / "none.txt")
    assert (done.returncode, done.stdout) == (2, "")
    assert "No such file" in done.stderr


def test_a_bound_is_never_printed_as_an_answer():
    done = cli("solve", "-n", "1,9", "--time-limit", "0.001", input=f"{boards.HARD} X")
    exact, bounded = done.stdout.split()
    low, high = map(int, bounded.split(".."))
    assert (done.returncode, int(exact)) == (1, oracle.maximum(boards.HARD, "black", 1))
    assert low <= boards.HARD_ANSWER <= high


def test_all_lines():
    """There are 228 shortest wipe-outs."""
    lines = cli("solve", "-n", 5, "--all-lines", input=f"{boards.START} X").stdout.splitlines()
    assert len(lines) == len(set(lines)) == 228
    assert "13 f5 d6 c5 f6 e7 f4 g5 e6 e3" in lines
    assert cli("solve", "-n", 1, "--all-lines", input=f"{boards.MUST_PASS} X").stdout == "0\n"


LABELS = [
    "=1+1",
    "-x",
    "@a",
    "+1",
    "007",
    "1/2",
    "TRUE",
    "Mar 1",
    "'quoted",
    "'=",
    "plain",
    'a,"b"',
    "Zoë 白",
]


@pytest.mark.parametrize("repeats", [1, 200], ids=["singly", "as arrays"])
def test_csv_keeps_text_as_text_and_is_read_back(here, repeats):
    given = pd.DataFrame({"label": LABELS * repeats, "board": boards.START, "to_move": "black"})
    given.loc[1, "board"] = boards.MUST_PASS
    given.loc[2:, "board"] = boards.START if repeats == 1 else "X" + boards.START[1:]
    given.to_parquet("=in.parquet")
    done = cli_subprocess(
        "solve", "=in.parquet", "-n", 1, "--format", "csv", env=os.environ | {"PYTHONIOENCODING": "ascii"}
    )
    rows = list(csv.DictReader(io.StringIO(done.stdout)))
    assert [row["label"] for row in rows[:13]] == [f"'{label}" for label in LABELS[:10]] + LABELS[10:]
    assert not any(cell.startswith(("=", "-", "+", "@")) for row in rows for cell in row.values())
    assert [(row["status"], row["max_discs"]) for row in rows[:2]] == [("exact", "4"), ("no_line", "")]
    (here / "answers.csv").write_text(done.stdout)
    discmax.run("answers.csv", "out")
    assert list(rows[0]) == list(table("out").columns)
    pd.testing.assert_frame_equal(table("out")[given.columns], given)


def test_csv_of_games_bounds_and_wipe_outs():
    def rows(*options, input):
        done = cli("solve", "--format", "csv", *options, input=input)
        return done.returncode, pd.read_csv(io.StringIO(done.stdout), dtype=str, keep_default_na=False)

    _, game = rows("-n", "1,2", "--plies", "0,1", input="f5d6 \x1b[31m")
    assert (list(game.ply), list(game.played)) == (["0", "0", "1", "1"], ["f5", "f5", "d6", "d6"])
    assert "\x1b" not in game.label[0]
    status, hard = rows("-n", 9, "--time-limit", 0.001, input=f"{boards.HARD} X")
    assert (status, hard.status[0], hard.max_discs[0]) == (1, "bounded", "")
    _, wiped = rows("--wipe-out", input=f"{boards.START} X\n{boards.MUST_PASS} X")
    assert list(wiped.columns) == list(game.columns)
    assert list(wiped.status) == ["exact", "no_line"]
    assert list(wiped.n) == ["5", "64"]


@pytest.mark.parametrize("options", ["--format json", "--format csv --all-lines", "--wipe-out --all-lines"])
def test_options_that_do_not_go_together(options):
    done = cli("solve", "-n", 1, *options.split(), input=f"{boards.START} X")
    assert (done.returncode, done.stdout) == (2, "")


def test_csv_has_no_formula_wherever_a_spreadsheet_splits_it(here):
    labels = ["a;=1+1;", "a\t@b", "a;'=1", 'a;"=1"', "a;b"]
    pd.DataFrame({"label": labels, "board": f"{boards.START} X"}).to_parquet("in.parquet")
    text = cli("solve", "in.parquet", "-n", 1, "--format", "csv").stdout
    for delimiter in ",;\t":
        cells = [cell for row in csv.reader(io.StringIO(text), delimiter=delimiter) for cell in row]
        assert not any(cell.startswith(("=", "@")) for cell in cells)
    (here / "answers.csv").write_text(text)
    discmax.run("answers.csv", "out")
    assert (list(table("out").label), '"a;b"' in text) == (labels, True)


@pytest.mark.slow
def test_the_first_answer_compiles_only_what_it_needs_and_says_so_once(here):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(here / "cache")}
    first, second = (
        cli_subprocess("solve", ROOT / "data/example.txt", "-n", "2-3", env=environment) for _ in range(2)
    )
    assert (first.stdout, first.stderr.count("Compiling"), second.stderr) == ("6\n8\n", 1, "")
    assert cli_subprocess("run", ROOT / "data/example.txt", "-o", "out", env=environment).returncode == 0
    assert not [file for file in here.rglob("*.nbi") if file.name.startswith(("kernel", "root"))]


def test_an_interrupted_solve_gives_its_bounds(here, monkeypatch, capsys):
    search_here = CooperativeSplit.search_here

    def interrupted(*arguments):
        search_here(*arguments)
        raise discmax.Stopped

    Path("in.obf").write_text(f"{boards.VERY_HARD} X")
    monkeypatch.setattr(CooperativeSplit, "search_here", interrupted)
    with pytest.raises(discmax.Stopped):
        print_answers("in.obf", Settings.of(12), PrintOptions())
    said = capsys.readouterr()
    assert said.out == ""
    assert re.search(r"the next answer, N=12, in [1-6][0-9]\.\.[1-6][0-9]", said.err)
