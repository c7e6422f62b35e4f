"""The fastest wipe-out as a kind of question: in a run, in Python, and under `verify`."""

import shutil
from pathlib import Path

import pandas as pd
import pytest

import discmax
from discmax.pipeline.verify import verify
from discmax.pipeline.verify.deep import Deep
from tests.support import boards
from tests.support.running import cli, cli_subprocess, store_table, table, values
from tests.support.wipe_outs import by_brute_force, nearly_won, wipes_out

pytestmark = pytest.mark.usefixtures("here")

POSITIONS = list(nearly_won(1, 30, range(3, 9), "white"))
SAME = ["board", "n", "status", "best_line", "wipe_out"]


def write_positions(positions=POSITIONS):
    Path("in.obf").write_text(boards.as_obf(positions))


@pytest.mark.parametrize("passes", [False, True])
def test_the_rows_and_their_repair_from_the_tables(passes):
    write_positions()
    options = {"wipe_out": True, "passes": passes, "player": "white"}
    discmax.run("in.obf", "out", "1-9", **options)
    rows = table("out")
    smallest = [min(by_brute_force(*position, passes, "white", 9), default=None) for position in POSITIONS]
    assert list(zip(rows.status, rows.n, strict=True)) == [
        ("exact", n) if n else ("no_line", 9) for n in smallest
    ]
    assert {None, 1, 3} <= set(smallest)
    assert (set(rows.kind), list(rows.wipe_out)) == ({"wipe_out"}, list(map(bool, smallest)))
    assert rows[["max_discs", "lower_bound", "upper_bound", "gain"]].isna().all(axis=None)
    for row in rows.dropna(subset="best_line").itertuples():
        assert wipes_out(row.board, row.to_move, passes, "white", row.best_line.split())
    assert (verify("out").faults, len(table("out", "moves"))) == ([], 0)
    shutil.rmtree("out/_work")
    assert discmax.run("in.obf", "out", 9, **options).searched == 0
    pd.testing.assert_frame_equal(table("out"), rows)
    in_memory = discmax.solve_many(rows, n=9, **options)
    pd.testing.assert_frame_equal(in_memory[["n", "status"]], rows[["n", "status"]])


def test_a_larger_n_goes_on_and_a_smaller_needs_no_search():
    write_positions([(boards.START, "black")])
    found = []
    for n in (3, None, 4, 5):
        if n == 4:
            with pytest.raises(discmax.Refused, match="N=5 is no longer tried"):
                discmax.run("in.obf", "out", n, wipe_out=True)
        summary = discmax.run("in.obf", "out", n, wipe_out=True, overwrite=n == 4)
        found.append((summary.searched, *table("out").loc[0, ["status", "n"]]))
    assert found == [(1, "no_line", 3), (1, "exact", 5), (0, "no_line", 4), (0, "exact", 5)]
    assert (cli("resume", "out").returncode, table("out").n[0]) == (0, 5)
    assert "In 5 moves, and no sooner." in cli("show", "out").stdout
    assert cli("report", "out", "-o", "page.html").returncode == 0
    assert "Fastest wipe-outs" in Path("page.html").read_text()


def test_out_of_time_gives_the_first_open_n_and_search_adds_up(node_clock):
    write_positions([(boards.START, "black"), (boards.VERY_HARD, "black")])
    discmax.run("in.obf", "out", 12, wipe_out=True, time_limit=0.005)
    first = table("out")
    assert (first.status[0], first.n[0] <= 5, values(first.wipe_out)[0]) == ("bounded", True, None)
    assert verify("out").faults == []
    discmax.run("in.obf", "out", 12, wipe_out=True, time_limit=0.5)
    assert (table("out").n[0], table("out").status[0]) == (5, "exact")
    assert (table("out").nodes >= first.nodes).all()


@pytest.mark.slow
def test_on_ray_and_beside_the_other_kinds():
    write_positions([(boards.START, "black"), *POSITIONS])
    assert cli_subprocess("run", "in.obf", "--wipe-out", "--workers", 2, "-o", "out").returncode == 0
    rows = table("out")
    printed = cli("solve", "in.obf", "--wipe-out").stdout.split()
    assert printed == [str(row.n) if row.status == "exact" else "none" for row in rows.itertuples()]
    with pytest.raises(discmax.Refused, match="kind of question was wipe_out"):
        discmax.run("in.obf", "out", 64)
    assert discmax.run("in.obf", "out", 64, overwrite=True).reused == 0
    assert discmax.run("in.obf", "out", wipe_out=True, overwrite=True).searched == 0
    pd.testing.assert_frame_equal(table("out")[SAME], rows[SAME])
    with pytest.raises(discmax.Refused, match="pass wipe_out=True"):
        discmax.solve_many(rows, n=2)


def test_one_board_in_python():
    answer = discmax.solve(boards.START, "black", wipe_out=True)
    assert (answer.status, answer.n, answer.max_discs, answer.kind) == ("exact", 5, None, "wipe_out")
    assert wipes_out(boards.START, "black", False, "black", answer.line)
    assert "In 5 moves" in answer._repr_svg_()
    assert discmax.solve(boards.START, "black", 4, wipe_out=True).status == "no_line"


@pytest.mark.parametrize(
    "options", [{"n": "2-4"}, {"perfect": True}, {"each_move": True}, {"count_lines": True}]
)
def test_what_does_not_go_with_it(options):
    with pytest.raises(discmax.Refused, match="wipe_out=True"):
        discmax.solve(boards.START, "black", wipe_out=True, **options)


@pytest.mark.slow_unless(passes=False)
@pytest.mark.parametrize("passes", [False, True])
def test_deep_confirms_that_no_smaller_n_will_do_and_refutes_a_slower_one(passes):
    write_positions([(boards.START, "black")])
    discmax.run("in.obf", "out", wipe_out=True, passes=passes)
    assert verify("out", deep=Deep()).verdicts == "Deep: 1 confirmed, 0 undecided, 0 refuted"
    slower = discmax.solve(boards.START, "black", 6, passes=passes).line
    assert wipes_out(boards.START, "black", passes, "black", slower)
    store_table("positions", table("out").assign(n=6, best_move=slower[0], best_line=" ".join(slower)))
    assert verify("out").faults == []
    (fault,) = verify("out", deep=Deep()).faults
    assert "refuted: the table has no wipe-out as fast as" in fault


def test_plain_verify_finds_a_missed_wipe_out_and_a_line_that_is_none():
    write_positions()
    discmax.run("in.obf", "out", wipe_out=True, player="white")
    rows = table("out")
    store_table(
        "positions", rows.assign(n=64, status="no_line", best_line=None, best_move=None, wipe_out=False)
    )
    assert any("brute force gives another answer" in fault for fault in verify("out").faults)
    write_positions([(boards.START, "black")])
    discmax.run("in.obf", "out", wipe_out=True, overwrite=True)
    store_table("positions", table("out").assign(n=1, best_line="d3", best_move="d3"))
    assert any("is no wipe-out" in fault for fault in verify("out").faults)


@pytest.mark.parametrize(
    ("options", "printed"),
    [
        ([], "5"),
        (["--passes"], "5"),
        (["--player", "white"], "5"),
        (["-n", "1-4"], "none"),
        (["-n", "4"], "none"),
        (["-n", "8"], "5"),
    ],
)
def test_from_the_start(options, printed):
    done = cli("solve", "--wipe-out", *options, input=f"{boards.START} X")
    assert (done.returncode, done.stdout) == (0, f"{printed}\n")


def test_the_command_ignores_a_files_n_and_gives_lines_or_what_is_still_open(here):
    Path("in.txt").write_text(boards.as_puzzle(boards.START, 2) + boards.as_puzzle("X" + boards.START[1:], 2))
    (n, *line), none = map(str.split, cli("solve", "in.txt", "--wipe-out", "--line").stdout.splitlines())
    assert (n, none) == ("5", ["none"])
    assert wipes_out(boards.START, "white", False, "white", line)
    done = cli("solve", "--wipe-out", "--time-limit", 1e-9, input=f"{boards.START} X")
    assert (done.returncode, done.stdout[1:]) == (1, "..?\n")
