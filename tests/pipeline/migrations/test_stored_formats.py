"""tests/format_1 and its kin stand for what users have stored. Never write a released one again."""

import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import discmax
from discmax.pipeline.verify import verify
from discmax.pipeline.views.report.page import report
from tests.support.running import ROOT, assert_same_answers, cli, contents, table, write_boards
from tests.support.steps import TABLES

pytestmark = pytest.mark.usefixtures("here")

BOUNDED = {"n": "2,9", "passes": True, "player": "white", "count_lines": True, "time_limit": 1e-9}


def stored(version):
    shutil.copytree(ROOT / "tests" / f"format_{version}", ".", dirs_exist_ok=True)


@pytest.mark.parametrize(
    ("version", "out"),
    [
        (1, "out"),
        (1, "bounded"),
        (1, "killed"),
        (2, "out"),
        (2, "parts"),
        (3, "out"),
        (4, "out"),
        (4, "parts"),
    ],
)
def test_a_stored_folder_is_read_as_it_is(version, out):
    stored(version)
    before = contents(out)
    assert cli("status", out).stdout.startswith("interrupted" if out == "killed" else "finished")
    assert "Start" in str(discmax.show(out))
    assert "Largest gains" in report(out)
    assert verify(out, sample=5).faults == []
    assert contents(out) == before


@pytest.mark.parametrize(
    "lost", [(), ("_work",), ("positions", "moves")], ids=["whole", "no store", "no tables"]
)
@pytest.mark.parametrize(
    ("version", "out"), [(1, "out"), (2, "out"), (2, "parts"), (3, "out"), (4, "out"), (4, "parts")]
)
def test_a_finished_folder_resumes_whole(version, out, lost):
    stored(version)
    before = {name: table(out, name) for name in (*TABLES, "runs")}
    for name in lost:
        shutil.rmtree(Path(out, name))
    summary = discmax.run("in", out, "1,3", plies="2,last")
    assert (summary.searched, summary.reused) == (0, 12)
    for name, rows in before.items():
        assert len(rows)
        pd.testing.assert_frame_equal(table(out, name)[rows.columns][: -1 if name == "runs" else None], rows)
    assert not list(Path(out).rglob("*.arrows"))
    assert verify(out, sample=5).faults == []


@pytest.mark.parametrize("lost", ["nothing", "_work", "positions"])
def test_perfect_play_in_format_3_resumes_whole(lost):
    stored(3)
    before = table("perfect")
    assert (verify("perfect").faults, before.loss.max() > 0) == ([], True)
    shutil.rmtree(Path("perfect", lost), ignore_errors=True)
    assert (
        discmax.run("whole-games.txt", "perfect", perfect=True, plies="52-54", player="white").searched == 0
    )
    pd.testing.assert_frame_equal(table("perfect")[before.columns], before)
    assert table("perfect").outcome.notna().all()


@pytest.mark.parametrize("lost", ["nothing", "_work", "positions"])
def test_a_review_in_format_4_resumes_whole(lost):
    stored(4)
    before = {name: table("review", name) for name in TABLES}
    assert (verify("review").faults, set(before["positions"].status)) == ([], {"exact", "outcome"})
    assert (before["games"].turning_ply.count() > 0, before["games"].rating.sum() > 0) == (True, True)
    shutil.rmtree(Path("review", lost), ignore_errors=True)
    options = {"perfect": True, "outcome": True, "empties": "0-9", "keep": ["rating:int"]}
    assert discmax.run("rated.csv", "review", **options).searched == 0
    for name, rows in before.items():
        pd.testing.assert_frame_equal(table("review", name)[rows.columns], rows)


@pytest.mark.parametrize("lost", ["nothing", "_work", "positions"])
@pytest.mark.parametrize("version", [3, 4])
def test_wipe_outs_resume_whole(version, lost):
    stored(version)
    before = table("wipe_out")
    assert (verify("wipe_out").faults, set(before.status)) == ([], {"exact", "no_line"})
    shutil.rmtree(Path("wipe_out", lost), ignore_errors=True)
    assert discmax.run("whole-games.txt", "wipe_out", 5, wipe_out=True, plies="2,40").searched == 0
    pd.testing.assert_frame_equal(table("wipe_out")[before.columns], before)


def test_bounded_rows_of_format_1_go_on_from_where_they_were(capsys):
    stored(1)
    before = table("bounded")
    open_rows = ~before.all_counted & (before.best_lines != 1_000_000).fillna(True)
    assert (before.status == "bounded").any()
    summary = discmax.run(["in", "hard.obf"], "bounded", plies="2,last", quiet=True, **BOUNDED)
    after = table("bounded")[before.columns]
    said = [line[21:] for line in capsys.readouterr().err.splitlines()]
    assert said == ["WARNING The input has 1 error:", f"WARNING   {summary.first_errors[0]}"]
    assert summary.searched == open_rows.sum()
    pd.testing.assert_frame_equal(after[~open_rows], before[~open_rows])
    assert (after.nodes > before.nodes)[open_rows].all()
    assert (after.upper_bound <= before.upper_bound).all()
    assert (after.lower_bound.fillna(-1) >= before.lower_bound.fillna(-1)).all()


def test_the_journals_of_a_killed_run_are_not_searched_again():
    stored(1)
    assert set(table("killed").n) == {1}
    for out, searched in (("killed", 2), ("clean", 18)):  # two have no first move, and so had no journal
        assert discmax.run("in", out, "1,3,4", plies="2,last", each_move=True).searched == searched
    assert_same_answers("killed", "clean")


def rewrite_answers(path, column, change):
    rows = pa.ipc.open_stream(Path(path).read_bytes()).read_all()
    changed = pa.array(map(change, rows[column].to_pylist()), rows[column].type)
    with pa.ipc.new_stream(path, rows.schema) as writer:
        writer.write_table(rows.set_column(rows.schema.get_field_index(column), rows.field(column), changed))


def one_less(bounds):
    values = np.frombuffer(bounds, np.int8)
    return (values - (values > 0)).astype(np.int8).tobytes()


@pytest.mark.parametrize(
    ("column", "change"),
    [
        ("best", lambda _: -1),
        ("best", lambda best: best + 1),
        ("upper", one_less),
        ("line", lambda line: line[::-1]),
    ],
    ids=["no line", "too high", "bounds too low", "another line"],
)
@pytest.mark.parametrize(("out", "file"), [("out", "answers"), ("killed", "journal-1")])
def test_what_format_1_stored_is_checked(out, file, column, change, capsys):
    stored(1)
    rewrite_answers(f"{out}/_work/{file}.arrows", column, change)
    for each in (out, "clean"):
        discmax.run("in", each, "1,3", plies="2,last", each_move=True)
    assert "is damaged" in capsys.readouterr().err
    assert_same_answers(out, "clean")
    assert table(out, "moves").equals(table("clean", "moves"))


@pytest.mark.parametrize("newer", ["no seal", "our seal", "its own seal"])
def test_a_newer_format_is_refused_even_without_its_work_folder(newer):
    write_boards()
    discmax.run("in.obf", "out", 1)
    shutil.rmtree("out/_work")
    (part,) = Path("out/positions").iterdir()
    if newer == "no seal":
        pq.write_table(pq.read_table(part).replace_schema_metadata({"discmax.format": "9"}), part)
    else:
        data = re.sub(rb"(discmax.format\x18\x01)[0-9]", rb"\g<1>9", part.read_bytes())
        part.write_bytes(data if newer == "our seal" else re.sub(rb"seal [0-9]", b"seal 9", data))
    before = part.read_bytes()
    with pytest.raises(discmax.Refused, match="newer format 9"):
        discmax.run("in.obf", "out", 1, overwrite=True)
    assert (cli("status", "out").returncode, part.read_bytes(), Path("out/_work").exists()) == (
        2,
        before,
        False,
    )


@pytest.mark.parametrize("store", ["kept", "lost"])
def test_moves_that_a_later_run_wrote_under_other_rules_are_not_believed(store):
    stored(1)
    part = Path("killed/moves/part-00000.parquet")
    rows = pq.read_table(part).to_pandas()
    lowest = rows.groupby(["board", "to_move"]).max_discs.transform("max") > rows.max_discs
    rows.loc[lowest | (rows.index == 0), ["max_discs", "lower_bound", "upper_bound"]] += 1
    schema = pq.read_schema(part)
    pq.write_table(
        pa.Table.from_pandas(rows, schema).replace_schema_metadata(schema.metadata), part, compression="zstd"
    )
    if store == "lost":
        shutil.rmtree("killed/_work")
    searched = [
        discmax.run("in", out, 1, plies="2,last", each_move=True).searched for out in ("killed", "clean")
    ]
    assert (searched[0] == 0) == (store == "kept")
    assert table("killed", "moves").equals(table("clean", "moves"))
