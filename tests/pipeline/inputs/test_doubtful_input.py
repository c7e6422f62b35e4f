"""Files that could be taken for other questions: each is read as it is meant, or refused."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.feather
import pyarrow.parquet as pq
import pytest

import discmax
from tests.support.forms import BLACK_S, BLACK_T, WHITE_T, S, T, read

pytestmark = pytest.mark.usefixtures("here")

DIGITS = np.array([["-XO".index(cell) for cell in board] for board in (S, T)])
EXCHANGED = T.translate(str.maketrans("XO", "OX"))
ROWS = pd.DataFrame([WHITE_T, BLACK_S], columns=["board", "to_move"])


def read_text(name, text, **options):
    Path(name).parent.mkdir(exist_ok=True, parents=True)
    Path(name).write_text(text)
    return read(name, **options)


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("current_player", ["w", "NA"]),
        ("who", ["unknown"] * 60 + ["white"]),
        ("who", ["Ann", "Bo"] * 900 + ["white"] + ["Cy"] * 100),
        ("player", ["Player.WHITE"]),
        ("next", ["White (O)"]),
        ("current_player", ["P2"]),
        ("is_black", ["N", "Y"]),
        ("who", ["light", "dark"]),
    ],
)
def test_a_column_that_may_be_the_side_is_never_overruled(name, cells):
    pd.DataFrame({"board": T, name: cells}).to_parquet("a.parquet")
    assert f"{name!r} may be to_move" in read("a.parquet", to_move="black")[1][0]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"board,color,next\n{T},black,white\n{T},black,none", "may both be to_move"),
        (f"board,next_player,to_move\n{T},white,", "may both be to_move"),
        ("opening,line\n" + "f5d6,-\n" * 60 + "f5d6,f5d6c3", "may both be game"),
        (f'start,state\n{S},"{DIGITS[1].tolist()}"', "may both be board"),
        (f'state,next_state\n"{DIGITS[0].tolist()}","{DIGITS[1].tolist()}"', "may both be board"),
        (f"black_bits,white_bits,state\n1,2,{T}", "'state' may be board"),
        (",".join(map(str, [*DIGITS[1], 2])), "the first 64 or the last"),
        ("\n".join(T[row : row + 8] for row in range(0, 64, 8)) + "\n1 G1", "below the board"),
        (json.dumps({"start": S, "positions": ROWS.to_dict("records")}), "boards in the list 'positions'"),
        (ROWS.set_index("to_move").to_json(orient="split"), "'index' may be to_move"),
    ],
)
def test_a_doubt_is_named(text, cause):
    assert cause in read_text("a.txt", text, to_move="black")[1][0]


def test_the_user_chooses_between_a_list_of_boards_and_the_board_beside_it():
    text = json.dumps({"board": S, "to_move": "black", "next": [{"board": T}]})
    assert "in the list 'next'" in read_text("a.json", text)[1][0]
    assert read("a.json", columns={"board": "board"}) == ([BLACK_S], [])
    assert read("a.json", columns={"board": "next.board"}, to_move="white") == ([WHITE_T], [])


def test_that_choice_is_also_asked_for_where_the_symbols_are_given():
    full = "DL" * 32  # without an empty square, only the symbols show that it is a board
    Path("a.json").write_text(
        json.dumps({"board": full, "to_move": "black", "next": [{"board": full[::-1]}]})
    )
    assert "in the list 'next'" in read("a.json", symbols="_,D,L")[1][0]


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ({"moves": ["f5", "d6", "c3"]}, [WHITE_T]),
        ({"line": ["f5", "d6", "c3"], "scores": [0, 1, 2]}, [WHITE_T]),
        ({"moves": ["f5d6c3", "f5d6c3"]}, [WHITE_T, WHITE_T]),
        ({"board": [T, S], "to_move": ["white", "black"], "played": ["d3", "f5"]}, [WHITE_T, BLACK_S]),
    ],
)
def test_a_list_of_single_moves_is_one_game_unless_it_is_beside_boards(value, expected):
    assert read_text("a.json", json.dumps(value)) == (expected, [])


def test_65_digits_in_other_symbols_are_no_puzzle():
    line = ",".join(map(str, [*(DIGITS[1] + 1) % 3, 0]))
    found, (message,) = read_text("a.csv", line, symbols=(1, 2, 0))
    assert (found, "the first 64 or the last" in message) == ([], True)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", f"{EXCHANGED} o"),
        ("a.txt", f"Next:O\n{EXCHANGED}"),
        ("a.txt", f"to move: o.\n{EXCHANGED}"),
        ("a.csv", f"board,to_move\n{EXCHANGED},o"),
        ("a.csv", f"O to move\nid,board\n1,{EXCHANGED}"),
        ("to_move=O/a.txt", EXCHANGED),
    ],
)
def test_a_side_is_written_as_its_disc_is_wherever_it_stands(name, text):
    assert read_text(name, text, symbols="-,O,X") == ([BLACK_T], [])


def test_so_it_is_in_python_and_a_board_in_the_other_case_is_refused():
    assert discmax.solve(EXCHANGED, "O", 1, symbols="-,O,X").to_move == "black"
    assert list(discmax.solve_many(DIGITS, 2, 1, symbols=(0, 1, 2)).to_move) == ["white"] * 2
    assert "other symbols" in read_text("a.txt", f"{EXCHANGED.lower()} o", symbols="-,O,X")[1][0]


def test_a_chosen_column_overrules_a_folder():
    found = read_text("to_move=white/a.csv", f"board\n{T}", to_move="black", columns={"to_move": None})
    assert found == ([BLACK_T], [])


@pytest.mark.parametrize("sign", ["", "+"])
def test_signs_that_say_nothing(sign):
    cells = [f"{-1.0 * (0, -1, 1)[digit]:{sign}}" for digit in DIGITS[1]]
    assert read_text("a.csv", f"board,to_move\n{' '.join(cells)},white", symbols="0,1,-1") == ([WHITE_T], [])


@pytest.mark.parametrize(("label", "is_known"), [("CP932", True), ("Japanese", False)])
def test_an_encoding_of_sgf_swallows_no_move(label, is_known):
    Path("a.sgf").write_bytes(f"(;GM[2]CA[{label}];B[f5]C[表];W[d6];B[c3])".encode("cp932"))
    found, messages = read("a.sgf")
    assert (found, len(messages)) == (([WHITE_T], 0) if is_known else ([], 1))


def test_a_second_array_in_a_file_is_not_dropped():
    with Path("a.npy").open("wb") as file:
        for board in DIGITS:
            np.save(file, board)
    assert "more follows" in read("a.npy", to_move="black")[1][0]


@pytest.mark.parametrize(
    "text",
    [
        json.dumps({"cells": [{"-": None, "X": "B", "O": "W"}[cell] for cell in T]}),
        json.dumps([{"games": [{"moves": "f5 d6 c3 d3 c4 f4 f6 f3".split()}]}]),  # noqa: SIM905
        "version https://git-lfs.github.com/spec/v1\n",
    ],
)
def test_json_that_cannot_be_read_is_not_skipped(text):
    read_text("in/a.json", text)
    summary = discmax.run("in", "out", 1, to_move="black", plies="last")
    assert (summary.skipped_files, summary.errors + summary.exact) == (0, 1)


def test_more_layouts_of_pandas():
    assert read_text("a.json", ROWS.board.to_json(), to_move="black") == ([BLACK_T, BLACK_S], [])
    assert read_text("a.json", ROWS.assign(**{"meta.x": 7}).to_json()) == ([WHITE_T, BLACK_S], [])
    by_number = {"board": 1, "to_move": 2}
    assert read_text("a.json", ROWS.to_json(orient="values"), columns=by_number) == ([WHITE_T, BLACK_S], [])


def test_arrow_types_that_other_libraries_write():
    rows = pa.Table.from_pandas(ROWS)
    policy = pa.FixedShapeTensorArray.from_numpy_ndarray(np.zeros((2, 8, 8)))
    pq.write_table(rows.append_column("policy", policy), "a.parquet")
    sides = pa.DictionaryArray.from_arrays([1, 0], pa.array(["black", "white"], pa.string_view()))
    pyarrow.feather.write_feather(rows.set_column(1, "to_move", sides), "a.arrow")
    assert read("a.parquet") == read("a.arrow") == ([WHITE_T, BLACK_S], [])


@pytest.mark.filterwarnings("ignore:the matrix subclass")
def test_more_forms_in_memory():
    planes = [np.stack([board == 1, board == 2]).reshape(2, 8, 8) for board in DIGITS]
    for boards, columns in (
        (np.matrix(DIGITS), None),
        (list(pa.array([S, T])), None),
        (pd.DataFrame({"board": [1, 2], "seen": planes}), {"board": "seen"}),
    ):
        assert list(discmax.solve_many(boards, "black", 1, columns=columns).board) == [S, T]
    with pytest.raises(discmax.Refused, match="may be to_move"):
        discmax.solve_many(pa.table({"board": [T], "meta": [{"to_move": "white"}]}), "black", 1)
