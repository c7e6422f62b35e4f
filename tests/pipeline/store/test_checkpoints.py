"""Runs that leave bounded rows: their checkpoints, and the order in which a later run takes them up."""

import os
import re
import shutil
from pathlib import Path

import pytest

import discmax
from discmax.pipeline.job.scheduler import Scheduler
from discmax.pipeline.job.search import Search
from discmax.pipeline.store.block_file import EVERYTHING
from discmax.pipeline.store.checkpoints import add_checkpoints, checkpoint_rows, with_checkpoints
from discmax.pipeline.store.segments import read_segments, segments_in
from discmax.pipeline.tables.folder import Folder
from discmax.pipeline.verify import verify
from tests.support import boards
from tests.support.running import cli, cli_subprocess, table, write_boards

pytestmark = pytest.mark.usefixtures("here", "node_clock")

IMAGES = list(boards.symmetric(boards.HARD))


def write_hard(name="hard.obf", images=IMAGES):
    Path(name).write_text("".join(f"{board} X\n" for board in images))


def stored_bytes(folder):
    return sum(path.stat().st_size for path in Path("out/_work", folder).glob("*"))


def test_many_copies_of_a_bounded_question_share_one_checkpoint():
    write_hard(images=[boards.VERY_HARD] * 260_000)
    assert discmax.run("hard.obf", "out", 12, time_limit=0.1).bounded == 260_000
    assert stored_bytes("answers") < 1000 < stored_bytes("checkpoints") < 100_000


def test_checkpoints_go_once_they_are_solved_or_of_another_version(monkeypatch):
    monkeypatch.setattr("discmax.pipeline.store.checkpoints._BYTES_AT_ONCE", 2000)
    write_hard()
    Path("easy.obf").write_text(f"{boards.START} X")
    discmax.run("hard.obf", "out", 7, time_limit=1e-9)
    assert set(table("out").status) == {"bounded"}
    discmax.run("easy.obf", "out", 1, overwrite=True)
    assert sum(int(path.name.split("-")[2]) for path in Path("out/_work/checkpoints").iterdir()) == 8
    shutil.copytree("out", "another")
    assert discmax.run("hard.obf", "out", 7, overwrite=True).exact == 8
    monkeypatch.setattr("discmax.pipeline.store.checkpoints.SOURCE_DIGEST", "0" * 16)
    discmax.run("easy.obf", "another", 1)
    assert not [*Path().glob("*/_work/checkpoints")]


@pytest.mark.slow
@pytest.mark.parametrize("size", [100, 50_000])
def test_checkpoints_come_in_pieces_of_some_megabytes_however_large_each_is(size):
    write_boards(count=2000, empties=[30])
    discmax.run("in.obf", "out", 2)
    folder = Folder.with_results("out")
    answers = read_segments(segments_in(folder.answers), EVERYTHING)[0]
    add_checkpoints(folder.checkpoints, checkpoint_rows(answers, dict.fromkeys(range(2000), bytes(size))))
    pieces = list(with_checkpoints(answers, segments_in(folder.checkpoints), EVERYTHING, []))
    assert sum(len(piece["checkpoint"].drop_null()) for piece in pieces) == 2000
    assert (max(piece.nbytes for piece in pieces) < 12 * 2**20, len(pieces) == 1) == (True, size == 100)


def test_a_checkpoint_is_true_without_its_answer():
    write_hard(images=[boards.HARD])
    discmax.run("hard.obf", "out", 9, time_limit=1e-9)
    shutil.copytree("out", "older")
    discmax.run("hard.obf", "out", 9, time_limit=1.5)
    assert table("older").lower_bound[0] < table("out").lower_bound[0] <= table("out").upper_bound[0]
    shutil.rmtree("older/_work/checkpoints")
    shutil.copytree("out/_work/checkpoints", "older/_work/checkpoints")
    discmax.run("hard.obf", "older", 9, time_limit=1e-9)
    assert table("older").lower_bound[0] >= table("out").lower_bound[0]
    assert verify("older").faults == []


def test_a_damaged_checkpoint_is_named_and_costs_only_time(capsys):
    write_hard(images=[boards.HARD])
    discmax.run("hard.obf", "out", 7, time_limit=1e-9)
    (checkpoint,) = Path("out/_work/checkpoints").iterdir()
    os.truncate(checkpoint, checkpoint.stat().st_size // 2)
    assert f"{checkpoint} is damaged" in verify("out").faults[0]
    assert discmax.run("hard.obf", "out", 7).exact == 1
    assert f"{checkpoint} is damaged" in capsys.readouterr().err


def test_an_estimate_counts_the_checkpoints():
    write_hard()
    estimate = discmax.estimate("hard.obf", "out", 9, time_limit=0.02)
    discmax.run("hard.obf", "out", 9, time_limit=0.02)
    assert estimate.peak_bytes > estimate.stored_bytes > stored_bytes("checkpoints") * 0.8 > 3000


def test_an_estimate_shows_how_long_it_will_take_itself(monkeypatch, capsys):
    write_hard()
    monkeypatch.setattr("discmax.pipeline.support.progress._SECONDS_BETWEEN_LINES", 0)
    discmax.estimate("hard.obf", "out", 2)
    assert set(re.findall("Searching a sample: [0-9]+ of (.*)", capsys.readouterr().err)) == {"20 seconds"}


def run_for(steps, monkeypatch):
    """Each step searches one question."""
    step, left = Search.step, iter(range(steps))

    def step_or_stop(search, *arguments):
        if next(left, None) is None:
            raise discmax.Stopped
        step(search, *arguments)

    with monkeypatch.context() as patch, pytest.raises(discmax.Stopped):
        patch.setattr(Search, "step", step_or_stop)
        patch.setattr(
            "discmax.pipeline.job.scheduler.Scheduler._take",
            lambda scheduler, _, take=Scheduler._take: take(scheduler, 1),
        )
        discmax.run("hard.obf", "out", 9, time_limit=1e-9)


def test_unseen_questions_go_first_and_progress_never_goes_back(monkeypatch):
    write_hard()
    seen = []
    for steps in (3, 0, 2, 4):
        run_for(steps, monkeypatch)
        first, second, *_ = cli("status", "out").stdout.splitlines()
        rows = table("out")
        assert f"0 exact, 0 no_line, {len(rows)} bounded" in second
        seen.append((first.split(" done")[0], len(rows), int((rows.seconds > 0.015).sum())))
    assert seen == [
        (f"interrupted: {done} of 8 questions", done, again)
        for done, again in ((3, 0), (3, 0), (5, 0), (8, 1))
    ]


def test_status_gives_the_counts_of_tables_that_this_run_has_not_written(monkeypatch):
    write_hard()
    discmax.run("hard.obf", "out", 1)
    step, said = Search.step, []
    monkeypatch.setattr(
        Search, "step", lambda *each: (said.append(cli_subprocess("status", "out").stdout), step(*each))
    )
    discmax.run("hard.obf", "out", "1-2")
    assert said[0].startswith("running: 8 of 16 questions done")
    assert "8 exact" in said[0]
