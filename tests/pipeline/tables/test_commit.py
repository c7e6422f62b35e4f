"""Putting new tables in place: a crash at any step is healed, and nothing is left behind."""

import os
import shutil
import tempfile
from pathlib import Path

import pytest

import discmax
from discmax.pipeline.job.search import Search
from discmax.pipeline.job.write import write_parts
from discmax.pipeline.verify import verify
from tests.support import boards, steps
from tests.support.running import cli, in_small_pieces, table, write_boards

pytestmark = pytest.mark.usefixtures("here")


@pytest.mark.slow_unless(name="a wider run")
@pytest.mark.parametrize("name", steps.SCENARIOS)
def test_a_run_that_ends_at_any_step_is_healed(name):
    """A copy of the folder before a step is what a kill there would leave.

    benchmarks/kills.py takes every step of every scenario.
    """
    scenario, copies = steps.SCENARIOS[name], []
    old = steps.start(scenario)

    def copy():
        copies.append(f"step{len(copies)}")
        if Path("out").exists():
            shutil.copytree("out", copies[-1])

    with steps.before_each_step(copy):
        scenario.run("out", **scenario.then)
    assert len(copies) > 8
    stride = 1 if name in ("many parts to many", "a migration of format 2") else 4
    for each in copies[len(name) % stride :: stride]:
        steps.restore(each)
        steps.check_what_is_left(scenario, old, "clean")


@pytest.mark.slow
def test_after_a_kill_between_two_tables_status_and_verify_know():
    scenario = steps.SCENARIOS["a wider run"]
    old = steps.start(scenario)
    for step in range(4, 20):
        assert steps.killed_at("a wider run", step)
        if set(table("out", "moves").n) == {1, 2}:
            break
    assert set(table("out").n) == {1}
    for command in ("status", "verify"):
        done = cli(command, "out")
        assert (done.returncode, "out/moves is not as the manifest lists it" in done.stdout) == (1, True)
    steps.check_what_is_left(scenario, old, "clean")


def test_a_folder_is_synced_after_a_rename_and_before_the_old_files_go(monkeypatch):
    write_boards()
    with in_small_pieces():
        discmax.run("in.obf", "out", 1)
    unsynced, deleted, replace, fsync, unlink = set(), [], os.replace, os.fsync, os.unlink

    def replacing(source, target):
        replace(source, target)
        if "scratch" not in str(target):
            unsynced.add(Path(target).parent.stat().st_ino)

    def syncing(descriptor):
        fsync(descriptor)
        unsynced.discard(os.fstat(descriptor).st_ino)

    def unlinking(path, **options):
        if str(path).endswith((".segment", ".parquet")) and not options:
            deleted.append(path)
            assert not unsynced
        unlink(path, **options)

    for name, function in (("replace", replacing), ("fsync", syncing), ("unlink", unlinking)):
        monkeypatch.setattr(os, name, function)
    with in_small_pieces():
        discmax.run("in.obf", "out", "1-3")
    assert deleted
    assert not unsynced


def test_the_lock_is_closed_before_its_folder_is_removed(monkeypatch):
    open_at_removal, rmdir = [], os.rmdir

    def removing(path, **options):
        if Path(path).name == "_work":
            descriptors = Path("/proc/self/fd").iterdir()
            open_at_removal.append(any("discmax.lock" in os.path.realpath(each) for each in descriptors))
        rmdir(path, **options)

    monkeypatch.setattr(os, "rmdir", removing)
    Path("in.csv").write_text(f"board,rules\n{boards.START} X,passes\n")
    with pytest.raises(discmax.Refused, match="passes=True"):
        discmax.run("in.csv", "out", 1)
    assert (open_at_removal, Path("out").exists()) == ([False], False)


def test_a_refused_publish_leaves_no_drafts(monkeypatch):
    write_boards()
    discmax.run("in.obf", "out", 1)
    part, step, drafts = Path("out/positions/part-00000.parquet"), Search.step, []

    def step_and_look(search, *arguments):
        drafts.extend(Path("out/_work/scratch").rglob("*.parquet"))
        step(search, *arguments)

    def change_the_part(*arguments, write=write_parts):
        table("out").assign(mine=1).to_parquet(part)
        return write(*arguments)

    monkeypatch.setattr(Search, "step", step_and_look)
    monkeypatch.setattr("discmax.pipeline.job.publish.write_parts", change_the_part)
    monkeypatch.setattr("discmax.pipeline.job.publish.Publisher.is_due", True)
    with pytest.raises(discmax.Refused, match="was changed"):
        discmax.run("in.obf", "out", "1-2")
    assert ("mine" in table("out"), drafts) == (True, [])


@pytest.mark.parametrize("linked", ["_work", "positions"])
def test_a_folder_that_is_linked_to_another_file_system(linked):
    write_boards()
    discmax.run("in.obf", "out", 1)
    shutil.rmtree("out/games")
    with tempfile.TemporaryDirectory(dir="/dev/shm") as elsewhere:
        Path("out", linked).symlink_to(shutil.move(Path("out", linked), elsewhere))
        assert discmax.run("in.obf", "out", "1-2").searched == 6
        assert (len(table("out")), verify("out", sample=0).faults) == (12, [])
