from pathlib import Path

import pytest

import discmax
from discmax.pipeline.inputs import document
from tests.support import boards, oracle, writers
from tests.support.running import cli, table, values

pytestmark = pytest.mark.usefixtures("here")

BEFORE_A_PASS = "f5f6d3g5h5h4f7h6"
GGF_START = "(;GM[Othello]BO[8 " + boards.START.replace("X", "*") + " *]"


def run(name, content, n=1, **options):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    discmax.run(name, "out", n, overwrite=True, **options)
    return table("out"), list(table("out", "errors").message)


@pytest.mark.parametrize("written", ["", "pa", " pass ", " -- "])
def test_the_side_to_move_is_right_after_a_pass(written):
    rows, _ = run("game.txt", f"{BEFORE_A_PASS}{written}c5", "1-2", plies="8,last")
    assert list(zip(rows.ply, rows.to_move, values(rows.played), strict=True))[::2] == [
        (8, "white", "c5"),
        (9, "black", None),
    ]
    assert list(rows.max_discs[2:]) == [7, 10]


def test_colours_never_change():
    board = "------------------X--------XX------OXX-----O--------------------"
    rows, _ = run("in.obf", f"{board} O\n{board} X", "1-2")
    assert (list(rows.max_discs), set(rows.board)) == ([5, 8, 8, 10], {board})


def test_a_bad_game_among_good_ones():
    rows, errors = run("games.txt", "f5d6c3\nf5d6a1\nf5f6e6\n", plies="last")
    assert list(rows.record) == [1, 3]
    assert errors == ["game 2, move 3: a1 is not a legal move for Black"]
    assert list(table("out", "games").record) == [1, 3]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", "f5 pass d6", "move 2: pass is not allowed, because White has a move"),
        ("a.txt", "f5d6c5f6e7f4g5e6e3a1", "move 10: a1 comes after the end"),
        ("a.txt", "f5d6i9c3", "move 3: 'i9c3'"),
        ("a.txt", "f5 d6 c c4", "move 3"),
        ("a.txt", "f5 d6 c9", "move 3"),
        ("a.txt", "f5 d6 oops c4", "move 3"),
        ("a.txt", "f5d6c", "move 3"),
        ("a.ggf", GGF_START + "B[f5]B[d6];)", "move 2: d6 is given to the wrong side"),
        ("a.ggf", GGF_START + "B[f5]W[d6", "cut short"),
        ("a.ggf", GGF_START + "B[f5]W[d6;)", "not a property"),
        ("a.ggf", "(;GM[Othello]TY[4]BO[4 ---- -O*- -*O- ---- *]B[A2];)", "4x4"),
        ("a.sgf", "(;GM[1]SZ[19];B[pd];)", "not Othello"),
        ("a.pgn", '[Event "x"]\n1. e4 e5 2. Nf3 Nc6 1-0', "chess"),
        ("a.pgn", '[Event "x"]\n1. d4 d5 *', "chess"),
        ("a.pgn", '[FEN "4k3/8/8/8/8/8/8/4K3 w - - 0 1"]\n*', "chess"),
        ("a.pgn", '[Event "x"]\n1. f5 {d6 2. c3', "never closed"),
        ("a.wtb", writers.wthor(writers.random_games(1, 2))[:-5], "cut short"),
        ("a.wtb", writers.wthor([], size=10), "10x10"),
        ("a.wtb", writers.wthor([], kind=1), "solitaire"),
        ("a.JOU", bytes(36), "list of names"),
        ("a.xlsx", b"PK", "save it as CSV"),
        ("a.parquet", b"PAR1", "Parquet"),
        (
            "a.txt",
            "\n".join(writers.rows(boards.START.replace("X", "-").replace("-", "*"))),
            "the symbols '*' 'O'",
        ),
        ("a.csv", "id,score\n1,2\n", "no board"),
        ("a.csv", f'id,board\n"1,{boards.START}\n', "never closed"),
        ("a.csv", f"board,to_move\n{boards.START} X,white\n", "different sides"),
        ("a.csv", f"board,trait\n{boards.START},O\n", "--column to_move=NAME"),
        ("a.csv", f"board,to_move\n{boards.START},0\n", "side to move"),
        ("a.csv", f"id,board,n\nSmith, J,{boards.START} X,1\n", "more cells"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "bytes",
)
def test_the_error_names_the_cause(name, content, cause):
    rows, (error,) = run(name, content, plies="all")
    assert rows.empty
    assert cause in error


def test_a_missing_option_is_one_error_a_file():
    assert ["--plies" in error for error in run("games.txt", "f5d6\nf5f6\n")[1]] == [True]
    ntest = "".join(f"{boards.START.translate(str.maketrans('XO-', 'bw.'))} {score}\n" for score in (0, -12))
    assert ["--to-move" in error for error in run("list.txt", ntest)[1]] == [True]
    assert list(run("list.txt", ntest + f"{boards.START} O", to_move="black")[0].to_move) == [
        "black",
        "black",
        "white",
    ]


def test_plies_and_short_games():
    Path("games.txt").write_text("f5d6c3 Tiger\nf5\n")
    Path("board.obf").write_text(f"{boards.START} X")
    done = cli("run", "games.txt", "board.obf", "-o", "out", "-n", 1, "--plies", "0,2-3")
    rows = table("out")
    assert (done.returncode, values(rows.ply)) == (0, [0, 2, 3, 0, None])
    assert values(rows.label) == ["Tiger"] * 3 + [None] * 2
    assert "1 of 2 games ended before a requested ply" in done.stderr


def test_a_bad_first_row_is_not_taken_for_the_header():
    rows, errors = run("a.csv", f"problem,score\nnone,1\n{boards.START} X,1\n")
    assert (list(rows.record), len(errors)) == ([2], 1)


def test_a_fen_start():
    rows, _ = run("a.pgn", '[FEN "8/8/8/8/8/8/8/1pP5 w - - 0 1"]\n1. a1 *', plies="all")
    assert list(rows.board) == ["-XO" + "-" * 61, "OOO" + "-" * 61]
    game = table("out", "games").iloc[0]
    assert (game.moves, game.black_discs, game.white_discs, game.finished) == (1, 0, 3, True)


def test_wthor_names_come_from_beside_the_file():
    Path("in").mkdir()
    Path("in/wthor.jou").write_bytes(bytes(16) + b"Ann".ljust(20, b"\0") + b"Andr\xe9".ljust(20, b"\0"))
    Path("in/WTHOR.TRN").write_bytes(bytes(16 + 26) + b"Open".ljust(26, b"\0"))
    Path("in/a.wtb").write_bytes(writers.wthor(writers.random_games(1, 1)))
    assert discmax.run("in", "out", 1, plies=1).errors == 0
    assert list(table("out", "games").iloc[0][["black", "white", "event", "date"]]) == [
        "Ann",
        "André",
        "Open",
        "2025",
    ]


def test_a_table_with_its_own_n_and_ids():
    lines = ["My problems", "", "Puzzle ID;Side to move;N;Board", "007;W;2,0;@", '"a;\nb";b;1;@', "c;b;0;@"]
    text = "\n".join(lines).replace("@", boards.START)
    rows, _ = run("sheet.csv", text, None)
    assert list(zip(rows.label, rows.to_move, rows.n, strict=True)) == [
        ("007", "white", 2),
        ("a;\nb", "black", 1),
    ]
    assert values(table("out", "errors").line) == [7]


@pytest.mark.parametrize("save", ["to_csv", "to_parquet"])
def test_our_own_table_is_input_but_never_for_another_question(save):
    Path("in.obf").write_text(boards.as_obf(boards.mixed(1, 6, range(20, 40))))
    discmax.run("in.obf", "first", "1-2", passes=True, player="black")
    kept = table("first").query("n == 2")
    name = f"kept.{save[3:]}"
    getattr(kept, save)(name)
    with pytest.raises(discmax.Refused, match="pass passes=True"):
        discmax.run(name, "out")
    with pytest.raises(discmax.Refused, match='pass player="black"'):
        discmax.run(name, "out", passes=True)
    assert not Path("out").exists()
    discmax.run(name, "out", passes=True, player="black")
    assert list(table("out").max_discs) == list(kept.max_discs)
    assert set(kept.to_move) == set(oracle.DISC)


def test_a_file_past_the_size_limit_is_refused_unread():
    with Path("huge.obf").open("wb") as file:
        file.truncate(document.MAX_FILE_BYTES + 1)
    assert "larger than 256 MiB" in discmax.run("huge.obf", "out", 1).first_errors[0].message
