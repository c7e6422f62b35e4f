import os
from pathlib import Path

import pandas as pd
import pyarrow.parquet as pq
import pytest

import discmax
from discmax.pipeline.tables.schema import SCHEMAS
from discmax.solver.cooperative.split_search import CooperativeSplit
from tests.support import boards, oracle
from tests.support.running import (
    ANSWER_COLUMNS,
    ROOT,
    assert_lines_replay,
    cli,
    cli_subprocess,
    table,
    values,
    write_boards,
)

pytestmark = pytest.mark.usefixtures("here")


@pytest.mark.parametrize("passes", [False, True])
@pytest.mark.parametrize("player", [None, "black", "white"])
def test_tables_match_the_oracle(passes, player):
    positions = write_boards(count=24, empties=[*range(12), 58, 64])
    discmax.run("in.obf", "out", "1-2", passes=passes, player=player, each_move=True)
    rows, moves = table("out"), table("out", "moves")
    asked = [(board, side, n) for board, side in positions for n in (1, 2)]
    assert list(zip(rows.board, rows.to_move, rows.n, strict=True)) == asked
    assert values(rows.max_discs) == [oracle.maximum(*question, passes, player) for question in asked]
    assert list(rows.discs) == [board.count(oracle.DISC[player or side]) for board, side, _ in asked]
    assert list(rows.status == "no_line") == list(rows.max_discs.isna())
    assert_lines_replay(rows)
    expected = {}
    for question in asked:
        lines = oracle.all_lines(*question, passes, player)
        for move in oracle.successors(*question[:2], passes):
            expected[*question, move] = max((lines[line] for line in lines if line[0] == move), default=None)
    keys = zip(moves.board, moves.to_move, moves.n, moves.move, strict=True)
    assert dict(zip(keys, values(moves.max_discs), strict=True)) == expected
    assert len(moves) == len(expected)


@pytest.mark.slow
def test_two_ray_workers_agree_with_one_from_a_folder_with_shadowing_modules():
    write_boards(count=30, empties=range(22, 36))
    for name in ("pipeline.py", "solver.py"):
        Path(name).write_text("raise SystemExit('the wrong module was imported')")
    for workers in (1, 2):
        done = cli_subprocess("run", "in.obf", "-n", "1,6", "-o", f"out{workers}", "--workers", workers)
        assert (done.returncode, done.stdout) == (0, ""), done.stderr
        assert list(table(f"out{workers}", "runs").workers) == [workers]
    pd.testing.assert_frame_equal(table("out1")[ANSWER_COLUMNS], table("out2")[ANSWER_COLUMNS])
    assert set(table("out2").status) <= {"exact", "no_line"}
    assert_lines_replay(table("out2"))


def test_a_repeated_question_is_solved_once():
    Path("in.obf").write_text(boards.as_obf([(boards.START, "black"), (boards.START, "white")] * 2))
    summary = discmax.run(["in.obf"], "out", 3)
    rows = table("out")
    assert (summary.positions, summary.searched) == (4, 2)
    assert list(rows.nodes > 0) == list(rows.seconds > 0) == [True, True, False, False]
    assert list(rows.max_discs) == [8] * 4
    assert len(table("out", "moves")) == 8


def test_types_do_not_depend_on_the_data():
    write_boards()
    Path("bad.obf").write_text("")
    discmax.run("in.obf", "clean", "1,40")
    discmax.run("bad.obf", "empty", 1)
    for name in SCHEMAS:
        assert table("clean", name).dtypes.to_dict() == table("empty", name).dtypes.to_dict()
        (part,) = Path("clean", name).iterdir()
        assert pq.read_schema(part).metadata[b"discmax.format"] == b"4"
    assert table("clean").max_discs.dtype == "Int64"
    assert table("empty").empty


def test_input_order_and_what_is_not_read():
    for name in ("z.obf", "d/b.obf", "d/a/deep.OBF", "d/.hidden.obf", "d/.git/x.obf"):
        write_boards(name, count=1)
    Path("d/README.md").write_text("# boards")
    Path("d/loop").symlink_to(".")
    os.mkfifo("d/pipe")
    discmax.run("z.obf", "d/old", 1)
    summary = discmax.run(["z.obf", "d", "./d/b.obf"], "out", 1)
    assert list(table("out").source) == ["z.obf", "d/a/deep.OBF", "d/b.obf"]
    assert (summary.errors, summary.skipped_files) == (0, 2)


def test_bad_records_become_rows_and_the_rest_is_solved():
    good = boards.as_puzzle(boards.START, 2)
    Path("in").mkdir()
    Path("in/a.txt").write_text(good + good.replace("2 1", "3 1") + good)
    Path(os.fsdecode(b"in/b\xff\x1b[31m.txt")).write_bytes(bytes(range(256)))
    Path("in/c.obf").symlink_to("nowhere")
    done = cli("run", "in", "-o", "out")
    errors = table("out", "errors")
    assert done.returncode == 1
    assert list(table("out").record) == [1, 3]
    assert (values(errors.record), values(errors.line)) == ([2, None, None], [14, None, None])
    assert "in/a.txt, record 2, line 14: a cell is 0 (empty), 1 (black) or 2 (white), not '3'" in done.stderr
    assert "\x1b" not in done.stderr
    assert "pandas.read_parquet('out/positions')" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["in.obf", "-n", "0"], "from 1 to 64"),
        (["in.obf", "-n", "1000"], "from 1 to 64"),
        (["in.obf", "-n", "5-2"], "from 1 to 64"),
        (["in.obf", "--workers", "0"], "--workers"),
        (["in.obf", "--time-limit", "0"], "--time-limit"),
        (["in.obf", "--time-limit", "nan"], "--time-limit"),
        (["in.obf", "--player", "red"], "black or white"),
        (["missing.obf"], "does not exist"),
        (["nothing"], "no input files"),
        (["gs://bucket/boards"], "URL"),
        (["in.obf", "-o", "https://host/out"], "URL"),
        (["missing.obf", "-o", "new/deep/out"], "does not exist"),
        (["in.obf", "-o", "in.obf"], "cannot use"),
        (["in.obf", "-o", ".", "--overwrite"], "did not write it"),
    ],
)
def test_refusals_leave_no_trace(arguments, cause):
    write_boards()
    Path("nothing").mkdir()
    done = cli("run", "-n", 1, "-o", "out", *arguments)
    assert done.returncode == 2
    assert cause in done.stderr
    assert sorted(path.name for path in Path().iterdir()) == ["in.obf", "nothing"]


def test_overwrite_replaces_only_our_files_and_only_when_the_new_ones_are_whole(monkeypatch):
    write_boards()
    discmax.run("in.obf", "out", 2)
    Path("out/notes.txt").write_text("mine")
    with pytest.raises(discmax.Refused, match="overwrite=True"):
        discmax.run("in.obf", "out", 1)

    def full_disk(*_):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(discmax.Failed, match="No space"):
        patch.setattr("discmax.pipeline.job.write.move_rows", full_disk)
        discmax.run("in.obf", "out", 1, overwrite=True)
    assert set(table("out").n) == set(table("out", "moves").n) == {2}
    assert cli("status", "out").stdout.startswith("interrupted")
    discmax.run("in.obf", "out", 1, overwrite=True)
    assert set(table("out").n) == set(table("out", "moves").n) == {1}
    assert Path("out/notes.txt").read_text() == "mine"


def test_the_demo_data_is_clean():
    summary = discmax.run(ROOT / "data", "out", 2)
    assert (summary.errors, summary.positions) == (0, 43)


def test_a_time_limit_gives_bounded_rows():
    Path("in.obf").write_text(f"{boards.HARD} X")
    assert cli("run", "in.obf", "-n", "1,9", "-o", "out", "--time-limit", 0.05).returncode == 0
    rows = table("out")
    assert (list(rows.status), list(rows.max_discs.isna())) == (["exact", "bounded"], [False, True])
    assert rows.lower_bound[1] <= boards.HARD_ANSWER <= rows.upper_bound[1]
    assert_lines_replay(rows)


def test_one_hard_question_is_shared_by_the_workers(monkeypatch):
    Path("in.obf").write_text(f"{boards.HARD} X")
    loans_at_once, hand_out = [], CooperativeSplit.hand_out

    def counting_lend(split, *arguments, **options):
        loans_at_once.append(split.units_out + 1)
        return hand_out(split, *arguments, **options)

    monkeypatch.setattr(CooperativeSplit, "hand_out", counting_lend)
    discmax.run("in.obf", "out", 9, workers=2)
    assert max(loans_at_once) == 2
    assert list(table("out").max_discs) == [boards.HARD_ANSWER]
    assert_lines_replay(table("out"))


@pytest.mark.slow
def test_counting_on_ray_and_running_out_of_time_for_it():
    asked = f"{boards.START} X,5\n{boards.MANY_LINES} O,8\n{boards.MUST_PASS} X,5\n{boards.MUST_PASS} X,9"
    Path("in.csv").write_text(f"board,n\n{asked}")
    discmax.run("in.csv", "out")
    assert table("out").all_counted.isna().all()
    discmax.run("in.csv", "out", count_lines=True, time_limit=0.001)
    assert (table("out").max_discs[1], table("out").all_counted[1]) == (55, False)
    discmax.run("in.csv", "out", count_lines=True, workers=2)
    rows = table("out")
    assert list(rows.best_lines) == [228, 1_000_000, 0, 0]
    assert list(rows.all_counted) == [True, False, True, True]
