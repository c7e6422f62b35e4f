"""The front door: `discmax.solve_many`, `solve` and `diagram`."""

import subprocess
import sys
import tempfile
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

import discmax
from discmax.pipeline.api.solve_many import COLUMNS
from tests.support import boards, oracle
from tests.support.running import table, values

pytestmark = pytest.mark.usefixtures("here")

POSITIONS = boards.mixed(1, 70, range(64))  # enough to be read as arrays
BOARDS, SIDES = (list(column) for column in zip(*POSITIONS, strict=True))
DIGITS = np.array([["-XO".index(cell) for cell in board] for board in BOARDS])
BITS = [[sum(1 << at for at in range(64) if board[at] == disc) for disc in "XO"] for board in BOARDS]
UNSIGNED = np.array(BITS, np.uint64)
FORMS = {
    "strings": BOARDS,
    "a Series": pd.Series(BOARDS),
    "a generator": lambda: iter(BOARDS),
    "an array of strings": np.array(BOARDS),
    "bytes": np.array(BOARDS, "S64"),
    "untidy strings": [f" {board.replace('-', '.').lower()}\n" for board in BOARDS],
    "flat digits": DIGITS.astype(np.uint8),
    "square digits": np.asfortranarray(DIGITS.reshape(-1, 8, 8)),
    "whole floats": DIGITS.astype(float),
    "nested lists": DIGITS.reshape(-1, 8, 8).tolist(),
    "a Series of arrays": pd.Series(list(DIGITS)),
    "pairs": BITS,
    "an array of pairs": UNSIGNED,
    "a table": pd.DataFrame({"score": 1.5, "Position": BOARDS}),
    "a table with other data": pd.DataFrame({"board": BOARDS, "hash": b"\xff", "policy": list(DIGITS)}),
    "a column of arrays": pd.DataFrame({"board": list(DIGITS)}),
    "a column of digits": pd.DataFrame(
        {"board": ["".join(map(str, each)) for each in DIGITS[:-1]] + BOARDS[-1:]}
    ),
    "records": [{"board": board} for board in BOARDS],
    "categories": pd.DataFrame({"board": pd.Categorical(BOARDS)}),
    "unsigned bits": pd.DataFrame(UNSIGNED, columns=["black_bits", "white_bits"]),
    "signed bits": pd.DataFrame(UNSIGNED.view(np.int64), columns=["black_bits", "white_bits"]),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_boards(form):
    given = FORMS[form]() if callable(FORMS[form]) else FORMS[form]
    found = discmax.solve_many(given, SIDES, 1)
    assert (list(found.board), list(found.to_move), list(found.index)) == (BOARDS, SIDES, list(range(70)))
    assert values(found.max_discs) == [oracle.maximum(*position, 1) for position in POSITIONS]


@pytest.mark.parametrize("options", [{}, {"passes": True, "player": "white", "count_lines": True}])
def test_it_gives_the_rows_of_run_and_leaves_nothing_behind(monkeypatch, here, options):
    given = pd.DataFrame({"board": BOARDS * 2, "side": SIDES * 2})
    given.to_csv("in.csv")
    discmax.run("in.csv", "out", "1,3", **options)
    (here / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(here / "temporary"))
    found = discmax.solve_many(given, n=[1, 3], **options)
    same = [
        name for name in COLUMNS if name not in ("nodes", "seconds", "best_move", "best_line", "wipe_out")
    ]
    pd.testing.assert_frame_equal(found[same].reset_index(drop=True), table("out")[same])
    pd.testing.assert_series_equal(found.dtypes, table("out").loc[:, "board":].drop(columns="played").dtypes)
    assert (found.nodes[:140].sum() > 0, found.nodes[140:].sum()) == (True, 0)
    assert list((here / "temporary").iterdir()) == []


def test_the_index_is_the_inputs_own():
    index = pd.MultiIndex.from_tuples([("b", 2), ("a", 1), ("b", 2)], names=["game", "ply"])
    given = pd.DataFrame(
        {"board": [f"{boards.START} X", boards.START, boards.MUST_PASS], "n": [1, 2.0, 3]}, index
    )
    own = discmax.solve_many(given, "O")
    pd.testing.assert_index_equal(own.index, index)
    assert (list(own.n), list(own.to_move)) == ([1, 2, 3], ["black", "white", "white"])
    pd.testing.assert_index_equal(discmax.solve_many(given, "w", "1-2").index, index.repeat(2))
    nothing = discmax.solve_many(given[:0], "white", 1)
    pd.testing.assert_series_equal(nothing.dtypes, own.dtypes)
    pd.testing.assert_index_equal(nothing.index, index[:0])


def test_a_series_of_sides_is_matched_by_index_and_replaces_a_column():
    given = pd.DataFrame({"board": boards.START, "turn": "white"}, ["p", "q"])
    assert list(discmax.solve_many(given, pd.Series({"q": "W", "p": "b"}), 1).to_move) == ["black", "white"]


def test_its_own_answers_can_be_asked_again():
    first = discmax.solve_many(BOARDS, SIDES, 1, passes=True)
    assert list(discmax.solve_many(first, n=2, passes=True).board) == BOARDS
    with pytest.raises(discmax.Refused, match="index 0: its rules are passes, so pass passes=True"):
        discmax.solve_many(first, n=2)


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (boards.START[1:], "63 squares"),
        (None, "no board"),
        (np.nan, "no board"),
        ("", "no board"),
        (np.full((8, 8), -1), "the symbols '-1'"),
        (np.zeros((7, 8), int), r"shape \(7, 8\)"),
        ((3, 1), "same square"),
        ((2.0**63, 1), "lost squares"),
        (f"{boards.START} X;f5", "a game"),
    ],
)
def test_a_bad_board_is_named_by_its_index(bad, cause):
    given = pd.Series([*BOARDS, bad], [*range(70), "last"], object)
    with pytest.raises(ValueError, match=f"^the board at index 'last': .*{cause}.*A board is a string of 64"):
        discmax.solve_many(given, "black", 1)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((boards.START, "black", 1), "not a str"),
        ((DIGITS[0].reshape(8, 8), "black", 1), r"not \(8, 8\)"),
        ((np.array(boards.START), "black", 1), "not a ndarray"),
        ((DIGITS - 1, "black", 1), "index 0: cannot tell what the symbols '-1'"),
        ((DIGITS == 1, "black", 1), "planes"),
        ((pd.DataFrame({"a": [1]}), "black", 1), "no boards or games among the columns 'a'"),
        ((pd.DataFrame({"board": [boards.START, None]}), "black", 1), "index 1: this row has no board"),
        ((pd.DataFrame({"board": BOARDS, "who": SIDES}), "black", 1), 'columns={"to_move": "NAME"}'),
        ((DIGITS, None, 1), "index 0: the side to move is not given: pass to_move$"),
        ((BOARDS, "black"), "N is not given: pass n$"),
        ((BOARDS, SIDES[1:], 1), "one for each of the 70 boards"),
        ((BOARDS, [*SIDES[1:], "red"], 1), "index 69: the side to move is"),
        ((BOARDS, 1, 1), "to_move is black"),
        ((BOARDS, "black", pd.Series([1] * 70)), "add a column n"),
    ],
)
def test_what_cannot_be_meant_is_refused(arguments, message):
    with pytest.raises(discmax.Refused, match=message):
        discmax.solve_many(*arguments)


@pytest.mark.slow
def test_on_ray_and_under_a_time_limit():
    found = discmax.solve_many([boards.HARD, boards.START], "black", 9, time_limit=0.05, workers=2)
    assert (found.status[0], values(found.max_discs)[0]) == ("bounded", None)
    assert found.lower_bound[0] <= boards.HARD_ANSWER <= found.upper_bound[0]


@pytest.mark.parametrize("side", ["white", "White", "O", "o", "w", " W "])
def test_solve_takes_every_form_of_one_board(side):
    board, (black, white) = BOARDS[8], BITS[8]
    forms = [board, f"{board} O", DIGITS[8], DIGITS[8].reshape(8, 8).tolist(), "".join(map(str, DIGITS[8]))]
    forms += [
        (black, white),
        UNSIGNED[8],
        {"black_bits": black, "white_bits": white},
        FORMS["a table"].iloc[8],
    ]
    forms += [FORMS["a table"].iloc[[8]], next(FORMS["signed bits"][8:].itertuples())]
    for form in forms:
        answer = discmax.solve(form, side, 2)
        assert (answer.board, answer.max_discs) == (board, oracle.maximum(board, "white", 2))


def test_solve_takes_the_side_and_n_from_its_board_but_no_contradiction():
    assert discmax.solve({"board": f"{boards.START} X", "n": 5}).max_discs == 13
    for board in (f"{boards.START} X", {"board": boards.START, "side": "b"}):
        with pytest.raises(discmax.Refused, match="different sides"):
            discmax.solve(board, "white", 1)
    with pytest.raises(discmax.Refused, match="one N"):
        discmax.solve(boards.START, "white", "1-2")


def words_of(picture):
    return " ".join(ElementTree.fromstring(picture).itertext())


def test_an_answer_draws_itself_and_diagram_takes_any_row():
    answer, rows = discmax.solve(boards.START, "X", 5), discmax.solve_many([boards.START], "X", 5)
    assert " ".join(answer.line) in words_of(answer._repr_svg_())
    for row in (
        answer,
        rows,
        rows.iloc[0],
        next(rows.itertuples()),
    ):
        assert "its maximum is 13" in words_of(discmax.diagram(row).svg)
    assert "There is no line" in repr(discmax.diagram(discmax.solve(boards.MUST_PASS, "X", 1)))
    with pytest.raises(discmax.Refused, match="one whole row"):
        discmax.diagram(boards.START)
    with pytest.raises(discmax.Refused, match=r"lacks rules$"):
        discmax.diagram(rows.drop(columns="rules"))
    doubled = pd.concat([rows[["board"]], rows.assign(policy=[DIGITS[0]])], axis=1)
    through_csv = rows.assign(board="'" + rows.board, max_discs=13.0, n=5.0)
    assert repr(discmax.diagram(doubled)) == repr(discmax.diagram(through_csv)) == repr(discmax.diagram(rows))


def test_a_diagram_takes_the_moves_of_its_own_player_and_rules():
    Path("in.obf").write_text(f"{boards.START} X")
    for player in ("black", "white"):
        discmax.run("in.obf", player, 2, player=player, each_move=True)
    both = pd.concat([table("black", "moves"), table("white", "moves")])
    assert set(discmax.diagram(table("black"), both).result.move_values.values()) == {6}


def test_a_diagram_without_its_solution_and_with_a_caption():
    Path("secret.obf").write_text(f"{boards.START} X")
    discmax.run("secret.obf", "out", 5, each_move=True)
    row = table("out").iloc[0]
    problem = discmax.diagram(row, table("out", "moves"), solution=False, caption="<b>Mate</b> & \x1b more")
    for text in (words_of(problem.svg), repr(problem)):
        assert "<b>Mate</b> & \\x1b more" in text
        assert not any(hint in text for hint in ("13", row.best_move, "secret"))
    assert problem.svg.count("<circle") == 4


@pytest.mark.slow_unless(name="pipeline.py")
@pytest.mark.parametrize("name", ["pipeline.py", "solver.py", "solver/__init__.py"])
def test_a_users_own_module_of_the_same_name_as_one_of_ours_is_left_alone(name):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text("raise SystemExit('the wrong module was imported')")
    code = f"import discmax; print(discmax.solve_many([{boards.START!r}], 'black', 2).max_discs[0])"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.stdout == "6\n", done.stderr


@pytest.mark.parametrize(
    ("question", "cause"),
    [
        ((boards.START, "red", 1), "to_move is black"),
        ((boards.START, "black", 0), "n takes whole numbers from 1 to 64"),
        ((boards.START, "black", 65), "n takes whole numbers from 1 to 64"),
        (("XO", "black", 1), "the board has 2 squares"),
    ],
)
def test_bad_questions_are_refused(question, cause):
    with pytest.raises(ValueError, match=cause):
        discmax.solve(*question)
