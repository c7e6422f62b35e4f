import functools
import html
import itertools
import math
import re
import subprocess
from pathlib import Path

import pandas as pd
import pytest

import discmax
from discmax.pipeline.plain_rules import boards_along
from discmax.pipeline.views.games.names import credit
from discmax.pipeline.views.puzzles.candidates import GRADES
from discmax.pipeline.views.puzzles.choosing import choose_puzzles
from discmax.pipeline.views.puzzles.helpmates import task
from discmax.pipeline.views.puzzles.sheet import sheet
from tests.support import boards, oracle, reviews
from tests.support.browser import PHONE, board_in, opened, press, square, squares_in
from tests.support.running import NASTY, ROOT, cli, needs_chromium, table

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
    puzzles, odds = choose_puzzles("out", 100, 0, "any"), []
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


def test_a_game_that_is_turned_is_the_same_game():
    game = next(line for line in (ROOT / "docs" / "games.txt").read_text().splitlines() if line[0] != "%")
    turned = game.translate(str.maketrans("abcdefgh12345678", "hgfedcba87654321"))
    Path("games.txt").write_text(f"{game}\n{turned}\n")
    discmax.run("games.txt", "out", 2, plies="10-40", count_lines=True)
    assert len(choose_puzzles("out", 10, 0, "any")) == 1


def test_a_name_that_runs_from_right_to_left_keeps_its_place():
    row = {"black": "Ann", "white": "דנה", "event": None, "year": "2025"}
    assert credit(row) == "Ann v. \u2068דנה\u2069, 2025"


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
    assert len(choose_puzzles("out", 100, 0, "any")) == len(unique) > 1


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


@pytest.mark.needs("pdftotext")
def test_full_pages_with_the_longest_names_fit_on_a4(games, browser):
    Path("sheet.html").write_text(sheet(choose_puzzles("out", 6, 0) * 2, "A long title " * 20))
    with opened(browser, "sheet.html") as page:
        page.pdf(path="sheet.pdf", prefer_css_page_size=True)
    with opened(browser, "sheet.html", java_script_enabled=False) as page:
        assert (page.locator("svg:visible").count(), page.get_by_role("button").count()) == (24, 0)
    sizes = re.findall(rb"/MediaBox \[0 0 (\d+)[.\d]* (\d+)", Path("sheet.pdf").read_bytes())
    assert sizes == [(b"594", b"841")] * 3
    pages = subprocess.check_output(["pdftotext", "sheet.pdf", "-"], text=True).split("\f")
    assert [" ".join(page.split()).count("A long title") for page in pages[:2]] == [20, 20]


def test_with_passes_a_puzzle_still_gains_discs_and_takes_all_its_moves():
    Path("in.obf").write_text(boards.as_obf(boards.mixed(1, 200, range(1, 6))))
    discmax.run("in.obf", "out", "2,3", passes=True, count_lines=True)
    unique = table("out").query("best_lines == 1")
    assert unique.gain.min() < 0 < unique.best_line.str.endswith("pass").sum()
    puzzles = choose_puzzles("out", 200, 0, "any")
    assert all(each.row["max_discs"] > each.row["discs"] and each.result.steps[-1].number for each in puzzles)
    assert "A side with no move passes" in sheet(puzzles)


def flips_of_moves(board, side):
    disc = oracle.DISC[side]
    return {
        move: after.count(disc) - board.count(disc) - 1
        for move, after in oracle.successors(board, side, False).items()
    }


def is_greedy(puzzle):
    """Whether each of the player's own moves flips the most."""
    boards_before = [puzzle.result.board, *(step.board for step in puzzle.result.steps)]
    choices = [flips_of_moves(board, puzzle.row["player"]) for board in boards_before[::2]]
    return all(
        each[step.move] == max(each.values())
        for each, step in zip(choices, puzzle.result.steps[::2], strict=True)
    )


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs")
    (folder / "open.obf").write_text(boards.as_obf(boards.mixed(1, 900, range(48, 58))))
    (folder / "late.obf").write_text(boards.as_obf(boards.mixed(2, 200, range(5, 10))))
    discmax.run(folder / "open.obf", folder / "maximum", "1-3", count_lines=True)
    discmax.run(folder / "open.obf", folder / "wipe_out", 3, wipe_out=True)
    discmax.run(folder / "late.obf", folder / "passes", 3, count_lines=True, passes=True)
    discmax.run(folder / "late.obf", folder / "perfect", perfect=True, each_move=True, player="white")
    return folder


def test_the_default_is_long_and_not_greedy_unless_there_is_nothing_else(runs):
    puzzles = choose_puzzles(runs / "maximum", 40, 0)
    assert (len(puzzles), {each.row["n"] for each in puzzles}) == (40, {2, 3})
    assert sorted(each.row["n"] for each in choose_puzzles(runs / "maximum", 6, 0)) == [2, 2, 2, 3, 3, 3]
    assert not any(map(is_greedy, puzzles))
    assert sum(map(is_greedy, choose_puzzles(runs / "maximum", 40, 0, "any"))) > 15
    assert {each.row["n"] for each in choose_puzzles(runs / "maximum", 5, 0, n=1)} == {1}
    grades = [GRADES.index(each.grade) for each in puzzles]
    assert (grades == sorted(grades), len(set(grades)) > 1) == (True, True)


def test_a_quiet_first_move_flips_fewest(runs):
    for puzzle in choose_puzzles(runs / "maximum", 20, 0, "quiet"):
        choices = flips_of_moves(puzzle.row["board"], puzzle.row["to_move"])
        assert choices[puzzle.row["best_move"]] == min(choices.values()) < max(choices.values())


@pytest.mark.parametrize("run", ["maximum", "wipe_out"])
def test_a_wipe_out_has_one_solution_and_no_faster_one(runs, run):
    for puzzle in choose_puzzles(runs / run, 8, 0, "wipe-out"):
        board, side, n = (puzzle.row[name] for name in ("board", "to_move", "n"))
        found = [
            " ".join(line)
            for turns in range(1, n + 1)
            for line, value in oracle.all_lines(board, side, turns).items()
            if value == 64 - board.count("-") + len(line)
        ]
        assert (found, "take every disc in" in puzzle.task) == ([puzzle.result.line], True)


def margins_after_moves(board, side):
    after = oracle.successors(board, side, True)
    return {move: -margin_of(each, oracle.OTHER[side]) for move, each in after.items()}


@functools.cache
def margin_of(board, side):
    if any(oracle.successors(board, each, False) for each in oracle.DISC):
        return max(margins_after_moves(board, side).values())
    lead = board.count(oracle.DISC[side]) - board.count(oracle.DISC[oracle.OTHER[side]])
    return lead + board.count("-") * ((lead > 0) - (lead < 0))


def assert_is_perfect(strategy, board, side):
    """Every move has its margin, every winning move the best defence, and every other its refutation."""
    margins = margins_after_moves(board, side) if oracle.successors(board, side, False) else {}
    assert {move: each[0] for move, each in strategy.items()} == margins
    for move, (margin, *answer) in strategy.items():
        assert len(answer) == (2 if margin > 0 else 1)
        after = boards_along(board, side, [move, *answer[0]], passes=True)[-1]
        assert margin_of(after, side) == margin
        if margin > 0:
            assert_is_perfect(answer[1], after, side)
        else:
            assert not any(oracle.successors(after, each, False) for each in oracle.DISC)


def test_exactly_one_move_wins_and_it_is_not_the_obvious_one(runs):
    puzzles = choose_puzzles(runs / "perfect", 6, 0, "win")
    assert len(puzzles) == 6
    for puzzle in puzzles:
        board, side, key = (puzzle.row[name] for name in ("board", "to_move", "best_move"))
        margins, flips = margins_after_moves(board, side), flips_of_moves(board, side)
        assert [move for move in margins if margins[move] > 0] == [key]
        assert (flips[key] < max(flips.values()), key in ("a1", "a8", "h1", "h8")) == (True, False)
        assert_is_perfect(puzzle.strategy, board, side)
        page = sheet([puzzle])
        assert f"{side.title()} to play and win." in page
        assert all(
            f"{move} {margin:+d}" in " ".join(page.split()) for move, margin in margins.items() if margin < 0
        )


@pytest.mark.parametrize(
    ("run", "options", "said"),
    [
        ("maximum", ["--theme", "win"], "--perfect --each-move"),
        ("perfect", ["--theme", "quiet"], "--count-lines"),
        ("perfect", ["-n", 3], "-n does not go"),
        ("maximum", ["--theme", "mate"], "one of any, quiet"),
        ("maximum", ["-n", 7], "no position at N=7"),
    ],
)
def test_a_theme_that_does_not_fit_says_what_it_needs(runs, run, options, said):
    done = cli("puzzles", runs / run, "-o", "sheet.html", *options)
    assert (done.returncode, said in done.stderr) == (2, True)


def status_in(figure):
    return figure.get_by_role("status").inner_text()


def playable_in(figure):
    return [name for name, words in squares_in(figure).items() if "playable" in words]


@needs_chromium
@pytest.mark.parametrize(
    ("run", "theme"), [("maximum", None), ("maximum", "quiet"), ("maximum", "wipe-out"), ("passes", "any")]
)
def test_helpmates_are_played_by_touch(runs, browser, run, theme):
    puzzles = choose_puzzles(runs / run, 100, 0, theme)
    puzzles = sorted(puzzles, key=lambda each: "pass" not in each.result.line)[:3]
    assert ("pass" in puzzles[0].result.line) == (run == "passes")
    Path("sheet.html").write_text(sheet(puzzles, NASTY))
    with opened(browser, "sheet.html", **PHONE) as page:
        assert page.title().startswith("<img src=x")
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        for puzzle, figure in zip(puzzles, page.locator(".problems figure").all(), strict=True):
            moves = [move for move in puzzle.result.line.split() if move != "pass"]
            for move, following in itertools.zip_longest(steps := puzzle.result.steps, steps[1:]):
                if move.number:
                    square(figure, move.move).tap()
                if move.number and following:
                    assert ("has no move, and passes" in status_in(figure)) == (not following.number)
            assert (status_in(figure)[:7], board_in(figure)) == ("Solved!", puzzle.result.steps[-1].board)
            press(figure, "Hint")
            assert status_in(figure).startswith("Solved!")
            press(figure, "Restart")
            while choices := playable_in(figure):
                square(figure, min(choices, key=lambda move: move in moves)).tap()
            if board_in(figure) != puzzle.result.steps[-1].board:
                assert status_in(figure).startswith("Missed.")
                press(figure, "Hint")
                assert "Undo a move" in status_in(figure)
            press(figure, "Solution")
            press(figure, "Hint")
            assert status_in(figure).startswith(f"Solution: {puzzle.result.line}.")
            press(figure, "Undo")
            press(figure, "Hint")
            assert "hint move" in squares_in(figure)[moves[-1]]


@needs_chromium
def test_endgames_are_played_by_keyboard_and_any_win_will_do(runs, browser):
    puzzles, left_the_line = choose_puzzles(runs / "perfect", 4, 0), 0
    Path("sheet.html").write_text(sheet(puzzles))

    def play(figure, move):
        figure.locator("[data-square][tabindex='0']").focus()
        name = page.locator(":focus").get_attribute("data-square")
        right, down = (ord(to) - ord(start) for start, to in zip(name, move, strict=True))
        arrows = ["ArrowRight"] * right + ["ArrowLeft"] * -right + ["ArrowDown"] * down + ["ArrowUp"] * -down
        for key in (*arrows, "Enter"):
            page.keyboard.press(key)

    with opened(browser, "sheet.html") as page:
        for puzzle, figure in zip(puzzles, page.locator(".problems figure").all(), strict=True):
            side = puzzle.row["to_move"]
            play(figure, next(move for move in playable_in(figure) if move != puzzle.row["best_move"]))
            assert (status_in(figure)[:7], playable_in(figure)) == ("Missed.", [])
            press(figure, "Undo")
            while playable_in(figure):
                margins = margins_after_moves(board_in(figure), side)
                weakest = min((move for move in margins if margins[move] > 0), key=margins.get)
                left_the_line += margins[weakest] < max(margins.values())
                play(figure, weakest)
                assert margin_of(board_in(figure), side) == margins[weakest]
            assert re.fullmatch(
                f"Solved! .*{side.title()} wins {32 + margins[weakest] // 2}-[0-9]+.", status_in(figure)
            )
            press(figure, "Solution")
            assert board_in(figure) == puzzle.result.steps[-1].board
    assert left_the_line


def test_a_losing_move_is_refuted_move_by_move_and_hints_follow_the_solution(runs, browser):
    puzzles, passes = choose_puzzles(runs / "perfect", 6, 0), 0
    Path("sheet.html").write_text(sheet(puzzles))
    with opened(browser, "sheet.html") as page:
        for puzzle, figure in zip(puzzles, page.locator(".problems figure").all(), strict=True):
            board, side = puzzle.row["board"], puzzle.row["to_move"]
            move, margin = min(margins_after_moves(board, side).items(), key=lambda each: each[1])
            square(figure, move).click()
            board, mover = oracle.successors(board, side, False)[move], oracle.OTHER[side]
            while figure.get_by_role("button", name="Why?").is_enabled():
                press(figure, "Why?")
                must_pass = not oracle.successors(board, mover, False)
                assert (f"{mover.title()} has no move, and passes" in status_in(figure)) == must_pass
                mover, passes = oracle.OTHER[mover] if must_pass else mover, passes + must_pass
                reply = re.search(f"{mover.title()} plays (..)", status_in(figure))[1]
                board, mover = oracle.successors(board, mover, False)[reply], oracle.OTHER[mover]
                assert (board_in(figure), margin_of(board, mover) * (1 if mover == side else -1)) == (
                    board,
                    margin,
                )
            assert f"{32 - margin // 2}-{32 + margin // 2}." in status_in(figure)
            press(figure, "Restart")
            for step in puzzle.result.steps:
                if step.side == side and step.number:
                    press(figure, "Hint")
                    assert status_in(figure) == f"Hint: try {step.move}."
                    square(figure, step.move).click()
    assert passes


def test_a_pupils_puzzles_are_from_the_pupils_own_turns():
    reviews.review()
    assert cli("puzzles", "out", "-o", "sheet.html", "--name", "BO").returncode == 0
    page, puzzles = Path("sheet.html").read_text(), choose_puzzles("out", 12, 0, player="BO")
    assert {each.row[each.row["to_move"]] for each in puzzles} == {"Bo"}
    assert "Othello endgames from the games of Bo<" in page
    for row in (each.row for each in puzzles):
        assert f"{row['black']} v. {row['white']}, Club evening, 2025" in page
        assert re.search(f"In the game, Bo (found it|played {row['played']}) at move {row['ply'] + 1}", page)
