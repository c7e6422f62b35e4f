import os
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import discmax
from tests.support import boards
from tests.support.running import (
    DISCMAX,
    before_the_search,
    cli,
    cli_subprocess,
    contents,
    needs_namespaces,
    table,
    write_boards,
)

pytestmark = pytest.mark.usefixtures("here")

OPTIONS = ["n", "rules", "player", "plies", "to_move", "each_move", "count_lines", "time_limit", "inputs"]


def test_it_repeats_every_option_from_anywhere_and_takes_further_inputs(here):
    write_boards("project/my boards/a.obf", empties=range(5, 12))
    Path("project/games.txt").write_text("f5d6c3\n")
    Path("elsewhere").mkdir()
    Path("elsewhere/more.obf").write_text(boards.START)
    options = "-n 1-2 --passes --player white --plies 1,last --to-move black --each-move --count-lines"
    options += " --time-limit 9"
    cli("run", "my boards", "games.txt", "-o", "out", *options.split(), cwd="project")
    before = table("project/out")
    assert cli("resume", "../project/out", cwd="elsewhere").returncode == 0
    pd.testing.assert_frame_equal(table("project/out"), before)
    runs = table("project/out", "runs")
    assert (len(runs[OPTIONS].drop_duplicates()), list(runs.searched > 0)) == (1, [True, False])

    assert cli("resume", "../project/out", "more.obf", cwd="elsewhere").returncode == 0
    assert cli("resume", here / "project" / "out", cwd="/").returncode == 0
    assert list(table("project/out").source.unique()) == [*before.source.unique(), "../elsewhere/more.obf"]


def test_it_finishes_bounded_rows_under_a_new_limit():
    Path("in.obf").write_text(f"{boards.HARD} X")
    discmax.run("in.obf", "out", 8, time_limit=0.001)
    statuses = []
    for options in ([], ["--time-limit", "inf"]):
        assert cli("resume", "out", *options).returncode == 0
        statuses += list(table("out").status)
    assert statuses == ["bounded", "exact"]
    assert list(table("out", "runs").time_limit.fillna(0)) == [0.001, 0.001, 0]


def test_only_an_unfinished_overwrite_is_repeated(monkeypatch):
    write_boards("in/a.obf")
    write_boards("in/b.obf", seed=2)
    discmax.run("in", "out", 1)

    def stop():
        raise discmax.Stopped

    with monkeypatch.context() as patch, pytest.raises(discmax.Stopped):
        before_the_search(patch, stop)
        discmax.run("in", "out", 2, overwrite=True)
    assert cli("resume", "out").returncode == 0
    assert set(table("out").n) == {2}
    Path("in/b.obf").unlink()
    assert (cli("resume", "out").returncode, len(table("out"))) == (2, 12)
    assert (cli("resume", "out", "--overwrite").returncode, len(table("out"))) == (0, 6)


def test_inputs_that_are_gone_are_named():
    write_boards("project/in.obf")
    cli("run", "in.obf", "-n", 1, "-o", "out", cwd="project")
    shutil.move("project", "moved")
    assert cli("resume", "moved/out").returncode == 0
    shutil.move("moved/out", "out")
    cli_subprocess("run", "/dev/stdin", "-n", 1, "-o", "piped", input=f"{boards.START} X")
    for out, said in [
        ("out", "in.obf is no longer in"),
        ("piped", "read the stream"),
        ("moved", "not a folder of"),
    ]:
        done = cli("resume", out)
        assert done.returncode == 2
        assert said in done.stderr


KILLED_WHILE_READING = """
import os, signal
from discmax.pipeline.process import main
from discmax.pipeline.inputs import reading
reading.read_together = lambda *_: os.kill(os.getpid(), signal.{})
main()
"""


@pytest.mark.parametrize("sent", ["SIGINT", "SIGKILL"])
def test_a_run_that_ends_while_it_reads_is_the_one_to_resume(sent):
    write_boards()
    discmax.run("in.obf", "out", 1)
    code = KILLED_WHILE_READING.format(sent)
    subprocess.run([sys.executable, "-c", code, "run", "in.obf", "-n", "1-2", "-o", "out"])
    with pytest.raises(discmax.Refused, match="would drop"):
        discmax.run("in.obf", "out", 3)
    status = cli("status", "out")
    assert (status.returncode, status.stdout.split(":")[0]) == (1, "interrupted")
    assert (cli("resume", "out").returncode, set(table("out").n)) == (0, {1, 2})


@needs_namespaces
def test_a_run_that_finds_the_disk_full_is_the_one_to_resume():
    write_boards()
    script = f"""
        mkdir small && mount -t tmpfs -o size=400k none small
        {DISCMAX} run in.obf -n 1 -o small/out
        cat /dev/zero > small/filler
        {DISCMAX} run in.obf -n 1-2 -o small/out; echo $?
        {DISCMAX} status small/out | head -1
        rm small/filler
        {DISCMAX} resume small/out && cp -r small/out out
    """
    done = subprocess.run(
        ["unshare", "--map-root-user", "--mount", "sh", "-c", script], capture_output=True, text=True
    )
    assert done.stdout.startswith("1\ninterrupted"), done.stderr
    assert set(table("out").n) == {1, 2}


def test_it_drops_no_row_without_overwrite():
    write_boards("one/in.obf")
    write_boards("two/in.obf", seed=2)
    cli("run", "in.obf", "-n", 1, "-o", "out", cwd="one")
    before = table("one/out")
    shutil.move("one/out", "two/out")
    done = cli("resume", "two/out")
    assert (done.returncode, "would drop 6 rows" in done.stderr) == (2, True)
    pd.testing.assert_frame_equal(table("two/out"), before)
    assert cli("resume", "two/out", "--overwrite").returncode == 0


def test_names_that_are_not_utf_8(here, monkeypatch):
    folder, names = os.fsdecode(b"caf\xe9"), [os.fsdecode(b"\xff.obf"), r"\xfe.obf"]
    for seed, name in enumerate(names):
        write_boards(f"{folder}/{name}", seed)
    monkeypatch.chdir(folder)
    discmax.run(names, here / "out", 1)
    assert cli("resume", "out", cwd=here).returncode == 0
    assert list(table(here / "out", "runs").positions) == [12, 12]


def stopped_while_reading(*arguments):
    code = KILLED_WHILE_READING.format("SIGKILL")
    subprocess.run([sys.executable, "-c", code, "run", *arguments, "-o", "out"])


def test_a_mistyped_run_that_is_stopped_before_it_is_refused_displaces_no_request():
    write_boards()
    write_boards("other.obf", seed=2)
    discmax.run("in.obf", "out", 1)
    stopped_while_reading("in.obf", "-n", "1-2")
    stopped_while_reading("other.obf", "-n", "1-2")
    done = cli("resume", "out")
    assert done.returncode == 0
    assert "in.obf is not among the inputs" in done.stderr
    assert set(table("out").source) == {"in.obf"}
    assert set(table("out").n) == {1, 2}


@needs_namespaces
@pytest.mark.parametrize(
    "before",
    ["true", f"{DISCMAX} run in.obf -n 1 -o small/out; rm small/out/_work/req*"],
    ids=["first", "later"],
)
def test_a_run_on_a_full_disk_can_be_resumed_with_no_earlier_request(before):
    write_boards()
    script = f"""
        mkdir small && mount -t tmpfs -o size=400k none small
        {before}
        cat /dev/zero > small/filler
        {DISCMAX} run in.obf -n 1-2 -o small/out; echo $?
        rm small/filler
        {DISCMAX} resume small/out && cp -r small/out out
    """
    done = subprocess.run(
        ["unshare", "--map-root-user", "--mount", "sh", "-c", script], capture_output=True, text=True
    )
    assert done.stdout == "1\n", done.stderr
    assert set(table("out").n) == {1, 2}
    assert [path.name for path in Path("out/_work").glob("request*")] == ["request.json"]


def test_the_estimate_breaks_the_cost_down_and_resume_says_what_is_left():
    Path("in.obf").write_text(boards.as_obf(boards.mixed(1, 12, [20, 40])))
    estimate = discmax.estimate("in.obf", "out", "1,4")
    assert [share[:2] for share in estimate.by_n] == [("1", 12), ("4", 12)]
    assert [share.name for share in estimate.by_empties] == ["18-20", "39-41"]
    for shares in (estimate.by_n, estimate.by_empties):
        assert estimate.low < sum(share.seconds for share in shares) < estimate.high
    Path("hard.obf").write_text(f"{boards.VERY_HARD} X")
    discmax.run("hard.obf", "out", "1,12", time_limit=1e-9)
    before, done = contents("out"), cli("resume", "out", "--estimate")
    assert "New questions: 1\n" in done.stdout
    assert "empty squares" in done.stdout
    assert contents("out") == before


def test_a_sound_request_is_kept_while_one_of_its_inputs_is_away():
    write_boards()
    write_boards("more/a.obf", seed=2)
    discmax.run("in.obf", "out", 1)
    stopped_while_reading("in.obf", "more", "-n", "1")
    shutil.move("more", "away")
    assert cli("resume", "out").returncode == 2
    shutil.move("away", "more")
    assert cli("resume", "out").returncode == 0
    assert set(table("out").source) == {"in.obf", "more/a.obf"}
