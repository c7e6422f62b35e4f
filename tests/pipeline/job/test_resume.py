import os
import random
import resource
import shutil
import signal
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import psutil
import pytest

import discmax
from discmax.pipeline.files import StoragePath
from discmax.pipeline.job import scheduler
from discmax.pipeline.job.search import Search
from discmax.pipeline.store.answers import merged
from discmax.pipeline.store.block_file import EVERYTHING
from discmax.pipeline.store.segments import read_segments, segments_in
from discmax.pipeline.tables.folder import Folder
from discmax.pipeline.tables.status import read_status
from discmax.pipeline.verify import verify
from discmax.solver.cooperative import searcher as search
from tests.support import boards
from tests.support.faults import kill_with_its_ray
from tests.support.local_cluster import busy_workers
from tests.support.running import (
    ANSWER_COLUMNS,
    DISCMAX,
    assert_lines_replay,
    assert_no_row_twice,
    before_the_search,
    cli,
    cli_subprocess,
    table,
    wait_until,
    write_boards,
)

pytestmark = pytest.mark.usefixtures("here")


def searched(*arguments, **options):
    """Run into `out`, and check that it then looks like a fresh run's."""
    summary = discmax.run(arguments[0], "out", *arguments[1:], **options)
    shutil.rmtree("fresh", ignore_errors=True)
    discmax.run(arguments[0], "fresh", *arguments[1:], **options)
    pd.testing.assert_frame_equal(table("out")[ANSWER_COLUMNS], table("fresh")[ANSWER_COLUMNS])
    assert len(table("out", "moves")) == len(table("fresh", "moves"))
    assert_lines_replay(table("out"))
    return summary.searched


def test_only_new_questions_are_searched():
    write_boards("in/a.obf")
    assert searched("in", 2) == 6
    first = table("out")
    assert searched("in", 2) == 0
    pd.testing.assert_frame_equal(table("out"), first)
    assert searched("in", "1-2") == 6
    write_boards("in/0.obf", seed=2, count=3)
    assert searched("in", "1-2") == 6
    Path("in/a.obf").rename("in/b.obf")
    assert searched("in", "1-2") == 0
    lines = Path("in/b.obf").read_text().splitlines()
    Path("in/b.obf").write_text("\n".join([*lines[:1:-1], f"{boards.START} X"]))
    assert searched("./in", "1-2") == 2
    assert len(table("out", "runs")) == 6


def test_a_finished_job_starts_no_ray():
    write_boards()
    discmax.run("in.obf", "out", 2)
    code = "import sys, discmax; run = discmax.run('in.obf', 'out', 2, workers=2)\n"
    code += "print(run.searched, 'ray' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "0 False\n"


def test_proved_moves_are_asked_for_once_and_kept():
    write_boards(empties=range(25, 40))
    discmax.run("in.obf", "out", 3)
    assert "bounded" in set(table("out", "moves").status)
    assert searched("in.obf", 3, each_move=True) > 0
    proved = table("out", "moves")
    assert searched("in.obf", 3) == searched("in.obf", 3, each_move=True) == 0
    pd.testing.assert_frame_equal(table("out", "moves"), proved)
    assert "bounded" not in set(proved.status)


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"inputs": ["games.txt"]}, "bare.txt is not among"),
        ({"n": 2}, "N=1 is no longer asked"),
        ({"plies": 2}, "ply 3 is no longer asked"),
        ({"plies": "last"}, "ply 2 is no longer asked"),
        ({"passes": True}, "the rules were strict"),
        ({"player": "white"}, "the player was the side to move"),
        ({"to_move": "white"}, "to_move was black"),
    ],
)
def test_dropping_results_needs_overwrite(change, reason):
    write_boards()
    Path("games.txt").write_text("f5d6c3\n")
    Path("bare.txt").write_text(boards.MUST_PASS)
    options = {
        "inputs": ["in.obf", "games.txt", "bare.txt"],
        "n": "1-2",
        "plies": "2,last",
        "to_move": "black",
    }
    discmax.run(out="out", **options)
    before = table("out")
    with pytest.raises(discmax.Refused, match=reason):
        discmax.run(out="out", **options | change)
    pd.testing.assert_frame_equal(table("out"), before)
    summary = discmax.run(out="out", overwrite=True, **options | change)
    assert summary.searched == 0 or change.keys() & {"passes", "player", "to_move"}
    assert len(table("out")) == summary.positions
    assert discmax.run(out="out", **options | change).searched == 0


def test_a_question_that_two_files_ask_belongs_to_both():
    write_boards("a.obf")
    write_boards("b.obf")
    discmax.run(["a.obf", "b.obf"], "out", 1)
    write_boards("a.obf", seed=2)
    with pytest.raises(discmax.Refused, match=r"b\.obf is not among"):
        discmax.run("a.obf", "out", 1)


def test_a_file_that_cannot_be_read_has_not_been_edited():
    write_boards("elsewhere.obf")
    write_boards("in/b.obf", seed=2)
    Path("in/a.obf").symlink_to("../elsewhere.obf")
    discmax.run("in", "out", 1)
    Path("elsewhere.obf").unlink()
    with pytest.raises(discmax.Refused, match=r"had rows in .*cannot be read"):
        discmax.run("in", "out", 1)


def test_bounded_rows_are_tried_again_from_where_they_were(node_clock):
    Path("in.obf").write_text(f"{boards.HARD} X")
    rows, moves = [], []
    for limit in (0.3, 0.001, None):
        assert discmax.run("in.obf", "out", 9, time_limit=limit).searched == 1
        rows.append(table("out").iloc[0])
        moves.append(table("out", "moves"))
    assert [row.status for row in rows] == ["bounded", "bounded", "exact"]
    assert rows[0].lower_bound <= rows[1].lower_bound <= rows[2].max_discs == boards.HARD_ANSWER
    assert (moves[1].upper_bound.fillna(-1) <= moves[0].upper_bound.fillna(-1)).all()
    assert rows[0].nodes < rows[1].nodes < rows[2].nodes


def start_long_run(*options):
    write_boards(empties=range(5, 12))
    Path("hard.obf").write_text(f"{boards.VERY_HARD} X")
    command = [DISCMAX, "run", "in.obf", "hard.obf", "-o", "out", "--workers", "2", *options]
    driver = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
    return driver, wait_until(lambda: busy_workers(psutil.Process(driver.pid)))


def saved(n):
    rows, _ = read_segments(segments_in(StoragePath.of("out/_work/answers")), EVERYTHING)
    return [row for row in merged(rows).to_pylist() if row["n"] == n]


def assert_it_stops(driver, workers, sent):
    """Returns what it said."""
    driver.send_signal(sent)
    said = driver.communicate(timeout=60)[1]
    assert driver.returncode == 128 + sent
    assert "same command again" in said
    assert "Traceback" not in said
    assert not any(worker.is_running() and worker.status() != psutil.STATUS_ZOMBIE for worker in workers)
    assert (table("out").n == 1).sum() == 7
    return said


@pytest.mark.slow
@pytest.mark.parametrize("sent", [signal.SIGTERM, signal.SIGHUP])
def test_a_signal_stops_the_run_and_updates_the_tables(sent):
    driver, workers = start_long_run("-n", "1,12")
    try:
        wait_until(lambda: len(saved(1)) >= 7)
    finally:
        assert_it_stops(driver, workers, sent)
    assert read_status(Folder.with_results("out")).state == "interrupted"


@pytest.mark.slow
def test_after_ctrl_c_the_hard_question_has_its_bounds_and_the_run_resumes():
    driver, workers = start_long_run("-n", "1,12")
    try:
        wait_until(lambda: len(saved(1)) >= 7)
        wait_until(lambda: "hard.obf, record 1, N=12" in str(read_status(Folder.with_results("out")).lines()))
        assert cli("status", "out").stdout.startswith("running")
        second = cli("run", "in.obf", "-n", 1, "-o", "out")
        assert (second.returncode, "in use" in second.stderr) == (2, True)
    finally:
        said = assert_it_stops(driver, workers, signal.SIGINT)
    (hard,) = table("out").query("source == 'hard.obf' and n == 12").itertuples()
    assert hard.status == "bounded"
    stopped = cli("status", "out")
    for text in (said, stopped.stdout):
        assert f"hard.obf, record 1, N=12: {hard.lower_bound}..{hard.upper_bound} after" in text
        assert "--time-limit" in text
    assert (stopped.returncode, stopped.stdout.split(":")[0]) == (1, "interrupted")
    assert cli("run", "in.obf", "hard.obf", "-n", "1,12", "-o", "out", "--time-limit", 0.01).returncode == 0
    assert table("out", "runs").reused[1] >= 7
    finished = cli("status", "out")
    assert (finished.returncode, finished.stdout.splitlines()[0].endswith("1 row only bounded")) == (0, True)


@pytest.mark.slow
def test_search_adds_up_over_many_short_runs(node_clock):
    Path("in.obf").write_text(f"{boards.HARD} X")
    search._thread.searcher = search.CooperativeSearcher()
    discmax.run("in.obf", "whole", 9)
    whole = table("whole").iloc[0]
    for _ in range(60):
        search._thread.searcher = search.CooperativeSearcher()  # as in a new process
        if discmax.run("in.obf", "out", 9, time_limit=whole.seconds / 20).exact:
            break
    assert list(table("out").max_discs) == [whole.max_discs]
    assert len(table("out", "runs")) > 10


@pytest.mark.slow
def test_kill_9_keeps_the_old_rows_and_the_progress_on_a_hard_question():
    write_boards(empties=range(5, 12))
    discmax.run("in.obf", "out", 2)
    before = table("out")
    driver, _ = start_long_run("-n", "12", "--overwrite")
    try:
        progress = wait_until(lambda: [each for each in saved(12) if each["seconds"] > 2])[-1]
    finally:
        kill_with_its_ray(driver)
    pd.testing.assert_frame_equal(table("out"), before)
    assert cli("status", "out").stdout.startswith("interrupted")
    discmax.run(["in.obf", "hard.obf"], "out", 12, overwrite=True, time_limit=0.001)
    assert set(table("out").n) == {12}
    assert table("out").nodes.max() > progress["nodes"]


def test_an_interrupted_overwrite_drops_nothing(monkeypatch):
    write_boards()
    discmax.run("in.obf", "out", 2)
    before = table("out")
    with monkeypatch.context() as patch, pytest.raises(discmax.Stopped):
        before_the_search(patch, lambda: signal.raise_signal(signal.SIGINT))
        discmax.run("in.obf", "out", 1, overwrite=True)
    pd.testing.assert_frame_equal(table("out"), before)
    assert searched("in.obf", 2) == 0


@pytest.mark.slow_unless(room=4_000)
@pytest.mark.parametrize("room", [1_000, 4_000, 6_000])
def test_a_full_disk_loses_nothing(room):
    write_boards(count=20)
    discmax.run("in.obf", "out", 1)
    done = cli_subprocess(
        *("run", "in.obf", "-n", "1-3", "-o", "out"),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
    )
    assert done.returncode == 1
    assert "File too large" in done.stderr
    assert_no_row_twice("out")
    assert len(table("out")) == 20
    assert searched("in.obf", "1-3") <= 40


def test_a_segment_cut_off_anywhere_is_read_up_to_the_cut():
    Path("in.obf").write_text(
        boards.as_obf(boards.scattered(random.Random(seed), 30) for seed in range(2500))
    )
    discmax.run("in.obf", "whole", 1)
    (segment,) = Path("whole/_work/answers").iterdir()
    searched = []
    for cut in np.linspace(0, segment.stat().st_size - 1, 9, dtype=int):
        shutil.rmtree("out", ignore_errors=True)
        shutil.copytree("whole/_work", "out/_work")
        os.truncate(Path("out/_work/answers", segment.name), cut)
        searched.append(discmax.run("in.obf", "out", 1).searched)
        assert table("out").max_discs.equals(table("whole").max_discs)
    assert searched == sorted(searched, reverse=True)
    assert set(searched) == {2500, 2500 - 1024, 2500 - 2048, 0}


def test_the_tables_are_written_during_a_long_run(monkeypatch):
    write_boards(count=60)
    monkeypatch.setattr("discmax.pipeline.compute.when_ray.SECONDS_BEFORE_RAY", 1e9)
    monkeypatch.setattr(scheduler, "_FIRST_RANGE", 10)
    step, seen = Search.step, []

    def step_and_look(self, *arguments):
        rows = len(table("out")) if Path("out/positions").exists() else None
        seen.append((self.scheduler.done, rows, cli_subprocess("status", "out").stdout.split()[:2]))
        step(self, *arguments)

    monkeypatch.setattr(Search, "step", step_and_look)
    for module in ("publish", "summary"):  # a minute a task
        monkeypatch.setattr(
            f"discmax.pipeline.job.{module}.time", SimpleNamespace(monotonic=lambda: 61 * len(seen))
        )
    discmax.run("in.obf", "out", 2)
    assert seen[:2] == [(0, None, ["running:", "0"]), (10, 10, ["running:", "10"])]
    assert len(table("out")) == 60
    assert verify("out", sample=0).faults == []


def test_another_file_of_the_same_name_is_not_an_edit(here, monkeypatch):
    write_boards("one/a.obf")
    write_boards("two/a.obf", seed=2)
    monkeypatch.chdir("one")
    discmax.run(".", "../out", 1)
    monkeypatch.chdir("../two")
    with pytest.raises(discmax.Refused, match="not among"):
        discmax.run(".", "../out", 1)
    write_boards("../one/a.obf", seed=3)
    assert discmax.run(here / "one", "../out", 1).searched == 6


def test_a_shorter_rerun_keeps_a_partial_count(node_clock, monkeypatch):
    Path("in.obf").write_text(f"{boards.START} X")
    counts = []
    for limit, version in ((None, "a"), (0.2, "a"), (0.1, "a"), (1e-6, "another, which counts from 0")):
        monkeypatch.setattr("discmax.solver.cooperative.checkpoint.SOURCE_DIGEST", version)
        search._thread.searcher = search.CooperativeSearcher()  # one that remembers no count
        discmax.run("in.obf", "out", 12, time_limit=limit, count_lines=limit is not None)
        counts.append(table("out").best_lines.fillna(0)[0])
    assert 0 == counts[0] < counts[1] < counts[2] == counts[3] < 1_000_000


@pytest.mark.slow
@pytest.mark.parametrize("is_searching", [False, True], ids=["while Ray starts", "while it searches"])
def test_sigterm_to_the_whole_process_group(is_searching):
    Path("hard.obf").write_text(f"{boards.VERY_HARD} X")
    command = [DISCMAX, "run", "hard.obf", "-n", "12", "-o", "out", "--workers", "1"]
    driver = psutil.Popen(command, stderr=subprocess.PIPE, text=True, process_group=0)

    def ray_is_starting():
        return any("gcs_server" in str(each.as_dict(["cmdline"])) for each in driver.children(recursive=True))

    try:
        # The driver has taken the question in once it has saved it: the first segment is the worker's.
        wait_until(
            (lambda: list(Path("out/_work/answers").glob("*.segment"))[1:])
            if is_searching
            else ray_is_starting
        )
    finally:
        os.killpg(driver.pid, signal.SIGTERM)
        said = driver.communicate(timeout=60)[1]
    assert (driver.returncode, said.splitlines()[-1][21:]) == (143, "Run the same command again to resume.")
    assert "Traceback" not in said
    assert list(table("out").status) in ([["bounded"]] if is_searching else [[], ["bounded"]])


def test_a_job_outlives_its_log():
    write_boards()
    driver = subprocess.Popen([DISCMAX, "run", "in.obf", "-n", "1", "-o", "out"], stderr=subprocess.PIPE)
    driver.stderr.close()
    assert driver.wait(60) == 0


def test_without_the_runs_table_nothing_passes_for_an_edit():
    write_boards()
    discmax.run("in.obf", "out", 1)
    shutil.rmtree("out/runs")
    with pytest.raises(discmax.Refused, match="would drop"):
        discmax.run("in.obf", "out", 1, passes=True)
    assert discmax.run("in.obf", "out", 1).searched == 0
