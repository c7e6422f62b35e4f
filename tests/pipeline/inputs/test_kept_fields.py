"""`--keep`: the user's own columns, tags and properties."""

import json
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import discmax
from discmax.pipeline.verify import verify
from tests.support import boards
from tests.support.running import cli, in_small_pieces, table, values

pytestmark = pytest.mark.usefixtures("here")

KEEP = ["Rating:int", "share:float", "note"]
GGF_START = f"BO[8 {boards.START.replace('X', '*')} *]"


def sheet(count):
    rows = pd.DataFrame({"moves": "f5d6", "rating": [1850, None] * count, "share": [0.25, None] * count})
    return rows.assign(note=["a, b", None] * count, other=1)


WRITERS = {
    "a.csv": lambda path, count: sheet(count).to_csv(path, index=False),
    "german.csv": lambda path, count: sheet(count).to_csv(path, index=False, sep=";", decimal=","),
    "a.parquet": lambda path, count: sheet(count).to_parquet(path),
    "a.arrow": lambda path, count: sheet(count).to_feather(path),
    "a.xlsx": lambda path, count: sheet(count).to_excel(path, index=False),
    "a.jsonl": lambda path, count: sheet(count).to_json(path, orient="records", lines=True),
    "a.pgn": '[Rating "1850"]\n[Share "0.25"]\n[Note "a, b"]\n[Other "1"]\nf5 d6 *\n\n'
    '[Rating "?"]\nf5 d6 *\n\n',
    "a.ggf": f"(;GM[Othello]RATING[1850.00]SHARE[.25]NOTE[a, b]OTHER[1]{GGF_START}B[f5]W[d6];)\n"
    f"(;GM[Othello]{GGF_START}B[f5]W[d6];)\n",
    "a.sgf": "(;GM[2]RATING[1850]SHARE[2.5e-1]NOTE[a, b]OTHER[1];B[f5];W[d6])\n(;GM[2];B[f5];W[d6])\n",
    "a.txt": "f5d6\nRating: 1850\nShare: 0.25\nNote: a, b\nOther: 1\nf5d6\n",
}


@pytest.mark.parametrize("count", [1, 40], ids=["one by one", "alike"])
@pytest.mark.parametrize("name", WRITERS)
def test_each_format_gives_its_values_in_the_declared_types(name, count):
    writer = WRITERS[name]
    Path(name).write_text(writer * count) if isinstance(writer, str) else writer(name, count)
    summary = discmax.run(name, "out", 1, plies="1-2", keep=KEEP)
    for rows, repeats in ((table("out"), 2), (table("out", "games"), 1)):
        assert list(rows.columns[-3:]) == ["Rating", "share", "note"]
        assert (rows.Rating.dtype, rows.share.dtype) == ("Int64", "float64")
        found = list(zip(*map(values, (rows.Rating, rows.share, rows.note)), strict=True))
        assert found == ([(1850, 0.25, "a, b")] * repeats + [(None, None, None)] * repeats) * count
    assert "left out: 'other'. keep carries one into the tables." in map(str.lower, summary.how_read)


def test_types_do_not_depend_on_the_data_and_parts_without_the_field_have_nulls():
    Path("in/year=2024/club=a%20b").mkdir(parents=True)
    Path("in/year=2024/club=a%20b/games.txt").write_text("f5d6\n" * 8)
    Path("in/boards.csv").write_text(f"board,level,club\n{boards.START} X,,own\n")
    with in_small_pieces():
        discmax.run("in", "out", 1, plies="last", keep=["level:int", "club", "year:int"])
    rows, games = table("out"), table("out", "games")
    assert (rows.level.dtype, rows.level.count()) == ("Int64", 0)
    assert (values(rows.club), values(rows.year)) == (["own"] + ["a b"] * 8, [None] + [2024] * 8)
    assert set(games.year) == set(games.year_input) == {2024}
    assert len({str(pq.read_schema(part)) for part in Path("out/positions").iterdir()}) == 1
    assert verify("out").faults == []
    for command in ("report", "browse"):
        assert cli(command, "out", "-o", "page.html").returncode == 0


def test_a_name_that_the_table_has_gets_a_suffix():
    Path("a.csv").write_text("moves,status,status_input,slot\nf5d6,rated,x,y\n")
    discmax.run("a.csv", "out", 1, plies="last", keep=["moves", "status", "status_input", "slot"])
    assert table("out").iloc[0, -4:].to_dict() == {
        "moves": "f5d6",
        "status_input_input": "rated",
        "status_input": "x",
        "slot": "y",
    }
    assert list(table("out", "games").columns[-4:]) == ["moves_input", "status", "status_input", "slot"]
    assert list(table("out").status) == ["exact"]


@pytest.mark.parametrize(
    ("kept", "cell", "said"),
    [
        ("x:int", "12.5", "its x, '12.5', is not a whole number"),
        ("x:int", "9223372036854775808", "is not a whole number of 64 bits"),
        ("x:int", "1.23457E+17", "is not a whole number"),
        ("x:float", "high", "its x, 'high', is not a number"),
        ("x:float", '"1,850"', "may mark thousands or decimals"),
        ("x", "a" * 10_001, "its x is longer than 10,000 characters"),
    ],
    ids=lambda each: each[:20],
)
def test_a_value_that_does_not_fit_is_an_error_for_its_record(kept, cell, said):
    Path("a.csv").write_text(f"moves,x\nf5d6,1\nf5f6,{cell}\nf5f4,-9223372036854775808\n")
    assert cli("run", "a.csv", "-o", "out", "-n", 1, "--plies", 2, "--keep", kept).returncode == 1
    (error,) = table("out", "errors").itertuples()
    assert (error.record, error.line, said in error.message) == (2, 3, True)
    assert list(table("out").record) == list(table("out", "games").record) == [1, 3]


def test_lists_and_long_texts_are_kept_whole():
    row = {"moves": "f5d6", "times": [1, 2], "meta": {"text": "é" * 5000}}
    Path("in").mkdir()
    Path("in/a.json").write_text(json.dumps([row]))
    pq.write_table(pa.Table.from_pylist([row]), "in/b.parquet")
    discmax.run("in", "out", 1, plies=2, keep=["times", "meta.text"])
    assert table("out")[["times", "meta.text"]].to_numpy().tolist() == [["[1, 2]", "é" * 5000]] * 2


@pytest.mark.parametrize(
    ("keep", "said"),
    [
        (["ratng"], "keep names 'ratng', which no input has. They have 'moves', 'rating'"),
        (["rating", "rating:int"], "two types"),
        ([":int"], "takes NAME, NAME:int or NAME:float"),
        ([3], "takes NAME"),
    ],
)
def test_refusals(keep, said):
    Path("a.csv").write_text("moves,rating\nf5d6,1\n")
    with pytest.raises(discmax.Refused, match=said):
        discmax.run("a.csv", "out", 1, plies=2, keep=keep)
    assert not Path("out").exists()


def test_resume_keeps_the_same_fields_and_a_new_type_drops_no_row():
    Path("a.csv").write_text("moves,my rating\nf5d6,1\nf5f6,high\n")
    cli("run", "a.csv", "-o", "out", "-n", 1, "--plies", 2, "--keep", "my rating")
    Path("b.csv").write_text("moves,My_Rating\nf5f4,3\n")
    assert cli("resume", "out", "b.csv").returncode == 0
    assert list(table("out")["my rating"]) == ["1", "high", "3"]
    with pytest.raises(discmax.Refused, match="would drop: keep was"):
        discmax.run(["a.csv", "b.csv"], "out", 1, plies=2, keep=["my rating:int"])
