import html
import math
import re
from pathlib import Path

import pandas as pd
import pytest

import discmax
from pipeline.views.puzzles import choose_puzzles
from pipeline.views.sheet import sheet, task
from tests import boards, oracle
from tests.support import NASTY, ROOT, cli, needs_chromium, open_in_chromium, table

pytestmark = pytest.mark.usefixtures("here")


@pytest.fixture
def games():
    moves = [
        line.split()[0] for line in (ROOT / "docs" / "games.txt").read_text().splitlines() if line[0] != "%"
    ]
    names = {"black": [f"{at} {NASTY}" for at in range(len(moves))], "white": "Wide " * 30}
    rows = pd.DataFrame({"moves": moves, **names, "event": "Club evening " * 9, "date": "01/03/2025"})
    rows.to_csv("secret.csv")
    Path("copy.csv").write_text(Path("secret.csv").read_text())
    discmax.run(["secret.csv", "copy.csv"], "out", "1,2", plies="10-40", count_lines=True)
    return len(moves)


def test_one_solution_each_one_from_each_game_and_rising(games):
    puzzles, odds = choose_puzzles("out", 100, 0), []
    assert sorted(puzzle.row["record"] for puzzle in puzzles) == list(range(1, games + 1))
    for puzzle in puzzles:
        board, side, n = (puzzle.row[name] for name in ("board", "to_move", "n"))
        lines, choices = oracle.all_lines(board, side, n), []
        (line,) = [line for line in lines if lines[line] >= puzzle.row["max_discs"]]
        assert " ".join(line) == puzzle.result.line
        for move in line:
            choices.append(len(after := oracle.successors(board, side, False)))
            board, side = after[move], oracle.OTHER[side]
        odds.append(math.prod(choices))
    assert odds == sorted(odds)
    assert {puzzle.row["n"] for puzzle in puzzles} == {1, 2}
    assert choose_puzzles("out", 3, 1) == choose_puzzles("out", 3, 1) != choose_puzzles("out", 3, 2)


def test_no_two_are_the_same_by_symmetry_or_colour():
    Path("in.obf").write_text(boards.as_obf(boards.mixed(1, 8, range(20, 40))))
    discmax.run("in.obf", "first", 2, count_lines=True)
    unique = table("first").query("best_lines == 1")
    copies = [
        (image.translate(str.maketrans("XO", "OX")), oracle.OTHER[row.to_move])
        if exchanged
        else (image, row.to_move)
        for row in unique.itertuples()
        for image in boards.symmetric(row.board)
        for exchanged in (False, True)
    ]
    Path("copies.obf").write_text(boards.as_obf(copies))
    discmax.run("copies.obf", "out", 2, count_lines=True)
    assert len(choose_puzzles("out", 100, 0)) == len(unique) > 1


def test_the_problems_give_nothing_away_and_names_stay_text(games):
    done = cli("puzzles", "out", "-o", "sheet.html", "--count", 30)
    assert (done.returncode, f"has only {games} puzzles, not 30" in done.stderr) == (0, True)
    page = Path("sheet.html").read_text()
    problems, solutions = page.split("<body>")[1].split("<h1>Solutions", 1)
    assert not any(text in page for text in ("secret", "copy", "<img", "\x1b"))
    assert "<img src=x" in html.unescape(problems)
    assert problems.count(", 2025</p>") == games
    words = re.sub("<[^>]*>", " ", problems)
    for puzzle in choose_puzzles("out", 30, 0):
        assert f"</b> {puzzle.result.line}</p>" in solutions
        assert puzzle.row["best_move"] not in words
    assert problems.count("<circle") == sum(
        64 - each.row["board"].count("-") for each in choose_puzzles("out", 30, 0)
    )


@pytest.mark.parametrize(
    ("to_move", "n", "words"),
    [
        ("black", 4, "Black to play. With White's help, reach 38 discs in four moves."),
        ("black", 1, "Black to play. Reach 38 discs in one move."),
        ("white", 12, "White to play. Help Black to reach 38 discs in 12 moves each."),
    ],
)
def test_the_task(to_move, n, words):
    assert task({"to_move": to_move, "player": "black", "n": n, "max_discs": 38}) == words


@pytest.mark.parametrize(("options", "said"), [([], "--count-lines"), (["--count-lines"], "has no puzzle")])
def test_a_run_without_puzzles_says_why(options, said):
    Path("in.obf").write_text(f"{boards.START} X")
    cli("run", "in.obf", "-n", 2, "-o", "out", *options)
    done = cli("puzzles", "out", "-o", "sheet.html")
    assert (done.returncode, said in done.stderr, Path("sheet.html").exists()) == (2, True, False)


@needs_chromium
def test_full_pages_with_the_longest_names_fit_on_a4(games):
    Path("sheet.html").write_text(sheet(choose_puzzles("out", 6, 0) * 2))
    _, messages, requests = open_in_chromium("sheet.html", "print-to-pdf=sheet.pdf")
    assert (messages, requests) == ([], ["/sheet.html"])
    sizes = re.findall(rb"/MediaBox \[0 0 (\d+)[.\d]* (\d+)", Path("sheet.pdf").read_bytes())
    assert sizes == [(b"594", b"841")] * 3


def test_with_passes_a_puzzle_still_gains_discs_and_takes_all_its_moves():
    Path("in.obf").write_text(boards.as_obf(boards.mixed(1, 200, range(1, 6))))
    discmax.run("in.obf", "out", "2,3", passes=True, count_lines=True)
    unique = table("out").query("best_lines == 1")
    assert unique.gain.min() < 0 < unique.best_line.str.endswith("pass").sum()
    puzzles = choose_puzzles("out", 200, 0)
    assert all(each.row["max_discs"] > each.row["discs"] and each.result.steps[-1].number for each in puzzles)
    assert "A side with no move passes" in sheet(puzzles)
