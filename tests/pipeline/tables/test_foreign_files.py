"""Nobody else's file in the output folder is touched."""

import shutil
from pathlib import Path

import pandas as pd
import pyarrow.parquet as pq
import pytest

import discmax
from discmax.pipeline.views.report.page import report
from tests.support import steps
from tests.support.running import before_the_search, contents, table, write_boards

pytestmark = pytest.mark.usefixtures("here")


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
@pytest.mark.parametrize("stored", ["format 1", "the current format"])
def test_a_part_that_the_user_has_changed_is_never_overwritten(change, stored):
    scenario = steps.SCENARIOS["a migration"]
    scenario.prepare()
    if stored == "the current format":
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


def test_a_strangers_work_folder_is_not_taken_for_ours():
    write_boards()
    Path("mine/_work/scratch").mkdir(parents=True)
    Path("mine/_work/manifest.json").write_text('{"my": 1}')
    with pytest.raises(discmax.Refused, match="did not write it"):
        discmax.run("in.obf", "mine", 1)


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
