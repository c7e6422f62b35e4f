"""What a writer produces reads back the same, however it was saved; mangled bytes never crash a reader."""

import random
from pathlib import Path

import pandas as pd
import pytest

from discmax.pipeline.inputs.selection import select
from discmax.pipeline.options.settings import Settings
from discmax.solver.rules.notation import MOVE_NAMES, SIDES, format_boards
from tests.support import boards, writers
from tests.support.running import source

pytestmark = pytest.mark.usefixtures("here")

GAMES = writers.random_games(1, 20)
POSITIONS = [boards.played(random.Random(seed), 10 + 4 * seed) for seed in range(12)]
GAME_ROWS = [ply for game in GAMES for ply in game if ply[2] != "pass"]
SAMPLES = {name: (write(GAMES), GAME_ROWS) for name, write in writers.GAME_FORMATS.items()}
SAMPLES |= {
    name: (write(POSITIONS), [(*each, None) for each in POSITIONS])
    for name, write in writers.POSITION_FORMATS.items()
}
PUZZLE_ROWS = [(board, "white", None) for board, _ in POSITIONS]
SAMPLES["puzzle.txt"] = "".join(boards.as_puzzle(board, 2) for board, _ in POSITIONS), PUZZLE_ROWS
SAMPLES["no_n.txt"] = "".join(boards.as_puzzle(board, "") for board, _ in POSITIONS), PUZZLE_ROWS

UNTIDY = {
    "clean": lambda text: text.encode(),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "powershell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "blank lines": lambda text: ("\n\n" + text.replace("\n", "\n\n")).encode(),
    "no final newline": lambda text: text.rstrip().encode(),
    "indented": lambda text: ("  " + text.replace("\n", " \n  ")).encode(),
    "title": lambda text: ("Othello club, März 2025\n\n" + text).encode("cp1252"),
    "semicolons": lambda text: text.replace(",", ";").encode(),
    "tabs": lambda text: (
        text if ";\t" in text else text.replace(" ", "\t").replace("\tto\t", " to ")
    ).encode(),
    "upper case": lambda text: text.upper().encode(),
    "lower case": lambda text: text.lower().encode(),
}


def read(name, data):
    """(board, side, move played) for each position but the last of a game, and the error_rows."""
    Path(name).write_bytes(data)
    (selection,) = select([source(name)], Settings.of(1, plies="all"))
    rows = selection.rows[(selection.rows["ply"] < 0) | (selection.rows["played"] >= 0)]
    found = [
        (board.decode(), SIDES[row["to_move"]], MOVE_NAMES[row["played"]] if row["played"] >= 0 else None)
        for board, row in zip(format_boards(rows["black"], rows["white"]), rows, strict=True)
    ]
    return found, selection.error_rows


def test_the_sample_games_have_passes():
    assert sum(move == "pass" for game in GAMES for _, _, move in game) > 3


@pytest.mark.parametrize("form", UNTIDY)
@pytest.mark.parametrize("name", SAMPLES)
def test_an_untidy_file_reads_like_a_clean_one(name, form):
    text, expected = SAMPLES[name]
    assert read(name, UNTIDY[form](text)) == (expected, [])


@pytest.mark.parametrize("separator", ["", ",", ", ", ";", "\t"])
@pytest.mark.parametrize("name", ["puzzle.txt", "no_n.txt"])
def test_separators_between_digits(name, separator):
    text, expected = SAMPLES[name]
    assert read("sheet.csv", text.replace(" ", separator).encode()) == (expected, [])


def binary_samples():
    parquet = pd.DataFrame(POSITIONS, columns=["board", "to_move"]).to_parquet()
    return {
        "games.WTB": (writers.wthor(GAMES), GAME_ROWS),
        "boards.parquet": (parquet, SAMPLES["boards.obf"][1]),
    }


def test_binary_formats():
    for name, (data, expected) in binary_samples().items():
        assert read(name, data) == (expected, [])


@pytest.mark.slow_unless(name="puzzle.txt")
@pytest.mark.slow_unless(name="games.WTB")
@pytest.mark.parametrize("name", [*SAMPLES, "games.WTB", "boards.parquet"])
def test_mangled_bytes_give_rows_or_errors(name):
    rng = random.Random(name)
    clean = SAMPLES[name][0].encode() if name in SAMPLES else binary_samples()[name][0]
    for _ in range(120):
        data = bytearray(clean)
        for _ in range(rng.choice([1, 3, 30])):
            at = rng.randrange(len(data) + 1)
            data[at : at + rng.choice([0, 1, 1, 9, 400])] = rng.choices(
                b'\n ;,"[](){}|-*.0189ahXO\xff' + clean[:20], k=rng.randrange(3)
            )
        found, error_rows = read(name, bytes(data))
        assert found or error_rows


@pytest.mark.slow_unless(name="puzzle.txt")
@pytest.mark.parametrize("name", [*writers.POSITION_FORMATS, "puzzle.txt", "no_n.txt"])
def test_a_lost_character_or_line_never_makes_a_new_board(name):
    text, expected = SAMPLES[name]
    known, lines, rng = {row[0] for row in expected}, text.splitlines(keepends=True), random.Random(1)
    damaged = [text[:at] + text[at + 1 :] for at in rng.sample(range(len(text)), 150)]
    damaged += ["".join(lines[:at] + lines[at + 1 :]) for at in range(min(len(lines), 40))]
    for variant in damaged:
        found, error_rows = read(name, variant.encode())
        assert {row[0] for row in found} <= known, variant
        assert error_rows or len(found) >= len(expected) - 1
