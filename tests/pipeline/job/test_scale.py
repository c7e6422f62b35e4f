"""The path of a large job: many chunks, buckets and parts, and the estimate."""

import re
import subprocess
from pathlib import Path

import duckdb
import pandas as pd
import pytest

import discmax
from discmax.pipeline.job import estimate
from discmax.pipeline.store.shuffle import ScratchFiles
from discmax.pipeline.support import progress
from discmax.pipeline.verify import verify
from tests.support import boards, oracle, writers
from tests.support.faults import IN_PIECES
from tests.support.running import (
    assert_same_answers,
    cli,
    in_small_pieces,
    table,
    values,
    write_boards,
)

pytestmark = pytest.mark.usefixtures("here")


def write_mixed_job():
    for seed in (1, 2, 1, 3):
        write_boards(f"in/{len(list(Path().glob('in/*')))}.obf", seed, count=9)
    Path("in/games.txt").write_text(
        writers.GAME_FORMATS["compact.txt"](writers.random_games(1, 4)) + "f5a1\n"
    )
    discmax.run("in", "whole", "1-2", plies="0-3")


def assert_as_in_one_piece(out):
    assert len(list(Path(out, "positions").iterdir())) > 1 < len(list(Path(out, "_work/answers").iterdir()))
    assert_same_answers(out, "whole")
    assert list(table(out).nodes > 0) == list(table("whole").nodes > 0)
    assert table(out).dtypes.equals(table("whole").dtypes)
    assert verify(out).faults == []


def test_many_parts_hold_the_rows_of_one():
    write_mixed_job()
    with in_small_pieces():
        summary = discmax.run("in", "out", "1-2", plies="0-3")
    assert_as_in_one_piece("out")
    assert (
        summary.searched == len(table("out").drop_duplicates(["board", "to_move", "n"])) < summary.positions
    )
    assert duckdb.sql("SELECT count(*) FROM 'out/positions/*.parquet'").fetchall() == [(summary.positions,)]
    for chunk, bucket in ((100, 3), (3, 1000), (7, 20)):
        with in_small_pieces(chunk, bucket):
            assert discmax.run("in", "out", "1-2", plies="0-3").searched == 0
        assert_same_answers("out", "whole")


def test_every_stage_runs_on_ray():
    write_mixed_job()
    assert (
        subprocess.run([*IN_PIECES, "run", "in", "-n", "1-2", "--plies", "0-3", "-o", "out"]).returncode == 1
    )
    assert_as_in_one_piece("out")
    assert table("out", "runs").workers[0] > 0


@pytest.mark.parametrize("passes", [False, True])
def test_the_new_columns(passes):
    write_boards(count=40, empties=[*range(9), 59, 62])
    with Path("in.obf").open("a") as file:
        file.write(f"XO{'-' * 62} X\nXO-O{'-' * 60} X\n")
    discmax.run("in.obf", "out", "1-2", passes=passes)
    rows = table("out")
    assert list(rows.loc[:, "seconds":"wipe_out"]) == ["seconds", "empties", "gain", "wipe_out"]
    assert list(rows.empties) == [board.count("-") for board in rows.board]
    assert values(rows.gain) == values(rows.max_discs - rows.discs)
    assert set(rows.wipe_out.dropna()) == {False, True}
    assert passes or rows.wipe_out.notna().all()
    for row in rows.dropna(subset="wipe_out").itertuples():
        lines = oracle.all_lines(row.board, row.to_move, row.n, passes)
        discs = [
            64 - row.empties + len(line) - line.count("pass")
            for line in lines
            if lines[line] == row.max_discs
        ]
        assert row.wipe_out == (row.max_discs in discs if lines else False)
    assert set(table("out", "moves").rules) == {"passes" if passes else "strict"}
    assert re.fullmatch("[0-9a-f]{16}", table("out", "runs").search[0])


def test_progress_names_the_stage_and_counts_as_the_summary_does(monkeypatch, capsys):
    write_boards()
    discmax.run("in.obf", "out", 1, quiet=True)
    monkeypatch.setattr(progress, "_SECONDS_BETWEEN_LINES", 0)
    discmax.run(["in.obf"], "out", "1-2")
    said = capsys.readouterr().err
    assert all(
        stage in said for stage in ("Reading the input: ", "Looking up answers: ", "Writing the tables: ")
    )
    assert "Searching: 12 of 12 questions" in said
    assert "of 12 distinct questions" in said


def test_an_estimate_counts_the_new_questions_and_writes_nothing(here):
    write_boards("in/a.obf")
    write_boards("in/b.obf")

    def estimated():
        before = {path: path.is_file() and path.read_bytes() for path in here.rglob("*")}
        done = cli("run", "in", "-n", "1-3", "-o", "out", "--estimate")
        assert {path: path.is_file() and path.read_bytes() for path in here.rglob("*")} == before
        found = re.search(
            r"^New questions: ([0-9]+)\nCPU seconds: ([0-9.]+) to ([0-9.]+)$", done.stdout, re.MULTILINE
        )
        assert (done.returncode, "floor" in done.stdout) == (0, False)
        return int(found[1]), float(found[2]) < float(found[3])

    assert estimated() == (18, True)
    discmax.run("in", "out", 2)
    assert estimated() == (12, True)
    discmax.run("in", "out", "1-3")
    assert estimated() == (0, False)


def test_an_estimate_weighs_each_stratum_by_its_size():
    sample = estimate.Sample(None, {1: 1000, 2: 10, 3: 5})
    timings = pd.DataFrame({"stratum": [1, 1, 2, 2], "seconds": [0.1, 0.1, 20.0, 20.0]})
    low, high = estimate._range_of_seconds(estimate._costs_by_stratum(timings, sample))
    assert low < 1000 * 0.1 + 15 * 20 < high
    timings.loc[:1, "seconds"] = [0.01, 0.19]
    wider = estimate._range_of_seconds(estimate._costs_by_stratum(timings, sample))
    assert wider[0] < low < high < wider[1]


def test_an_estimate_says_when_it_is_a_floor(monkeypatch):
    Path("hard.obf").write_text(f"{boards.VERY_HARD} X")
    monkeypatch.setattr(estimate, "_SECONDS_PER_QUESTION", (0.01, 0.01))
    assert "The range is a floor" in "".join(discmax.estimate("hard.obf", "out", 12).lines())
    assert not discmax.estimate("hard.obf", "out", 12, time_limit=0.001).is_floor


def test_many_scratch_files_are_merged_so_that_no_task_reads_many(monkeypatch):
    for seed in range(12):
        write_boards(f"in/{seed:02}.obf", seed % 10, count=9)
    discmax.run("in", "clean", "1-2")
    read_each, most = ScratchFiles.read_each, []
    monkeypatch.setattr("discmax.pipeline.store.shuffle.MOST_FILES", 3)
    monkeypatch.setattr("discmax.pipeline.store.shuffle.FAN_IN", 3)
    monkeypatch.setattr(
        ScratchFiles,
        "read_each",
        lambda files, scratch, names, *rest: (
            most.append(len(names)) or read_each(files, scratch, names, *rest)
        ),
    )
    with in_small_pieces(chunk=18, bucket=8):
        assert [discmax.run("in", "out", "1-2").searched for _ in range(2)] == [180, 0]
    assert_same_answers("out", "clean")
    assert (max(most), list(table("out").nodes > 0)) == (3, list(table("clean").nodes > 0))
