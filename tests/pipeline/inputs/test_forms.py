"""The forms that real programs write: each gives its own questions, or an error that names the cause."""

import json
import random
from pathlib import Path

import pandas as pd
import pytest

import discmax
from tests.support import boards, forms, writers
from tests.support.forms import AFTER_D6, AFTER_F5, BLACK_S, BLACK_T, WHITE_T, S, T, read
from tests.support.running import cli, table

pytestmark = pytest.mark.usefixtures("here")


def grid(board, alphabet="XO-", form="{1}", first=1, gap=" "):
    rows = writers.rows(forms.spelt(board, alphabet))
    return "".join(
        form.format(at, gap.join(row), "abcdefgh"[at - first]) + "\n" for at, row in enumerate(rows, first)
    )


def with_notes(text, *notes):
    return "".join(
        f"{line}   {note}\n" for line, note in zip(text.splitlines(), [*notes, *[""] * 8], strict=False)
    )


DIGITS = grid(T, "120", "[{1}],", gap=", ")
SGF = "(;FF[4]GM[2]SZ[8]"
# The text, --to-move, and for each record its position, or part of its error.
CASES = {
    "board then moves": (f"{S} X;f5d6\n{AFTER_F5} O; d6", None, [(AFTER_D6, "black")] * 2),
    "board, then its past": (f"{T} O; f5d6c3", None, [WHITE_T]),
    "board, then moves with no side": (f"{S};f5d6", "black", ["side to move must stand between"]),
    "board, then moves in a note": (f"{T} O; and now d3 c4", None, ["the moves 'd3 c4'"]),
    "board, then its solution": (f"{T} O; solution: d3 c4\n{T} O % d3 c4", None, [WHITE_T] * 2),
    "board, then two sides": (f"{T},white,black\n{T} X; White to move", None, ["which side"] * 2),
    "a remark against a board": (f"White to move\n{T} X", None, ["different sides"]),
    "a remark in a comment": (f"% White to move\n{T}", "black", [WHITE_T]),
    "a remark that we cannot read": (f"Weiß am Zug\n{T}", "black", ["'Weiß am Zug' may name the side"]),
    "a numbered player": (f"Current player: 1\n{grid(T)}", "black", ["may name the side"]),
    "who has just moved": (f"White plays d6\n{grid(T)}", "white", ["may name the side"]),
    "one remark, two boards": (f"White to move\n{T}\n{S}", "black", [WHITE_T, "for this board too"]),
    "one remark that the option agrees with": (f"White to move\n{T}\n{T}", "white", [WHITE_T] * 2),
    "digits and the option": (DIGITS, "black", [BLACK_T]),
    "digits alone": (DIGITS, None, [WHITE_T]),
    "digits and a remark": (f"Black to move\n{DIGITS}", None, [BLACK_T]),
    "the puzzle and the option": (boards.as_puzzle(T, 1), "black", [WHITE_T]),
    "the puzzle and a remark": ("Black to move\n" + boards.as_puzzle(T, 1), None, ["different sides"]),
    "OpenSpiel": (
        f"White (o) to play:\n{grid(T, 'xo-', '{0} {1} {0}')}\n"
        f"Black (x) to play:\n{grid(S, 'xo-', '{0} {1} {0}')}",
        "black",
        [WHITE_T, BLACK_S],
    ),
    "columns named like squares": (f"board,winner,to_move,a1,h1\n{T},black,white,1,0", None, [WHITE_T]),
    "a column for each square": ("a1,b1,c1,d1,obf,to_move\n" + f"0,0,0,0,{T},white", None, [WHITE_T]),
    "a table's title": (f"White to move\nid,board\n1,{T}\n2,{T}", "black", [WHITE_T] * 2),
    "boards beside moves": (f"board,moves\n{T} O,f5d6c3\n{T} O,d3c4", None, [WHITE_T, "the moves 'd3c4'"]),
    "a repeated tag": (
        '[Event "?"]\n[Date "1"]\n[Date "2"]\n\n1. f5 *\n' * 2,
        None,
        [(AFTER_F5, "white")] * 2,
    ),
    "a game with no moves": (
        '[Event "a"]\n[Site "b"]\n[Event "c"]\n1. f5',
        None,
        [BLACK_S, (AFTER_F5, "white")],
    ),
    "a board in another tag": (f'[Event "a"]\n[Start "{T} O"]\n1. d3', None, ["the tag Start holds a board"]),
    "O for empty": (grid(T, "BWO", gap=""), "black", ["the symbols 'B' 'O' 'W'"]),
    "two cases": (f"x{T[1:]} O", None, ["the symbols '-' 'O' 'X' 'x'"]),
    "the side touches": (f"{T}O\n{S}X", None, [WHITE_T, BLACK_S]),
    "the side comes first": (f"X{T}\nX{T[:-1]}O", None, ["65 squares"] * 2),
    "an unknown symbol": (f"B{T.replace('-', 'E')}", None, ["the symbols 'E' 'O' 'X'"]),
    "an unknown symbol in a grid": (grid(T, "XO△"), "black", ["the symbols 'O' 'X' '△'"]),
    "a score of 0": (f"{T} 4\n{T} 0", "black", [BLACK_T] * 2),
    "0 among sides": (f"{S} X\n{T} 0", "black", [BLACK_S, "not '0'"]),
    "sides as 0 and 1": (f"{S} 0\n{T} 1", "black", ["may be its side"] * 2),
    "FEN": (f"{forms.fen(T)} w - - 0 1\n{forms.fen(S)} b", None, [WHITE_T, BLACK_S]),
    "FEN of chess": ("4k3/8/8/8/8/8/8/4K3 w - - 0 1", None, ["chess"]),
    "circles": ("  1 2 3 4 5 6 7 8\n" + grid(T, "●○+", "{0} {1}"), "black", [BLACK_T]),
    "full width": ("白番\n" + grid(T, "\uff38\uff2f\uff0d", gap="\u3000"), "black", [WHITE_T]),
    "rows from 0": (
        "  0 1 2 3 4 5 6 7\n" + "-" * 20 + "\n" + grid(T, form="{0} |{1} |", first=0),
        "white",
        [WHITE_T],
    ),
    "rows with letters": (grid(T, "●○_", "| {2} {1} |"), "black", ["labels abcdefgh"]),
    "notes": (
        with_notes(grid(T, "XO.", "{0} {1}"), "", "WHITE to move", "ply 3", "X: 5 O: 2"),
        "black",
        [WHITE_T],
    ),
    "Edax's notes": (
        with_notes(
            grid(T, "*O-", "{0} {1} {0}"), "", "O to move", "", "*: discs = 5  moves = 4", "O: discs = 2"
        ),
        "black",
        [WHITE_T],
    ),
    "counts as notes": (with_notes(grid(T), "", "Black: 5", "White: 2"), "black", [BLACK_T]),
    "a note that could pass for a cell": (
        with_notes(grid(T).replace("- X X -", "X X -"), *[""] * 3, "O wins"),
        "black",
        ["7 squares"],
    ),
    "#NAME?": (
        f"id,board,to_move\n1,#NAME?,white\n2,{T},white",
        None,
        ["for a formula, and left '#NAME?'", WHITE_T],
    ),
    "#NOM? throughout": ("board;to_move\n#NOM?;white", None, ["format Text"]),
    "a result": (
        "f5d6 -1\nf5d6 0\nf5 1\nf5d6 40-24",
        None,
        [(AFTER_D6, "black")] * 2 + [(AFTER_F5, "white"), (AFTER_D6, "black")],
    ),
    "Logistello": ("+f5-d6+c3: -04 10\n+f5+d6: +00 10", None, [WHITE_T, "wrong side"]),
    "wrapped": ("1. f5\nd6 2.\nc3\n40-24\n1. f5 d\n6", None, [WHITE_T, (AFTER_D6, "black")]),
    "SGF": (f"{SGF};B[f5];W[d6];B[c3])\n{SGF};B[fe];W[df](;B[cc])(;B[c4]))", None, [WHITE_T] * 2),
    "SGF as Edax writes it": (f"{SGF}AB[e4][d5]AW[d4][e5]PL[B]B[f5];W[d6];)", None, [(AFTER_D6, "black")]),
    "SGF of a position": (f"{SGF}AB[c3][dd:ed][e5][f5]AW[d5][d6]PL[W])", "black", [WHITE_T]),
    "SGF with a handicap": (f"{SGF}AB[a1];B[f5])", None, ["leave out the centre"]),
    "SGF cut short": (f"{SGF};B[f5];W[d6]\n{SGF};B[f5])", None, ["cut short", (AFTER_F5, "white")]),
    "JSON lines": (
        f'{{"board": "{T}", "side": "O"}}\n{{"board": 3\n{{"board": "{S} X"}}',
        None,
        [WHITE_T, "not sound", BLACK_S],
    ),
    "a key that comes late": (
        f'{{"board": "{T}"}}\n' * 60 + f'{{"board": "{T}", "turn": "w"}}',
        "black",
        [BLACK_T] * 60 + [WHITE_T],
    ),
    "a side deeper in": (
        f'[{{"board": "{T}", "meta": {{"to_move": "white"}}}}]',
        "black",
        ["--column to_move=NAME"],
    ),
    "a list of moves": ('[{"moves": ["f5", "d6", "c3"]}]', None, [WHITE_T]),
    "a list of moves in CSV": ("id,moves\n1,\"['f5', 'd6', 'c3']\"", None, [WHITE_T]),
    "other JSON": (json.dumps({"4": {"board_player": 1}, "memo": ""}, indent=1), None, ["this is JSON, but"]),
    "a game in other JSON": (
        '{"position": {"moves": [{"m": "f5"}, {"m": "d6"}]}}',
        None,
        [(AFTER_D6, "black")],
    ),
    "JSON by columns": (
        pd.DataFrame([WHITE_T], columns=["board", "to_move"]).to_json(),
        "black",
        [WHITE_T],
    ),
    "bits": (
        f"black_bits,white_bits,to_move\n{forms.bits(T, 'X')},{forms.bits(T, 'O'):#x},white\n"
        f"{-(2**63)},0,black\n3,2,black\n1.8E+19,0,black",
        None,
        [WHITE_T, ("-" * 63 + "X", "black"), "same square", "lost squares"],
    ),
    "a column named like a first move": (f"board,winner,d3\n{T},white,1", "black", [BLACK_T]),
    **{
        f"board, then {moves}": (f"{S} X;{moves}", None, ["cannot tell if the moves"])
        for moves in ("f5d6c", "f5d", "f5d6c9", "f5/d6", "['f5','d6']", "B[f5];W[d6]", " moves: f5")
    },
    "a named board, then moves": (f"g1;{S};X;f5d6", None, [(AFTER_D6, "black")]),
    **{
        remark: (f"{remark}\n{grid(T)}", "black", ["may name the side"])
        for remark in (
            "On move: O",
            "Player O",
            "○番",
            "# White next",
            "Black passed, White next",
            "Last turn: Black",
        )
    },
    "players on two lines": (f"Black: 5\nWhite: Two\n{grid(T)}", "white", [WHITE_T]),
    "a note after one blank": (grid(T).replace("\n", " - White to move\n", 1), "black", [WHITE_T]),
    "FEN after words": (f"Position 1: {forms.fen(S)} b\n{forms.fen(T)} w", None, ["", WHITE_T]),
    "keys that differ": (
        f'{{"board": "{S}", "to_move": "b"}}\n{{"board": "{T}", "side": "w"}}',
        "black",
        [BLACK_S, WHITE_T],
    ),
    "a start deeper in": (f'{{"moves": "d3c4", "start": {{"board": "{T} O"}}}}', None, ["the moves 'd3c4'"]),
    **{
        f"a column {name}": (f"board,{name}\n{S} X,{cell}\n{T},{cell}", "black", ["--column to_move=NAME"])
        for name, cell in (("next", "white"), ("note", "White to move"), ("wtm", "1"), ("couleur", "blanc"))
    },
    "a label with the side": (f"board,label\n{T},White to move", "black", [WHITE_T]),
    "moves in another column": (f"board,continuation\n{S} X,f5d6", None, ["the moves 'f5d6'"]),
    "an id like a square": (f"board,game\n{T} O,g1", None, [WHITE_T]),
    "an SGF comment": (f"{SGF}AB[c3][dd:ed][e5][f5]AW[d5][d6]C[White to move])", "black", [WHITE_T]),
    "results that touch": ("f5d6c3+12\nf5d6c3:-4\nf5d6c3 B\n+f5 -d6 +c3", None, [WHITE_T] * 4),
    "Event twice": ('[Event "a"]\n[Site "b"]\n[Event "a"]\n1. f5', None, [(AFTER_F5, "white")]),
    "1,200 commas in a cell": (f'board,note\n{T} O,"{"," * 1200}"', None, [WHITE_T]),
    "990 trailing commas": (f"board,to_move\n{T},white{',' * 990}\n{S},black", None, [WHITE_T, BLACK_S]),
    "a title of 200 lines": ("Our club\n" * 200 + f"board,to_move\n{T},white", None, [WHITE_T]),
}


@pytest.mark.parametrize("name", CASES)
def test_a_form(name):
    text, to_move, expected = CASES[name]
    Path("input.txt").write_text(text, encoding="utf-8")
    found, messages = read("input.txt", to_move=to_move)
    causes = [each for each in expected if isinstance(each, str)]
    assert (found, len(messages)) == ([each for each in expected if each not in causes], len(causes)), (
        messages
    )
    assert all(cause in message for cause, message in zip(causes, messages, strict=True)), messages
    assert not any("--to-move" in message for message in messages)


@pytest.mark.parametrize(
    ("text", "n"),
    [
        (f"{T} O; N=2", [2]),
        (f"N = 2\n{T} O\n{S} X", [2, 2]),
        (f"{grid(T)}White to move, N=2\n{grid(S)}Black to move, N=1", [2, 1]),
        (f"board,n\n{T} O,2.000", [2]),
        ("f5d6 N=2", [2]),
        ("# N=2\nf5d6", [2]),
        (f"{T} O; wins in 3 moves", "not 'in 3 moves'"),
    ],
)
def test_an_n_beside_a_record(text, n):
    Path("input.txt").write_text(text)
    summary = discmax.run("input.txt", "out", plies="last")
    assert n in summary.first_errors[0].message if summary.errors else list(table("out").n) == n
    assert discmax.run("input.txt", "other", 1, plies="last").errors == 0


@pytest.mark.slow_unless(form=forms.one_a_line)
@pytest.mark.slow_unless(form=forms.pgn)
@pytest.mark.slow_unless(form=forms.tables_of_positions)
@pytest.mark.parametrize("form", forms.FORMS, ids=lambda form: form.__name__)
def test_a_random_file_gives_its_own_questions(form):
    rng = random.Random(form.__name__)
    assert [message for _ in range(40) for message in forms.round_trip(rng, form)] == []
    for _ in range(20):
        forms.edited_round(rng, form)


def test_the_summary_says_how_the_files_were_read():
    Path("in").mkdir()
    Path("in/a.obf").write_text(f"{T} O\n{S} X\n" + f"{T} +2\n" * 2000)
    Path("in/b.csv").write_text(f"Problem ID,obf,Side\n1,{T},white")
    Path("in/c.csv").write_text(f"Problem ID,obf,Side\n1,{T},")
    said = cli("run", "in", "-n", 1, "-o", "out", "--to-move", "black").stderr
    assert "Read 2 files as CSV, 1 file as one board a line." in said
    assert "Columns in 2 files: 'obf' as board, 'Side' as to_move, 'Problem ID' as label." in said
    assert "2,001 records took the side from --to-move black; 2 kept their own against it." in said
