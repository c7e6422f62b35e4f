"""A slip in the input or the options drops no row."""

import shutil
from pathlib import Path

import pandas as pd
import pytest

import discmax
from tests.support import boards, writers
from tests.support.running import cli, contents, table, write_boards

pytestmark = pytest.mark.usefixtures("here")

WTHOR = writers.wthor(writers.random_games(1, 5))
SHEET = f"board,to_move\n{boards.START},black\n{boards.HARD},white\n".encode()


@pytest.mark.parametrize(
    ("name", "whole", "broken"),
    [
        ("a.wtb", WTHOR, WTHOR[:-9]),
        ("a.wtb", WTHOR, b""),
        ("a.csv", SHEET, SHEET.replace(b"to_move", b"to_mvoe")),
        ("a.csv", SHEET, SHEET.replace(b"black\n", b'black\n"')),
    ],
    ids=["cut short", "emptied", "mistyped", "unreadable from a line on"],
)
def test_a_file_that_had_rows_and_now_fails_is_refused(name, whole, broken):
    write_boards("in/other.obf")
    Path("in", name).write_bytes(whole)
    discmax.run("in", "out", 1, plies="all")
    before = contents("out")
    Path("in", name).write_bytes(broken)
    with pytest.raises(discmax.Refused, match=f"in/{name} had rows"):
        discmax.run("in", "out", 1, plies="all")
    assert contents("out") == before
    assert discmax.run("in", "out", 1, plies="all", overwrite=True).dropped
    Path("in", name).write_bytes(whole)
    assert discmax.run("in", "out", 1, plies="all").searched == 0


def test_a_file_that_always_had_an_error_can_be_run_again():
    Path("a.csv").write_bytes(SHEET + b'"')
    Path("b.obf").write_text("junk")
    for _ in range(2):
        summary = discmax.run(["a.csv", "b.obf"], "out", 1)
    assert (summary.exact, summary.errors) == (2, 2)


def test_rows_that_an_edit_drops_are_counted_and_their_answers_kept():
    write_boards(count=10)
    whole = Path("in.obf").read_text()
    discmax.run("in.obf", "out", "1-2")
    before = table("out")
    Path("in.obf").write_text("".join(whole.splitlines(True)[:7]))
    assert "Dropped 6 rows" in cli("run", "in.obf", "-n", "1-2", "-o", "out").stderr
    write_boards(seed=5)
    assert discmax.run("in.obf", "out", "1-2").dropped == 14
    Path("in.obf").write_text(whole)
    assert discmax.run("in.obf", "out", "1-2").searched == 0
    pd.testing.assert_frame_equal(table("out"), before)


def test_overwrite_removes_no_answer():
    write_boards()
    for passes, searched in ((False, 6), (True, 6), (False, 0), (True, 0)):
        assert discmax.run("in.obf", "out", 2, passes=passes, overwrite=True).searched == searched


@pytest.mark.parametrize("overwrite", [False, True])
@pytest.mark.parametrize("other", ["", boards.as_puzzle(boards.START, 1)], ids=["alone", "beside a puzzle"])
def test_forgotten_options_are_named(overwrite, other):
    Path("in").mkdir()
    Path("in/a.wtb").write_bytes(WTHOR)
    Path("in/b.txt").write_text(other)
    discmax.run("in", "out", "1-2", plies="2,last")
    before = contents("out")
    with pytest.raises(discmax.Refused, match='The last run had plies="2,last" n="1,2"') as refusal:
        discmax.run("in", "out", overwrite=overwrite)
    assert "--overwrite" not in str(refusal.value)
    assert contents("out") == before


def test_a_run_with_no_rows_never_replaces_tables_that_have_some():
    Path("games.txt").write_text("f5d6c3\n")
    discmax.run("games.txt", "out", 1, plies=2)
    with pytest.raises(discmax.Refused, match="this run has no rows"):
        discmax.run("games.txt", "out", 1, plies=30, overwrite=True)
    assert len(table("out")) == 1


@pytest.mark.parametrize("lost", ["positions", "runs"])
def test_the_guards_hold_when_a_table_is_lost(lost):
    write_boards()
    Path("a.wtb").write_bytes(WTHOR)
    discmax.run(["in.obf", "a.wtb"], "out", 1, plies=2)
    shutil.rmtree(f"out/{lost}")
    with pytest.raises(discmax.Refused, match="for lack of plies"):
        discmax.run(["in.obf", "a.wtb"], "out", 1, overwrite=True)
    with pytest.raises(discmax.Refused, match="would drop"):
        discmax.run(["in.obf", "a.wtb"], "out", 1, plies=2, passes=True)
    assert discmax.run(["in.obf", "a.wtb"], "out", 1, plies=2).searched == 0


def test_repeats_that_go_are_counted_and_out_may_be_moved():
    lines = boards.as_obf(write_boards() * 2).splitlines(True)
    Path("in.obf").write_text("".join(lines))
    discmax.run("in.obf", "out", 1)
    Path("deep").mkdir()
    Path("out").rename("deep/out")
    Path("in.obf").write_text("".join(lines[:4]))
    assert discmax.run("in.obf", "deep/out", 1).dropped == 8


def test_a_side_that_is_given_for_the_first_time_may_not_drop_rows():
    Path("in.txt").write_text(boards.as_puzzle(boards.START, 1).partition("\n")[2])
    discmax.run("in.txt", "out", 1)
    with pytest.raises(discmax.Refused, match="to_move was not given, and now is black"):
        discmax.run("in.txt", "out", 1, to_move="black")


@pytest.mark.parametrize(
    ("first", "then", "said"),
    [
        ({"n": "1-3"}, {"n": 4}, 'N=1 is no longer asked. Pass n="1-4" to keep them'),
        ({"n": "1,3"}, {"n": "3,5"}, 'Pass n="1,3,5" to keep them'),
        ({"n": 1}, {"wipe_out": True}, "the kind of question was maximum, and now is wipe_out"),
        ({"n": 1}, {"n": 1, "passes": True}, "the rules were strict, and now are passes"),
        ({"n": 3, "wipe_out": True}, {"n": 2, "wipe_out": True}, 'N=3 is no longer tried. Pass n="3"'),
        ({"n": 1, "plies": "1-2"}, {"n": 1, "plies": 3}, 'ply 1 is no longer asked. Pass plies="1-3"'),
    ],
)
@pytest.mark.parametrize("call", [discmax.run, discmax.estimate])
def test_what_the_options_decide_is_refused_before_any_input_is_read(monkeypatch, call, first, then, said):
    Path("games.txt").write_text("f5d6c3\n")
    discmax.run("games.txt", "out", **{"plies": 1} | first)
    before = contents("out")
    monkeypatch.setattr(
        "discmax.pipeline.job.files.find_sources", lambda *_: pytest.fail("the input is read")
    )
    with pytest.raises(discmax.Refused) as refusal:
        call("games.txt", "out", **{"plies": 1} | then)
    assert said in str(refusal.value)
    assert contents("out") == before


def test_the_command_suggests_an_n_that_keeps_the_rows():
    write_boards()
    discmax.run("in.obf", "out", "1-3")
    assert "Pass -n 1-4 to keep them" in cli("run", "in.obf", "-n", 4, "-o", "out").stderr


def test_a_narrower_search_for_wipe_outs_is_refused_even_if_positions_is_lost():
    write_boards()
    discmax.run("in.obf", "out", 3, wipe_out=True)
    shutil.rmtree("out/positions")
    with pytest.raises(discmax.Refused, match="N=3 is no longer tried"):
        discmax.run("in.obf", "out", 2, wipe_out=True)
