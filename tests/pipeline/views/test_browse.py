"""The page of `discmax browse`, in Chromium. test_review_page.py has what only a review shows."""

import itertools
import os
import random
import shutil
from pathlib import Path

import pandas as pd
import pytest

import discmax
from discmax.pipeline import plain_rules
from discmax.pipeline.tables.row_choice import RowChoice
from discmax.pipeline.views.browse import page as browsing
from discmax.pipeline.views.browse.page import browse
from discmax.pipeline.views.pages import Script
from tests.support import boards
from tests.support.browser import PHONE, board_in, column, marked, matches, opened, press, square, values_on
from tests.support.running import NASTY, ROOT, cli, needs_chromium, table

pytestmark = [pytest.mark.usefixtures("here"), needs_chromium]

GAMES = [line for line in (ROOT / "docs" / "games.txt").read_text().splitlines() if line[0] != "%"]
ENDS_A_SCRIPT = f"</script><!--<script>{NASTY}"


def page_of(*, run, name=None, **choice):
    names = {"black": ["Ann", "Bo", ENDS_A_SCRIPT, "Ann"], "white": ["Bo", "Cy", "Cy", "Cy"]}
    pd.DataFrame({"moves": GAMES[:4], **names, "event": ["Open", "Open", "Cup", "Cup"]}).to_csv("games.csv")
    discmax.run(["games.csv", *Path().glob("*.obf")], "out", **run)
    Path("page.html").write_text(browse("out", RowChoice(**choice), name), "utf-8")
    return table("out")


def test_the_pages_rules_agree_with_the_plain_rules(browser):
    rng, games, passes = random.Random(1), [], 0
    for _ in range(1000):
        board, side, moves, positions = boards.START, "black", [], []
        while True:
            legal = plain_rules.legal_moves(board, side, False)
            if not legal and (legal := plain_rules.legal_moves(board, plain_rules.OTHER[side], False)):
                side, passes = plain_rules.OTHER[side], passes + 1
            positions.append(f"{board} {plain_rules.DISC[side]} {','.join(legal)}")
            if not legal:
                break
            moves.append(rng.choice(legal))
            board, side = plain_rules.play(board, side, moves[-1], False), plain_rules.OTHER[side]
        games.append((" ".join(moves), "\n".join(positions)))
    replay = """return games.map((game) =>
        alongGame({ board: START, side: "X", move: null }, game.split(" ").map(moveNamed))
            .map(({ board, side }) => `${board} ${side} ${legalMoves(board, side).map(moveName)}`)
            .join("\\n"))"""
    found = browser.new_page().evaluate(
        f"games => {{ {Script.of('rules', None).code} {replay} }}", [game for game, _ in games]
    )
    assert passes > 100
    for ours, (game, positions) in zip(found, games, strict=True):
        assert ours == positions, game


def test_a_line_is_stepped_through_and_the_address_keeps_the_place(browser):
    rows = page_of(run={"n": "1,3", "plies": "20-22", "each_move": True})
    row, moves = rows.iloc[3], table("out", "moves")
    line = row.best_line.split()
    along = plain_rules.boards_along(row.board, row.to_move, line, False)
    with opened(browser, "page.html", permissions=["clipboard-read", "clipboard-write"]) as page:
        press(page, "Positions")
        page.locator("#rows tbody tr").nth(3).click()
        own = moves[(moves.board == row.board) & (moves.n == 3)]
        assert values_on(page) == dict(zip(own.move, map(str, own.max_discs), strict=True))
        assert (marked(page, "best move"), marked(page, "played move")) == ([line[0]], [row.played])
        page.keyboard.press("Shift+ArrowRight")
        press(page, "Forward")
        square(page, line[2]).click()
        assert (board_in(page), values_on(page)) == (along[3], {})
        assert f"Black {along[3].count('X')}" in page.locator(".counts").inner_text()
        press(page.locator("#best-line"), f"26.{line[4]}")
        assert (board_in(page), page.url.partition("#")[2]) == (
            along[5],
            "record=1&move=22&n=3&line=best&step=5&list=rows",
        )
        page.go_back()
        press(page, "Copy OBF")
        page.get_by_text("Copied.").wait_for()
        side = plain_rules.DISC[plain_rules.OTHER[row.to_move]]
        assert page.evaluate("navigator.clipboard.readText()") == f"{along[3]} {side};"
        page.get_by_label("N, the number").select_option("1")
        assert (board_in(page), page.locator("#best-line button").count()) == (row.board, 1)
    addresses = {
        "#record=1&move=22&n=3&step=2": along[2],
        "#record=-7&step=x&move=<b>&sort-rows=-x": rows.board[0],
    }
    for address, board in addresses.items():
        with opened(browser, "page.html", address) as page:
            assert board_in(page) == board


def test_kept_columns_are_shown_and_searched(browser):
    sheet = {"moves": GAMES[:3], "rating": [1850, None, 2100], "note": ["blitz", ENDS_A_SCRIPT, "blitz"]}
    pd.DataFrame(sheet).to_csv("games.csv", index=False)
    discmax.run("games.csv", "out", 1, plies="10-11", keep=["rating:int", "note"])
    Path("page.html").write_text(browse("out", RowChoice()), "utf-8")
    with opened(browser, "page.html") as page:
        assert column(page, "rating") == ["1850", "", "2100"]
        press(page, "Positions")
        assert column(page, "rating") == ["1850", "1850", "", "", "2100", "2100"]
        for words, found in {"blitz": 4, "2100 BLITZ": 2, "<img": 2, "1999": 0}.items():
            page.get_by_label("Search", exact=True).fill(words)
            assert matches(page) == found, words


def test_the_list_is_searched_filtered_and_sorted(browser):
    Path("one.obf").write_text(boards.as_obf(boards.mixed(1, 3, [8])))
    rows = page_of(run={"perfect": True, "plies": "50-59"}).merge(
        table("out", "games"), "left", ["source", "record"]
    )
    mover = rows.black.where(rows.to_move == "black", rows.white)
    filters = [
        ({"Search": "cup ann"}, (rows.event == "Cup") & (rows.black == "Ann")),
        ({"Search": "<img"}, rows.black == ENDS_A_SCRIPT),
        ({"Player": "bo", "Event": "open"}, rows.event == "Open"),
        ({"File": "one.obf"}, rows.ply.isna()),
        (
            {"Move from": "53", "Move to": "55", "Discs given away from": "2"},
            rows.ply.between(52, 54) & (rows.loss >= 2),
        ),
        ({"Margin to": "-2"}, rows.margin < 0),
    ]
    with opened(browser, "page.html") as page:
        press(page, "Positions")
        for typed, fits in filters:
            for label, text in typed.items():
                page.get_by_label(label, exact=True).fill(text)
            assert matches(page) == fits.sum() > 0, typed
            press(page, "Clear")
        page.get_by_label("Player", exact=True).press_sequentially("Ann")
        page.get_by_label("Own moves only").check()
        assert (matches(page), set(column(page, "Player"))) == ((mover == "Ann").sum(), {"Ann"})
        page.get_by_label("Event").fill("no such")
        assert matches(page) == 0
        press(page, "Clear")
        page.get_by_text(f"of {len(rows)}").wait_for()
        press(page, "Mover's final margin")
        press(page, "Next page")
        assert list(map(int, column(page, "Mover's final margin"))) == sorted(rows.margin)[20:40]
        press(page, "Player")
        assert column(page, "Player")[0].startswith("</script><!--<script><img src=x")
        press(page, "Player")
        assert (column(page, "Player")[0], page.locator("img").count()) == ("Cy", 0)


@pytest.mark.parametrize(
    "run",
    [
        {"n": "2,9", "passes": True, "player": "white", "time_limit": 1e-9},
        {"wipe_out": True, "n": 5},
        {"n": 30},
    ],
    ids=["bounded", "wipe-outs", "no line"],
)
def test_every_row_has_its_board_and_its_line_on_a_phone(browser, run):
    Path("odd.obf").write_text(f"{boards.MUST_PASS} X\n{boards.START} O;e3f3\n{'X' * 64} O")
    rows = page_of(run={"plies": "2", **run})
    with opened(browser, "page.html", "#list=rows", **PHONE) as page:
        page.get_by_label("Status").select_option("proved")
        assert matches(page) == (rows.status == "exact").sum()
        page.get_by_label("Status").select_option("any")
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        for row in rows.itertuples():
            page.locator("#rows tbody button").nth(row.Index).tap()
            assert board_in(page) == row.board
            if isinstance(row.best_line, str) and set(line := row.best_line.split()) != {"pass"}:
                page.locator("#best-line button").first.tap()
                page.locator("#end").tap(force=True)
                assert board_in(page) == plain_rules.boards_along(row.board, row.to_move, line, True)[-1]


def test_names_in_other_scripts_are_shown_and_found(browser):
    names = {"black": ["高梨\u3000悠介", "Ann"], "white": ["Bo", "می\u200cخند"]}
    pd.DataFrame({"moves": GAMES[:2], **names}).to_csv("games.csv")
    discmax.run("games.csv", "out", 1, plies=2)
    Path("page.html").write_text(browse("out", RowChoice()), "utf-8")
    with opened(browser, "page.html") as page:
        assert column(page, "Black") + column(page, "White") == names["black"] + names["white"]
        page.fill("#player", "高梨 悠介")
        assert matches(page) == 1
    with pytest.raises(discmax.Refused, match="no row"):
        browse("out", RowChoice(), os.fsdecode(b"M\xfcller"))


def test_the_graph_has_no_line_across_a_row_without_a_value(browser):
    rows = page_of(run={"wipe_out": True, "n": 5, "plies": "0-16"})
    has_a_gap = rows.groupby(["record", "to_move"]).status.transform(
        lambda status: "exact no_line exact" in " ".join(word for word, _ in itertools.groupby(status))
    )
    first = rows[has_a_gap].iloc[0]
    values = rows[(rows.record == first.record) & (rows.status == "exact")]
    with opened(browser, "page.html", f"#record={first.record}") as page:
        lines = page.locator("#graph polyline").evaluate_all("all => all.map(each => each.points.length)")
    neighbours = values.ply.isin(values.ply - 2).sum()
    assert sum(points - 1 for points in lines if points) == neighbours


def test_plain_positions_open_on_the_first_and_the_buttons_follow_its_line(browser):
    Path("in.obf").write_text(boards.as_obf(boards.mixed(1, 30, [30])))
    discmax.run("in.obf", "out", 2)
    Path("page.html").write_text(browse("out", RowChoice()), "utf-8")
    rows = table("out")
    with opened(browser, "page.html") as page:
        assert (board_in(page), page.get_by_role("button", name="game").count()) == (rows.board[0], 0)
        page.get_by_label("Gain from").fill("5")
        assert 0 < matches(page) == (rows.gain >= 5).sum() < len(rows)
        page.locator("#rows tbody tr").first.click()
        row = rows[rows.gain >= 5].iloc[0]
        page.keyboard.press("ArrowRight")
        assert board_in(page) == plain_rules.play(row.board, row.to_move, row.best_move, False)


def test_the_keyboard_alone_will_do(browser):
    rows = page_of(run={"n": 2, "plies": "10"})
    with opened(browser, "page.html") as page:
        while not (page.evaluate("document.activeElement.ariaLabel") or "").startswith("Show game 2"):
            page.keyboard.press("Tab")
        for key in ("Enter", "Tab", "Enter"):
            page.keyboard.press(key)
        assert board_in(page) == rows.board[2]


def test_a_folder_of_format_2_has_the_moves_around_its_rows(browser):
    shutil.copytree(ROOT / "tests" / "format_2", ".", dirs_exist_ok=True)
    assert cli("browse", "out", "-o", "page.html").returncode == 0
    with opened(browser, "page.html", "#list=rows") as page:
        for row in table("out").itertuples():
            page.locator("#rows tbody tr").nth(row.Index).click()
            assert board_in(page) == row.board
            assert marked(page, "played move") == [row.played] * isinstance(row.played, str)


def test_the_options_narrow_it_and_too_many_rows_are_refused(browser, monkeypatch):
    page_of(run={"n": "1,2", "plies": "10,11"}, name="aNN", n=2, ply=11)
    with opened(browser, "page.html", "#list=rows") as page:
        assert (column(page, "Record"), column(page, "N"), "Cy" in page.content()) == (
            ["1", "4"],
            ["2", "2"],
            True,
        )
    assert "no row" in cli("browse", "out", "-o", "none.html", "--name", "Zed").stderr
    monkeypatch.setattr(browsing, "MAX_ROWS", 15)
    with pytest.raises(discmax.Refused, match="--source, --record, --ply, -n or --name"):
        browse("out", RowChoice())
    assert browse("out", RowChoice(n=1))


def test_the_policy_allows_no_other_script(browser):
    page_of(run={"n": 1, "plies": "10"})
    Path("page.html").write_text(
        Path("page.html").read_text().replace("<main>", "<main><script>window.ran = 1</script>")
    )
    with pytest.raises(AssertionError, match="Content Security Policy"), opened(browser, "page.html") as page:
        assert page.evaluate("window.ran") is None
