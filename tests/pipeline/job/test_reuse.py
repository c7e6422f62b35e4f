"""`--reuse`: answers from other folders."""

import shutil
from pathlib import Path

import pyarrow as pa
import pytest

import discmax
from discmax.pipeline.files import StoragePath
from discmax.pipeline.store.segments import add_segment, segments_in
from tests.support.running import ROOT, assert_same_tables, cli, contents, table, write_boards

pytestmark = pytest.mark.usefixtures("here")


@pytest.mark.parametrize("options", [{"n": "1-2"}, {"perfect": True}, {"wipe_out": True, "n": 3}], ids=str)
def test_two_folders_become_one_with_no_search(options):
    for name in "ab":
        write_boards(f"in/{name}.obf", name, empties=range(5, 10))
        write_boards(f"more/{name}.obf", f"more {name}", empties=range(5, 10))
        discmax.run([f"in/{name}.obf", f"more/{name}.obf"], name, **options)
    before = contents("a"), contents("b")
    assert discmax.estimate("in", "both", reuse=["a", "b"], **options).new_questions == 0
    summary = discmax.run("in", "both", reuse=["a", "b"], **options)
    assert (summary.searched, summary.reused) == (0, summary.questions)
    assert (contents("a"), contents("b")) == before
    assert sum(each.rows for each in segments_in(StoragePath.of("both/_work/answers"))) == summary.questions
    discmax.run("in", "clean", **options)
    assert_same_tables("both", "clean")


@pytest.mark.parametrize("lost", [None, "_work"])
@pytest.mark.parametrize("stored", ["format_1/out", "format_2/parts", "format_3/out"])
def test_every_released_format_is_reused_and_left_alone(stored, lost):
    shutil.copytree((ROOT / "tests" / stored).with_name("in"), "in")
    shutil.copytree(ROOT / "tests" / stored, "old", ignore=lambda _, names: {lost}.intersection(names))
    before = contents("old")
    summary = discmax.run("in", "out", "1,3", plies="2,last", reuse="old")
    assert (summary.searched, summary.reused, contents("old")) == (0, 12, before)
    assert table("out").max_discs.equals(table("old").max_discs)


def test_damage_is_named_and_left_out():
    write_boards()
    discmax.run("in.obf", "other", 2)
    (segment,) = Path("other/_work/answers").iterdir()
    data = bytearray(segment.read_bytes())
    data[len(data) // 2] ^= 1
    segment.write_bytes(data)
    done = cli("run", "in.obf", "-n", 2, "-o", "out", "--reuse", "other")
    assert (done.returncode, f"{segment} is damaged" in done.stderr, segment.read_bytes()) == (0, True, data)
    assert (table("out", "runs").searched[0], list(table("out").max_discs)) == (
        6,
        list(table("other").max_discs),
    )


def test_an_answer_whose_line_does_not_reach_it_is_left_out():
    write_boards(count=1, empties=[40])
    discmax.run("in.obf", "other", 2)
    (segment,) = segments_in(store := StoragePath.of("other/_work/answers"))
    rows = segment.open().read()
    add_segment(
        store,
        rows.set_column(rows.column_names.index("lower"), rows.field("lower"), pa.array([60], pa.int8())),
    )
    done = cli("run", "in.obf", "-n", 2, "-o", "out", "--reuse", "other")
    assert "other stored about 1 question is damaged" in done.stderr
    assert list(table("out").max_discs) == list(table("other").max_discs)


def test_resume_reuses_again_and_does_without_a_folder_that_is_gone():
    write_boards("a.obf", 1)
    write_boards("b.obf", 2)
    discmax.run(["a.obf", "b.obf"], "other", 1)
    cli("run", "a.obf", "-n", 1, "-o", "out", "--reuse", "other", "--reuse", "other")
    assert cli("resume", "out", "b.obf").returncode == 0
    assert list(table("out", "runs").searched) == [0, 0]
    shutil.rmtree("other")
    done = cli("resume", "out")
    assert (done.returncode, "--reuse other, which is no longer there" in done.stderr) == (0, True)


def test_a_folder_that_holds_no_results_is_refused():
    write_boards("in/a.obf")
    with pytest.raises(discmax.Refused, match="in is not a folder of discmax's results"):
        discmax.run("in", "out", 1, reuse=["in"])
