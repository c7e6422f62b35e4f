"""Files that look like one thing and mean another. tests/fixtures/saved-cases has one of each kind."""

import json
import random
import resource
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import discmax
from tests.support import boards, forms, writers
from tests.support.forms import AFTER_D6, BLACK_S, WHITE_T, S, T, read
from tests.support.running import cli_subprocess, table

pytestmark = pytest.mark.usefixtures("here")

LATE_BOARDS = [writers.random_game(random.Random(seed), 50)[-1][0] for seed in range(20)]


def write_bits(some_boards, spell):
    rows = [f"{spell(forms.bits(board, 'X'))},{spell(forms.bits(board, 'O'))},black" for board in some_boards]
    Path("a.csv").write_text("\n".join(["black_bits,white_bits,to_move", *rows]))


@pytest.mark.parametrize(
    "spell",
    [
        lambda number: int(float(number)),
        lambda number: np.format_float_positional(float(number), trim="-"),
        lambda number: np.format_float_positional(float(number), 15, False, False, trim="-"),
    ],
    ids=["in full", "as JavaScript does", "as a spreadsheet does"],
)
@pytest.mark.parametrize("count", [1, 20])
def test_bitboards_that_went_through_floating_point_are_refused(spell, count):
    write_bits(LATE_BOARDS[:count], spell)
    found, (message,) = read("a.csv")
    assert (found, "looks rounded by floating point" in message) == ([], True)


def test_exact_bitboards_are_read_even_if_a_float_could_hold_them():
    early = "-" * 27 + "OX------XO-------X-------X-------X---"
    for some_boards in (LATE_BOARDS, [early]):
        write_bits(some_boards, str)
        assert read("a.csv") == ([(board, "black") for board in some_boards], [])


def test_a_game_in_two_fields_is_a_doubt_that_an_option_settles():
    Path("a.jsonl").write_text(json.dumps({"game": "f5d6", "rest": "c3d3c4"}))
    found, (message,) = read("a.jsonl")
    assert (found, "may continue" in message) == ([], True)
    assert read("a.jsonl", columns={"game": "game"}) == ([(AFTER_D6, "black")], [])


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.pgn", '[Event "a"]\n[Variant "Anti-Reversi"]\n\n1. f5 d6 *'),
        ("a.ggf", f"(;GM[Othello]TY[8a]BO[8 {S.replace('X', '*')} *]B[f5]W[d6];)"),
    ],
)
def test_an_anti_game_is_an_error_only_for_perfect_play(name, text):
    Path(name).write_text(text)
    assert read(name) == ([(AFTER_D6, "black")], [])
    found, (message,) = read(name, n=None, perfect=True)
    assert (found, "anti-Othello" in message) == ([], True)


def test_a_workbook_in_strict_open_xml_is_named():
    Path("plain.xlsx").write_bytes(forms.workbook(Boards=[["board"], [f"{S} X"]]))
    usual, strict = b"schemas.openxmlformats.org/spreadsheetml/2006", b"purl.oclc.org/ooxml/spreadsheetml"
    with zipfile.ZipFile("plain.xlsx") as plain:
        members = {name: plain.read(name).replace(usual, strict) for name in plain.namelist()}
    Path("a.xlsx").write_bytes(forms.zipped(members))
    assert "strict Open XML" in read("a.xlsx")[1][0]


def test_an_unreadable_cell_is_quoted():
    Path("a.csv").write_text(f"board,to_move\n{S},black\nsee below,black\n{T},white")
    found, (message,) = read("a.csv")
    assert (found, "'see below'" in message) == ([BLACK_S, WHITE_T], True)


def test_a_close_call_between_digits_is_a_doubt_in_a_file_and_passes_in_memory():
    """Half of the discs could be the empty squares."""
    board = "".join("X" * 8 if row in (0, 1) else "-" * 8 if row in (6, 7) else "O" * 8 for row in range(8))
    digits = board.translate(str.maketrans("-XO", "012"))
    Path("a.txt").write_text(digits)
    assert "if 1 is the empty square" in read("a.txt")[1][0]
    assert discmax.solve(np.array(list(digits), int), "white", 1).board == board


@pytest.mark.parametrize("encoding", ["DELTA_BYTE_ARRAY", "DELTA_LENGTH_BYTE_ARRAY"])
def test_parquet_text_in_a_delta_encoding(encoding):
    rows = pd.DataFrame(positions := boards.mixed(1, 100, range(10, 50)), columns=["board", "to_move"])
    rows.to_parquet("a.parquet", use_dictionary=False, column_encoding=encoding)
    assert read("a.parquet") == (list(positions), [])


@pytest.mark.slow
def test_a_long_text_that_a_delta_encoding_repeats_is_never_unpacked_whole():
    rows = 2000
    labels = pa.chunked_array([pa.array(["x" * 900_000] * 100)] * (rows // 100))
    pq.write_table(
        pa.table({"board": [f"{S} X"] * rows, "label": labels}),
        "a.parquet",
        use_dictionary=False,
        column_encoding="DELTA_BYTE_ARRAY",
        compression="zstd",
    )
    done = cli_subprocess(
        *("run", "a.parquet", "-n", 1, "-o", "out"),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (2**31, 2**31)),
    )
    assert (done.returncode, len(table("out", "errors"))) == (1, rows)


@pytest.mark.parametrize("rows", [1, 100])
def test_a_game_of_one_move_is_played_from_its_board(rows):
    Path("a.csv").write_text("board,to_move,moves\n" + f"{S},black,f5\n" * rows + f"{S},black,zz\n")
    found, messages = read("a.csv", columns={"board": "board", "game": "moves"})
    assert (found, len(messages)) == ([(forms.AFTER_F5, "white")] * rows, 1)


def test_one_exact_bitboard_anywhere_clears_the_file():
    like_a_float = {"black_bits": 578721614766538752, "white_bits": 135792640, "to_move": "black"}
    exact = {"black_bits": 2**63 + 1, "white_bits": 2, "to_move": "black", "id": "another key"}
    Path("a.jsonl").write_text(json.dumps(like_a_float))
    assert "looks rounded" in read("a.jsonl")[1][0]
    Path("a.jsonl").write_text("\n".join(map(json.dumps, [*[like_a_float] * 9000, exact])))
    found, messages = read("a.jsonl")
    assert (len(found), messages) == (9001, [])
