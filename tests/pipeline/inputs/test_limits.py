"""Input at and past the stated limits. benchmarks/memory.py measures what the largest of it costs."""

import json
import subprocess
from pathlib import Path

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import discmax
from discmax.pipeline.inputs import document
from discmax.pipeline.inputs.tables import parquet, xlsx
from tests.support import boards, forms
from tests.support.running import source, table, values

pytestmark = pytest.mark.usefixtures("here")

GGF = "(;GM[Othello]BO[8 " + boards.START.replace("X", "*") + " *]PC[{}]B[f5];)\n"
ONE_GAME = {
    "a.pgn": '[Event "{}"]\n\n1. f5 *\n\n',
    "a.ggf": GGF,
    "a.sgf": "(;GM[2]SZ[8]EV[{}];B[f5])\n",
    "a.jsonl": '{{"moves": "f5d6", "event": "{}"}}\n',
}


def read(name):
    discmax.run(name, "out", 1, plies="last", to_move="black", quiet=True)
    return table("out", "errors")


@pytest.mark.parametrize("name", [*ONE_GAME, "a.csv", "a.parquet"])
def test_a_games_text_has_a_limit(name):
    events = ["é" * 10_000, "é" * 10_001, "short"]
    if name in ONE_GAME:
        Path(name).write_text("".join(map(ONE_GAME[name].format, events)), encoding="utf-8")
    else:
        getattr(pd.DataFrame({"moves": "f5d6", "event": events}), f"to_{name[2:]}")(name, index=False)
    errors = read(name)
    assert (list(errors.record), list(errors.message)) == (
        [2],
        ["its event is longer than 10,000 characters"],
    )
    assert list(table("out", "games").event) == events[::2]


def test_a_label_has_a_limit_among_rows_that_are_read_as_arrays():
    labels = ["x" * 10_001 if at == 100 else "x" for at in range(200)]
    pd.DataFrame({"board": f"{boards.START} X", "label": labels}).to_parquet("a.parquet")
    assert (list(read("a.parquet").record), len(table("out"))) == ([101], 199)


@pytest.mark.parametrize(("column", "rows"), [("event", 0), ("unused", 20)])
def test_a_parquet_column_of_huge_cells_is_never_unpacked(column, rows, monkeypatch):
    monkeypatch.setattr(parquet, "_MOST_COLUMN_BYTES", 10_000)
    pq.write_table(
        pa.table({"moves": ["f5d6"] * 20, column: [f"{at:1000}" for at in range(20)]}), "a.parquet"
    )
    sample, sampled = parquet._sample, []
    monkeypatch.setattr(
        parquet, "_sample", lambda file, field: sampled.append(field.name) or sample(file, field)
    )
    assert all("the column 'event' unpacks to over" in message for message in read("a.parquet").message)
    assert (len(table("out")), set(sampled)) == (rows, {"moves"})


@pytest.fixture
def small_pieces(monkeypatch):
    for module in ("document", "window", "tables.json_rows", "games.ggf", "games.sgf"):
        monkeypatch.setattr(f"discmax.pipeline.inputs.{module}.MAX_LINE_LENGTH", 200)
    monkeypatch.setattr(document, "_PIECE_BYTES", 97)


@pytest.mark.parametrize("name", ["a.ggf", "a.sgf", "one line.json", "many lines.json"])
def test_records_are_read_through_a_window_on_the_text(name, small_pieces):
    events = [f"\N{GRINNING FACE} {at}" for at in range(60)]
    games = [{"moves": "f5d6", "event": event} for event in events]
    as_json = json.dumps(games, ensure_ascii=False, indent=1 if "many" in name else None)
    Path(name).write_text("".join(map(ONE_GAME[name].format, events)) if name in ONE_GAME else as_json)
    assert (len(read(name)), list(table("out", "games").event)) == (0, events)
    assert max(len(piece) for _, piece in document.Document(name, source(name).open).pieces()) < 400


@pytest.mark.parametrize("lines", [50, 500])
@pytest.mark.parametrize("name", ["a.ggf", "a.sgf", "a.json"])
def test_a_record_of_many_lines_has_a_limit(name, lines, small_pieces):
    events = ["first", "long\n" * lines]
    games = [{"moves": "f5d6", "notes": event.split()} for event in events]
    Path(name).write_text(
        "".join(map(ONE_GAME[name].format, events)) if name in ONE_GAME else json.dumps(games, indent=1)
    )
    errors = read(name)
    assert all("is longer than 200 characters" in message for message in errors.message)
    assert (values(errors.line), len(table("out"))) == ([8 if name == "a.json" else 2], 1)


def test_folders_nested_deeper_than_python_recurses():
    deep = "in" + "/a" * 1100
    subprocess.run(["mkdir", "-p", deep], check=True)
    try:
        Path(deep, "in.obf").write_text(f"{boards.START} X")
        assert discmax.run("in", f"{deep}/b{'/b' * 5}", 1).exact == 1
    finally:
        subprocess.run(["rm", "-r", "in"], check=True)  # which pytest could not


def test_a_zip_member_of_a_very_long_name_is_refused():
    Path("a.zip").write_bytes(forms.zipped({"a/" * 30_000 + "a.obf": f"{boards.START} X"}))
    assert list(read("a.zip").message) == ["a member of the archive has a name of over 1,000 characters"]


def test_blank_cells_far_out_in_a_workbook_are_not_visited(monkeypatch):
    book, seen, text = openpyxl.Workbook(), [], xlsx._text
    for row in range(1, 21):
        book.active.cell(row, 1, f"{boards.START} X")
        book.active.cell(row, 16_384).number_format = "0.0"
    book.save("a.xlsx")
    monkeypatch.setattr(xlsx, "_text", lambda value: seen.append(value) or text(value))
    assert (len(read("a.xlsx")), len(table("out")), len(seen)) == (0, 20, 40)


def test_a_huge_file_is_refused_without_ray():
    with Path("huge.obf").open("wb") as file:
        file.truncate(10**10)
    assert ("larger than 256 MiB" in read("huge.obf").message[0], table("out", "runs").workers[0]) == (
        True,
        0,
    )
