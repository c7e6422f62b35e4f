"""`--column` and `--symbols`, and the doubts that they settle."""

import json
import random
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import discmax
from tests.support import boards, doubts, forms, writers
from tests.support.forms import BLACK_S, BLACK_T, WHITE_T, S, T, read
from tests.support.running import ROOT, cli, table

pytestmark = pytest.mark.usefixtures("here")

CASES = {
    f"{folder}/{name}": case
    for folder in ("cases", "more-cases", "saved-cases")
    for name, case in json.loads((ROOT / "tests/fixtures" / folder / "expected.json").read_text()).items()
}
# What each refusal must name. Every other case must be read.
REFUSALS = {
    "bitboard-game.json": "JSON",
    "excel-name-error.csv": "#NAME?",
    "lettered-rows.txt": "labels",
    "o-for-empty.txt": "'B' 'O' 'W'",
    "partitioned-rules": "--passes",
    "side-first-e.txt": "'E'",
    "bits-as-black-white.csv": "black_bits=NAME and white_bits=NAME",
    "book.dat": "book export",
    "codingame-turn.txt": "'.' '0' '1'",
    "dark-light.txt": "'D' 'L'",
    "digit-side-below.txt": "'1' below the board",
    "formula-side.xlsx": "B2 has a formula with no saved value",
    "iceberg-table": "Iceberg",
    **dict.fromkeys(("lfs-pointer.parquet", "lfs-pointer.txt", "lfs-pointer.wtb"), "Git LFS"),
    "nested-bits.json": "'board.black', 'board.white'",
    "one-is-empty.txt": "if 1 is the empty square",
    "one-plane.txt": "planes of 0 and 1",
    "sgf-start-in-ip.sgf": "IP holds another start",
    "signed-lists.csv": "'-1' '0' '1'",
    "start-and-goal.csv": "no header",
    "two-game-columns.csv": "'opening' and 'line'",
    "two-side-columns.csv": "'next_player' and 'color'",
    "unknown-rules.csv": "'minimax'",
    "SOLITAIRES_12.pzz": "solitaires",
    "anti.ggf": "anti-Othello",
    "blank-for-empty.txt": "blanks",
    "bytes-repr.csv": "Python's bytes",
    "numpy-repr.csv": "tolist()",
    "count-first.txt": "count",
    "javascript-bits.json": "rounded by floating point",
    "mirrored-start.txt": "mirrored start",
    "quest-xot.json": "may continue",
    "rounded-bits.csv": "rounded by floating point",
    "unsaved-formula.xlsx": "B2 has a formula with no saved value",
}


def read_case(name, **more):
    words = [word for word in CASES[name]["options"] if word != "--perfect"]
    options = dict(zip(words[::2], words[1::2], strict=True))
    if "--perfect" in CASES[name]["options"]:
        more |= {"n": None, "perfect": True}
    try:
        found, messages = read(
            str(ROOT / "tests/fixtures" / name),
            plies=options.get("--plies"),
            to_move=options.get("--to-move"),
            **more,
        )
    except discmax.Refused as refusal:
        return [], [refusal.message]
    return list(map(list, found)), messages


@pytest.mark.parametrize("name", CASES)
def test_a_case(name):
    found, messages = read_case(name)
    if named := REFUSALS.get(Path(name).name):
        assert {named in message for message in messages} == {True}, messages
        assert not found or named == "#NAME?"  # which spoils only its own row
        assert "refusal" in CASES[name]
    else:
        assert (found, messages) == (CASES[name]["positions"], [])


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("more-cases/dark-light.txt", {"symbols": ".,D,L"}),
        ("more-cases/one-is-empty.txt", {"symbols": (1, 2, 0)}),
        (
            "more-cases/nested-bits.json",
            {"columns": {"black_bits": "board.black", "white_bits": "board.white"}},
        ),
        ("more-cases/two-game-columns.csv", {"columns": {"game": "line"}}),
        ("more-cases/two-side-columns.csv", {"columns": ["to_move=next_player"]}),
        ("cases/o-for-empty.txt", {"symbols": "O,B,W"}),
    ],
)
def test_an_option_settles_a_case(name, options):
    assert read_case(name, **options) == (CASES[name]["positions"], [])


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("signed-lists.csv", {"symbols": "0,-1,1", "columns": {"to_move": "player"}}),
        ("signed-lists.csv", {"symbols": "0,-1,1", "columns": {"to_move": "player_color"}}),
        ("start-and-goal.csv", {"columns": {"board": 3}}),
        (
            "bits-as-black-white.csv",
            {"symbols": "0,1,-1", "columns": "black_bits=black white_bits=white to_move=player"},
        ),
    ],
)
def test_an_option_reads_a_case_that_has_only_a_refusal(name, options):
    found, messages = read_case(f"more-cases/{name}", **options)
    assert (len(found), found[0][1], messages) == (3, "black", [])


def test_the_data_folder_of_an_iceberg_table_is_refused_too():
    with pytest.raises(discmax.Refused, match="iceberg-table is an Iceberg table"):
        read(str(ROOT / "tests/fixtures/more-cases/iceberg-table/data"))


@pytest.mark.parametrize(
    "symbols", ["1,2,0", "0,1,-1", "-1,10,7", ".,O,X", "e,d,l", "□,■,△", ".,0,1", "-,+,|"]
)
@pytest.mark.parametrize("form", doubts.SPELLINGS)
def test_any_three_symbols_in_any_form(form, symbols):
    positions = boards.mixed(3, 5, range(5, 55))
    if name := doubts.SPELLINGS[form](positions, symbols.split(",")):
        has_sides = "side" in form
        expected = positions if has_sides else [(board, "black") for board, _ in positions]
        assert read(name, symbols=symbols, to_move="black") == (expected, [])


def test_a_board_in_other_symbols_than_those_given_is_not_half_respelt():
    Path("a.txt").write_text("\n".join(writers.rows(T.replace("-", ".", 20))))
    found, (message,) = read("a.txt", symbols=".,O,X", to_move="black")
    assert (found, "other symbols" in message) == ([], True)
    Path("a.obf").write_text(f"{T} O; G8:+10")
    assert read("a.obf", symbols="1,2,0") == ([WHITE_T], [])


@pytest.mark.slow
def test_misleading_columns_never_give_other_questions():
    outcomes = [doubts.table_round(random.Random(seed)) for seed in range(300)]
    assert set(outcomes) == {"read", "refused"}


def test_digits_under_every_assignment():
    outcomes = doubts.digit_rounds(random.Random(1), files=25, size=8)
    assert outcomes == {("0", "read"): 25, ("0", "misread"): 25, ("1", "refused"): 50, ("2", "refused"): 50}


@pytest.mark.parametrize("save", ["to_csv", "to_parquet"])
@pytest.mark.parametrize(("before", "late"), [("", "white"), ("fine", "White to move")])
def test_no_sample_decides_what_a_later_row_means(save, before, late):
    rows = pd.DataFrame({"board": T, "who": [before] * 1900 + [late] + [before] * 99})
    getattr(rows, save)(name := f"a.{save[3:]}", index=False)
    found, (message,) = read(name, to_move="black")
    assert (found, "'who' may be to_move" in message) == ([BLACK_T] * 1900, True)
    assert read(name, to_move="black", columns={"to_move": None}) == ([BLACK_T] * 2000, [])


def test_moves_are_played_from_a_board_if_both_are_named():
    Path("a.csv").write_text(f"start,then\n{S} X,f5d6c3")
    assert read("a.csv", columns={"board": "start"}) == ([BLACK_S], [])
    assert read("a.csv", columns={"board": "start", "game": "then"}) == ([WHITE_T], [])


def test_resume_repeats_both_and_the_guard_knows_them():
    Path("a.csv").write_text(f"my board,who\n{forms.spelt(T, '201')},0\n")
    options = ["--column", "board=my board", "--column", "to_move=who"]
    assert cli("solve", "a.csv", "-n", 1, *options, "--symbols", "1,2,0").stdout == "5\n"
    assert cli("run", "a.csv", "-n", 1, "-o", "out", *options, "--symbols", "1,2,0").returncode == 0
    assert cli("resume", "out").returncode == 0
    assert (list(table("out").board), list(table("out", "runs").symbols)) == ([T], ["1,2,0"] * 2)
    columns = {"board": "my board", "to_move": "who"}
    with pytest.raises(discmax.Refused, match="symbols was 1,2,0, and now is 1,0,2"):
        discmax.run("a.csv", "out", 1, columns=columns, symbols=(1, 0, 2))
    with pytest.raises(discmax.Refused, match=r"The last run had symbols=\(1,2,0\)"):
        discmax.run("a.csv", "out", 1, columns={"board": "my board"}, to_move="white", overwrite=True)


@pytest.mark.parametrize(
    "options", [{"symbols": "0,1"}, {"symbols": "0,1,1"}, {"columns": {"side": "a"}}, {"columns": 3}]
)
def test_a_bad_choice_is_refused(options):
    with pytest.raises(discmax.Refused):
        discmax.solve(S, "black", 1, **options)


DIGITS = np.array([["-XO".index(cell) for cell in board] for board in (S, T)]).reshape(2, 8, 8)
PLANES = np.stack([DIGITS == 1, DIGITS == 2], axis=1)
RELABELLED = np.array([1, 2, 0])[DIGITS]


@pytest.mark.parametrize(
    "shape", [np.array, np.ndarray.tolist, lambda array: pd.DataFrame({"board": list(array)})]
)
def test_digits_in_memory_are_judged(shape):
    for given, cause in ((RELABELLED, "if 1 is the empty"), (PLANES[1].astype(int), "planes")):
        with pytest.raises(discmax.Refused, match=cause):
            discmax.solve_many(shape(given), "black", 1)
        assert len(discmax.solve_many(shape(given), "black", 1, symbols=(0, 1, 2))) == 2
    assert list(discmax.solve_many(shape(RELABELLED), "black", 1, symbols=(1, 2, 0)).board) == [S, T]
    assert list(discmax.solve_many(shape(PLANES), "black", 1).board) == [S, T]


def test_one_board_in_memory_is_judged():
    with pytest.raises(discmax.Refused, match="if 1 is the empty"):
        discmax.solve(RELABELLED[0], "black", 1)
    assert discmax.solve(RELABELLED[1], "black", 1, symbols=(1, 2, 0)).board == T
    assert discmax.solve(PLANES[1], "black", 1).board == T


def test_arrays_in_files():
    for name, array in {"a": DIGITS, "b": PLANES, "c": DIGITS.reshape(2, 64) * 1.0, "d": DIGITS[1]}.items():
        np.save(name, array)
        assert read(f"{name}.npy", to_move="black") == ([BLACK_S, BLACK_T][name == "d" :], [])
    for array, cause in (
        (RELABELLED, "empty square"),
        (np.array([{}]), "not a sound"),
        (np.arange(9), "shape"),
    ):
        np.save("bad", array)
        found, (message,) = read("bad.npy", to_move="black")
        assert (found, cause in message) == ([], True)


def test_sides_in_memory_go_by_the_index():
    assert list(discmax.solve_many([S, T], pd.Series({1: "white", 0: "black"}), 1).to_move) == [
        "black",
        "white",
    ]
    with pytest.raises(discmax.Refused, match="index"):
        discmax.solve_many([S, T], pd.Series({"a": "white", "b": "black"}), 1)
    rows = pd.DataFrame([WHITE_T], columns=["board", "to_move"]).set_index("to_move")
    for given in (rows, rows.board):
        assert list(discmax.solve_many(given, "black", 1).to_move) == ["white"]


@pytest.mark.parametrize("orient", ["columns", "index", "split", "table", "records", "lists", "feather"])
def test_every_way_in_which_pandas_saves_json_and_arrow(orient):
    rows = pd.DataFrame([WHITE_T, BLACK_S], columns=["board", "to_move"])
    Path("in").mkdir()
    if orient == "feather":
        rows.to_feather("in/a.feather")
    else:
        text = json.dumps(rows.to_dict("list")) if orient == "lists" else rows.to_json(orient=orient)
        Path("in/a.json").write_text(text)
    assert read("in") == ([WHITE_T, BLACK_S], [])


@pytest.mark.parametrize(
    "value", [{"a": {"b": [{"c": [[T]]}]}}, {"black": 2**40, "white": 2**41}, DIGITS.tolist(), [S, T]]
)
def test_json_that_holds_boards_is_never_skipped(value):
    Path("in").mkdir()
    Path("in/a.json").write_text(json.dumps(value))
    summary = discmax.run("in", "out", 1, to_move="black")
    assert (summary.skipped_files, summary.errors or summary.exact) == (
        0,
        1 if isinstance(value, dict) else 2,
    )


def test_a_saved_game_gives_its_players():
    discmax.run(ROOT / "tests/fixtures/more-cases/game.sensei.txt", "out", 1, plies="last")
    assert list(table("out", "games").iloc[0, 2:6]) == ["Player A", "Player B", "Club night", "2024"]


def test_a_pattern_is_named():
    assert "does not expand" in cli("solve", "*.obf").stderr
    with pytest.raises(discmax.Refused, match="does not expand"):
        read("in/*.obf")
