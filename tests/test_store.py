"""Slips and damage: no answer is lost, none is invented, and nobody else's file is touched."""

import os
import random
import shutil
import signal
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import discmax
from pipeline.job.search import Search
from pipeline.job.write import write_parts
from pipeline.output.block_file import SortedBlockFile, encode_blocks
from pipeline.output.keys import _mixed, distinct, key_table
from pipeline.storage import StoragePath
from pipeline.verify import verify
from pipeline.views.report import report
from tests import boards, damage, steps, writers
from tests.support import before_the_search, cli, in_small_pieces, table, write_boards

pytestmark = pytest.mark.usefixtures("here")

WTHOR = writers.wthor(writers.random_games(1, 5))
SHEET = f"board,to_move\n{boards.START},black\n{boards.HARD},white\n".encode()


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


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
    with pytest.raises(discmax.Refused, match="The last run had --plies 2,last -n 1,2") as refusal:
        discmax.run("in", "out", overwrite=overwrite)
    assert "--overwrite" not in str(refusal.value)
    assert contents("out") == before


def test_a_run_with_no_rows_never_replaces_tables_that_have_some():
    Path("games.txt").write_text("f5d6c3\n")
    discmax.run("games.txt", "out", 1, plies=2)
    with pytest.raises(discmax.Refused, match="this run has no rows"):
        discmax.run("games.txt", "out", 1, plies=30, overwrite=True)
    assert len(table("out")) == 1


@pytest.mark.parametrize("name", damage.FOLDERS)
def test_damage_changes_no_row(name):
    damage.prepare(name)
    assert len({damage.damage_round(name, seed)[0] for seed in range(12)}) > 2


def test_only_the_damaged_block_is_searched_again(capsys):
    Path("in.obf").write_text(
        boards.as_obf(boards.scattered(random.Random(seed), 30) for seed in range(3000))
    )
    questions = discmax.run("in.obf", "out", 1).questions
    before = table("out")
    for name in ("positions", "moves"):
        shutil.rmtree(f"out/{name}")
    (segment,) = Path("out/_work/answers").iterdir()
    data = bytearray(segment.read_bytes())
    data[len(data) // 2] ^= 1
    segment.write_bytes(data)
    assert (questions, discmax.run("in.obf", "out", 1).searched) == (3000, 1024)
    assert f"{segment} is damaged" in capsys.readouterr().err
    assert table("out").max_discs.equals(before.max_discs)


@pytest.mark.parametrize("rerun", ["time limit", "Ctrl-C"])
@pytest.mark.parametrize("loss", ["cut", "answers", "_work", "_work and moves", "an older store"])
def test_a_proved_row_never_gives_way(loss, rerun, monkeypatch):
    write_boards(empties=range(25, 40))
    discmax.run("in.obf", "out", 6, time_limit=1e-9)
    shutil.copytree("out/_work", "older")
    discmax.run("in.obf", "out", 6, count_lines=True)
    before, moves = table("out"), table("out", "moves")
    (segment,) = Path("out/_work/answers").iterdir()
    if loss == "cut":
        os.truncate(segment, segment.stat().st_size // 2)
    else:
        shutil.rmtree("out/_work/answers" if loss == "answers" else "out/_work")
    if loss == "_work and moves":
        shutil.rmtree("out/moves")
    if loss == "an older store":
        shutil.copytree("older", "out/_work")
    if rerun == "time limit":
        assert discmax.run("in.obf", "out", "6-7", time_limit=1e-9).reused == 6
    else:
        before_the_search(monkeypatch, lambda: signal.raise_signal(signal.SIGINT))
        with pytest.raises(discmax.Stopped):
            discmax.run("in.obf", "out", "6-7")
    pd.testing.assert_frame_equal(table("out").query("n == 6").reset_index(drop=True), before)
    assert "moves" in loss or table("out", "moves").query("n == 6").reset_index(drop=True).equals(moves)
    assert verify("out", sample=0).faults == []


@pytest.mark.parametrize("name", ["mine.parquet", "part-00001.parquet", "sub/part-00000.parquet"])
@pytest.mark.parametrize("how", ["pandas", "pyarrow", "a copy"])
def test_a_file_of_the_users_in_a_table_is_never_deleted(name, how):
    write_boards()
    discmax.run("in.obf", "out", 1)
    ours, mine = Path("out/moves/part-00000.parquet"), Path("out/moves", name)
    mine.parent.mkdir(exist_ok=True)
    if how == "pandas":
        pd.read_parquet(ours)[:3].to_parquet(mine)
    else:
        pq.write_table(pq.read_table(ours)[:3], mine) if how == "pyarrow" else shutil.copy(ours, mine)
    before = contents("out")
    with pytest.raises(discmax.Refused, match=f"out/moves/{name.split('/')[0]} is not discmax's"):
        discmax.run("in.obf", "out", "1-2", overwrite=True)
    assert contents("out") == before


@pytest.mark.parametrize(
    "change",
    [
        lambda rows: rows.append_column("mine", rows["n"]),
        lambda rows: rows.drop_columns("nodes"),
        lambda rows: rows[:2],
    ],
    ids=["a column more", "a column less", "fewer rows"],
)
@pytest.mark.parametrize("stored", ["format 1", "format 2"])
def test_a_part_that_the_user_has_changed_is_never_overwritten(change, stored):
    scenario = steps.SCENARIOS["a migration"]
    scenario.prepare()
    if stored == "format 2":
        scenario.run("out", **scenario.then)
    part = Path("out/positions/part-00000.parquet")
    pq.write_table(change(pq.read_table(part)), part)
    before = contents("out")
    for command in (lambda out: scenario.run(out, **scenario.then, overwrite=True), discmax.show, report):
        with pytest.raises(discmax.Refused, match=f"{part} was changed"):
            command("out")
    assert contents("out") == before
    part.rename("mine.parquet")
    assert scenario.run("out", **scenario.then).searched == 0


def test_a_part_changed_during_the_run_is_not_overwritten_either(monkeypatch):
    write_boards()
    discmax.run("in.obf", "out", 1)
    part = Path("out/positions/part-00000.parquet")
    with monkeypatch.context() as patch, pytest.raises(discmax.Refused, match="was changed"):
        before_the_search(patch, lambda: table("out").assign(mine=1).to_parquet(part))
        discmax.run("in.obf", "out", "1-2")
    assert "mine" in table("out")
    part.unlink()
    assert discmax.run("in.obf", "out", "1-2").searched == 0


@pytest.mark.parametrize("name", steps.SCENARIOS)
def test_a_run_that_ends_at_any_step_is_healed(name):
    """A copy of the folder before each step is what a kill there would leave."""
    scenario, copies = steps.SCENARIOS[name], []
    old = steps.start(scenario)

    def copy():
        copies.append(f"step{len(copies)}")
        if Path("out").exists():
            shutil.copytree("out", copies[-1])

    with steps.before_each_step(copy):
        scenario.run("out", **scenario.then)
    assert len(copies) > 8
    for each in copies:
        steps.restore(each)
        steps.check_what_is_left(scenario, old, "clean")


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
    with pytest.raises(discmax.Refused, match="--passes"):
        discmax.run("in.csv", "out", 1)
    assert (open_at_removal, Path("out").exists()) == ([False], False)


def test_every_bit_of_a_pack_is_checked(here):
    rows = pa.table({"hash": pa.array(range(0, 60, 2), pa.uint64()), "text": list(map(str, range(30)))})
    whole, place = encode_blocks(rows, "hash", block_rows=10), StoragePath.of("file")
    for at in range(len(whole)):
        Path("file").write_bytes(whole[:at] + bytes([whole[at] ^ (1 << at % 8)]) + whole[at + 1 :])
        file = SortedBlockFile(place, rows.schema, "hash")
        file.check_last_index()
        found = file.read().to_pylist()
        assert file.damaged
        assert len(found) >= 20
        assert all(row in rows.to_pylist() for row in found)
    Path("file").write_bytes(whole)
    assert SortedBlockFile(place, rows.schema, "hash").read(range(17, 43))["hash"].to_pylist() == list(
        range(18, 43, 2)
    )


def keys(black, white):
    sides = {name: np.zeros(len(black), np.uint8) for name in ("to_move", "player", "kind")}
    discs = {"black": np.array(black, np.uint64), "white": np.array(white, np.uint64)}
    return key_table(
        {**discs, **sides, "n": np.full(len(black), 3, np.uint8), "passes": np.zeros(len(black), bool)}
    )


def test_questions_that_share_a_hash_are_told_apart():
    inner = _mixed(np.array([1, 2], np.uint64) ^ _mixed(np.array([3 << 3], np.uint64))).tolist()
    both = keys([inner[0], inner[1], inner[0]], [1, 2, 1])
    assert len(set(both["hash"].to_pylist())) == 1
    numbers, firsts = distinct(both)
    assert (numbers[0] == numbers[2] != numbers[1], sorted(firsts)) == (True, [0, 1])


def test_a_strangers_work_folder_is_not_taken_for_ours():
    write_boards()
    Path("mine/_work/scratch").mkdir(parents=True)
    Path("mine/_work/manifest.json").write_text('{"my": 1}')
    with pytest.raises(discmax.Refused, match="did not write it"):
        discmax.run("in.obf", "mine", 1)


@pytest.mark.parametrize("lost", ["positions", "runs"])
def test_the_guards_hold_when_a_table_is_lost(lost):
    write_boards()
    Path("a.wtb").write_bytes(WTHOR)
    discmax.run(["in.obf", "a.wtb"], "out", 1, plies=2)
    shutil.rmtree(f"out/{lost}")
    with pytest.raises(discmax.Refused, match="for lack of --plies"):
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


@pytest.mark.parametrize("ours", ["count_lines", "each_move"])
def test_with_another_runs_store_both_sides_knowledge_is_kept(ours):
    (theirs,) = {"count_lines", "each_move"} - {ours}
    write_boards(empties=range(25, 40))
    discmax.run("in.obf", "out", 4, **{ours: True})
    discmax.run("in.obf", "other", 4, **{theirs: True})
    shutil.rmtree("out/_work")
    shutil.copytree("other/_work", "out/_work")
    assert discmax.run("in.obf", "out", 4).searched == 0
    assert table("out").best_lines.notna().all()
    assert "bounded" not in set(table("out", "moves").status)


def test_a_side_that_is_given_for_the_first_time_may_not_drop_rows():
    Path("in.txt").write_text(boards.as_puzzle(boards.START, 1).partition("\n")[2])
    discmax.run("in.txt", "out", 1)
    with pytest.raises(discmax.Refused, match="--to-move was not given, and now is black"):
        discmax.run("in.txt", "out", 1, to_move="black")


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
    monkeypatch.setattr("pipeline.job.publish.write_parts", change_the_part)
    monkeypatch.setattr("pipeline.job.publish.Publisher.is_due", True)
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


def test_only_our_own_scratch_files_are_deleted():
    write_boards()
    discmax.run("in.obf", "out", 1)
    mine = [Path("out/_work/scratch", name) for name in ("notes.txt", "20261231/notes.txt")]
    left_by_kills = [
        Path("out/_work/scratch", name) for name in ("0a1b2c3d/keys-0-0", f"run-{'0' * 16}/asked-0")
    ]
    for path in (*mine, *left_by_kills):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
    discmax.run("in.obf", "out", "1-2")
    assert set(contents("out/_work/scratch")) == set(mine)
