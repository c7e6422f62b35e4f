"""Parquet, workbooks and JSON, as other programs save them."""

import json
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import discmax
from tests.support import forms
from tests.support.forms import BLACK_S, WHITE_T, S, T, read
from tests.support.running import table

pytestmark = pytest.mark.usefixtures("here")


def save(name, rows):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    pd.DataFrame(rows).to_parquet(name)


def test_the_folders_of_a_partitioned_table_are_columns():
    rows = pd.DataFrame(
        {"board": [S, T] * 100, "to_move": ["black", "white"] * 100, "n": [2, 1] * 100, "year": 7}
    )
    rows.to_parquet("in", partition_cols=["year", "to_move", "n"])
    for inputs, expected in (
        ("in", {(S, "black", 2), (T, "white", 1)}),
        ("in/year=7/to_move=white", {(T, "white", 1)}),
    ):
        discmax.run(inputs, "out", to_move="black", overwrite=True)
        assert set(table("out")[["board", "to_move", "n"]].itertuples(index=False)) == expected


@pytest.mark.parametrize(
    ("folder", "board", "cause"),
    [
        ("rules=passes", f"{T} O", "pass --passes"),
        ("player=black", f"{T} O", "pass --player black"),
        ("to_move=black", f"{T} O", "but its folder's name says black"),
        ("to_move=1", T, "the folder 'to_move=1'"),
        ("trait=white", T, "the folder 'trait=white'"),
    ],
)
@pytest.mark.parametrize("rows", [1, 200])
def test_a_folders_name_is_never_overridden(folder, board, cause, rows):
    save(f"in/{folder}/part-0.parquet", {"board": [board] * rows})
    try:
        found, messages = read("in", to_move="black")
    except discmax.Refused as refusal:
        found, messages = [], [refusal.message]
    assert (found, cause in messages[0]) == ([], True)


def test_a_folder_of_parts_is_read_as_pandas_reads_it():
    for name in ("part-0", "_temporary/0/part-0", "_old", "_staging/part-0", ".part-0"):
        save(f"in/{name}.parquet", {"board": [f"{T} O"]})
    pq.write_table(pq.read_table("in/part-0.parquet")[:0], "in/part-1.parquet")
    Path("in/_SUCCESS").touch()
    assert (read("in"), len(pd.read_parquet("in"))) == (([WHITE_T], []), 1)
    Path("in/_delta_log").mkdir()
    with pytest.raises(discmax.Refused, match="in is a Delta table"):
        read("in")


def test_parquet_columns_that_python_cannot_convert():
    far = pa.array([10**7], pa.int32()).cast(pa.date32())
    not_text = pa.Array.from_buffers(pa.string(), 1, pa.array([b"\xff"]).buffers())
    pq.write_table(
        pa.table({"moves": [["f5", "d6", "c3"]], "seen": far, "date": far, "note": not_text}), "a.parquet"
    )
    assert read("a.parquet") == ([WHITE_T], [])


def test_a_side_inside_a_parquet_struct_is_not_overridden():
    pq.write_table(pa.table({"board": [T], "meta": [{"round": 3, "to_move": "white"}]}), "a.parquet")
    assert ["'meta.to_move'" in message for message in read("a.parquet", to_move="black")[1]] == [True]


def test_a_workbook():
    boards_sheet = [
        ["Our club"],
        [],
        ["id", "board", "to_move", "n"],
        [1, T, "white", 2.0],
        [2, "#NAME?", "black", 1],
    ]
    bits_sheet = [
        ["black_bits", "white_bits", "to_move"],
        [forms.bits(S, "X"), forms.bits(S, "O"), "b"],
        [2**60 + 1, 0, "b"],
    ]
    Path("a.xlsx").write_bytes(forms.workbook(Notes=[["Made in 2025"]], Boards=boards_sheet, Bits=bits_sheet))
    found, (spoilt, rounded) = read("a.xlsx")
    assert (found, "sheet 'Boards': a spreadsheet took" in spoilt, "lost squares" in rounded) == (
        [WHITE_T, BLACK_S],
        True,
        True,
    )


def test_json_in_a_folder_is_read_only_if_it_is_a_table():
    Path("in").mkdir()
    files = {
        "a.json": f'[{{"board": "{T} O"}}]',
        "package.json": '{"name": "boards"}',
        "list.json": "[1, 2]",
        "empty.json": "",
    }
    for name, text in files.items():
        Path("in", name).write_text(text)
    summary = discmax.run("in", "out", 1)
    assert (summary.files, summary.skipped_files, summary.exact, summary.errors) == (1, 3, 1, 0)
    Path("in/b.obf").write_text(f"{S} X")
    Path("in/a.json").write_text(files["a.json"][:30])
    with pytest.raises(discmax.Refused, match=r"a\.json"):
        discmax.run("in", "out", 1)


def test_a_json_array_may_be_one_long_line():
    Path("a.json").write_text(json.dumps([{"board": f"{T} O", "note": "x" * 1000}] * 1100))
    assert read("a.json") == ([WHITE_T] * 1100, [])
