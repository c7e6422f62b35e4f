"""The page of a review, as a player uses it."""

import html
import re
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pytest

import discmax
from discmax.pipeline import plain_rules
from discmax.pipeline.tables.row_choice import RowChoice
from discmax.pipeline.views.browse.page import browse
from tests.support import boards, reviews
from tests.support.browser import PHONE, board_in, column, marked, matches, opened, press, square, values_on
from tests.support.running import table
from tests.support.webkit import webkit

pytestmark = pytest.mark.usefixtures("here")


@pytest.fixture(scope="module")
def review(tmp_path_factory):
    folder = tmp_path_factory.mktemp("review")
    rows = reviews.review(folder / "out", reviews.write_games(folder / "games.csv"))
    (folder / "page.html").write_text(browse(folder / "out", RowChoice()), "utf-8")
    return SimpleNamespace(rows=rows, page=folder / "page.html", games=table(folder / "out", "games"))


def text(page, selector):
    return re.sub("[\u2068\u2069]", "", page.locator(selector).inner_text())


def move_button(page, row):
    return page.locator("#moves button").nth(row.ply)


def assert_shows_the_move(page, row):
    player = f"{row.mover} ({row.to_move.title()})" if isinstance(row.mover, str) else row.to_move.title()
    assert (board_in(page), marked(page, "played move")) == (row.board, [row.played])
    assert text(page, "#explanation b") == f"Move {row.ply + 1}: {player} played {row.played}."
    assert text(page, "#moves [aria-current]").rstrip("?") == f"{row.ply + 1}.{row.played}"
    assert f"move={row.ply + 1}" in page.url


def test_it_opens_on_the_games_with_their_results_and_verdicts(browser, review):
    first = review.games.iloc[0]
    with opened(browser, review.page) as page:
        assert (page.locator("#board").is_visible(), page.locator("#rows").is_visible()) == (False, False)
        assert page.locator("th:visible").all_inner_texts()[:4] == ["Black", "White", "Result", "Verdict"]
        results, verdicts = column(page, "Result"), column(page, "Verdict")
        discs = sorted([first.black_discs, first.white_discs], reverse=True)
        assert results[0] == f"{first.winner.title()} won {64 - discs[1]}-{discs[1]}"
        assert (results[8:], verdicts[8]) == (["Black won 64-0", "Black won, unfinished"], "Not analysed")
        page.get_by_label("Verdict").select_option("thrown away")
        assert matches(page) == review.games.turning_ply.count()
        page.locator("#games tbody tr").first.click()
        game = review.games.dropna(subset="turning_ply").iloc[0]
        assert_shows_the_move(
            page, review.rows.query("record == @game.record and ply == @game.turning_ply").iloc[0]
        )
        assert text(page, "#verdict") == verdicts[game.record - 1]
        press(page, "All games")
        press(page, "Clear")
        page.locator("#games tbody tr").nth(8).click()
        assert (board_in(page), "not analysed" in text(page, "#explanation")) == (boards.START, True)


def test_a_move_has_one_number_however_it_is_chosen(browser, review):
    mistakes = review.rows[(review.rows.loss > 0).fillna(False) & (review.rows.record != 3)]
    with opened(browser, review.page) as page:
        for row in mistakes[:6].itertuples():
            page.goto(f"{review.page.as_uri()}#record={row.record}&move=1")
            move_button(page, row).click()
            assert_shows_the_move(page, row)
            assert f"gives away {row.loss} discs" in text(page, "#explanation")
            assert values_on(page)[row.played] == f"{row.margin - row.loss:+d}"
            page.keyboard.press("ArrowLeft")
            page.keyboard.press("m")
            assert_shows_the_move(page, row)
            press(page, "Start")
            page.locator("#graph .band").nth(row.ply - 44).click()
            assert_shows_the_move(page, row)
            press(page, "Back")
            square(page, marked(page, "played move")[0]).click()
            assert_shows_the_move(page, row)
            page.goto(f"{review.page.as_uri()}#list=rows&move-from={row.ply + 1}&move-to={row.ply + 1}")
            page.locator("#rows tbody tr").nth(row.record - 1).click()
            assert_shows_the_move(page, row)
            assert text(page, "#rows [aria-current] .move").startswith(f"{row.ply + 1}.{row.played}?")
        labels = page.locator("#graph text[text-anchor=middle]").all_text_contents()
        assert labels == [str(number) for number in range(46, row.moves + 1, 2)]


def test_each_sort_of_move_looks_different_and_the_page_says_which_is_which(browser, review):
    looks, rows = {}, review.rows.dropna(subset="played")
    style = """each => ['color', 'backgroundColor', 'fontStyle', 'textDecorationLine']
        .map(name => getComputedStyle(each)[name]).join()"""
    examples = {
        "is perfect|is the only move": rows[rows.loss == 0],
        "It gives away [0-9]+ discs": rows[(rows.loss > 0) & ~rows.turns],
        "throws the (win|draw) away, and gives away at least [0-9]+": rows[rows.turns & rows.loss.isna()],
        "whether it is best is not proved": rows[
            (rows.status == "outcome")
            & (rows.outcome == "win")
            & (rows.played == rows.best_move)
            & (rows.empties > 13)
        ],
        "This move was not analysed": rows.assign(ply=10),
    }
    with opened(browser, review.page) as page:
        for words, found in examples.items():
            row = found.iloc[0]
            page.goto(f"{review.page.as_uri()}#record={row.record}&move=1")
            looks[words] = move_button(page, row).evaluate(style)
            move_button(page, row).click()
            assert re.search(words, text(page, "#explanation"))
        assert len(set(looks.values())) == len(examples)
        in_the_key = page.locator("#key span").evaluate_all(f"all => all.map({style})")
        assert in_the_key == list(looks.values())


def test_the_line_after_a_mistake_stands_beside_the_best(browser, review):
    rows = review.rows.assign(
        then=review.rows.best_line.shift(-1), passes=review.rows.to_move == review.rows.to_move.shift(-1)
    )
    mistakes = rows[(rows.loss > 0).fillna(False)].sort_values("passes", ascending=False, kind="stable")
    with opened(browser, review.page) as page:
        for row in mistakes[:4].itertuples():
            page.goto(f"{review.page.as_uri()}#record={row.record}&move={row.ply + 1}")
            after = [row.played, *["pass"] * row.passes, *row.then.split()]
            for name, line, margin in (
                ("best", row.best_line.split(), row.margin),
                ("played", after, row.margin - row.loss),
            ):
                shown = page.locator(f"#{name}-line button").all_inner_texts()
                assert [each.split(".")[-1] for each in shown] == line
                assert [each.split(".")[0] for each in shown if each != "pass"] == [
                    str(row.ply + 1 + at) for at in range(len(line) - line.count("pass"))
                ]
                assert text(page, f"#{name}-label") == f"{name.title()} {margin:+d}"
                page.locator(f"#{name}-line button").first.click()
                assert "not the game" in text(page, "#explanation")
                page.locator("#end").click()
                assert board_in(page) == plain_rules.boards_along(row.board, row.to_move, line, True)[-1]
                page.keyboard.press("Escape")
                assert board_in(page) == row.board


def test_the_keys_go_through_the_whole_game_and_no_further(browser, review):
    same_side = review.rows.to_move == review.rows.groupby("record").to_move.shift()
    passed = review.rows[same_side & review.rows.played.notna()].iloc[0]
    moves, board, side = re.findall("..", passed.played_line), boards.START, "black"
    with opened(browser, review.page, f"#record={passed.record}&move=1") as page:
        passes = 0
        for move in moves:
            has_passed = not plain_rules.legal_moves(board, side, False)
            side, passes = plain_rules.OTHER[side] if has_passed else side, passes + has_passed
            assert (board_in(page), "had to pass" in text(page, "#explanation")) == (board, has_passed)
            board, side = plain_rules.play(board, side, move, False), plain_rules.OTHER[side]
            page.keyboard.press("ArrowRight")
        assert page.locator("#moves .pass").count() == passes > 0
        page.keyboard.press("ArrowRight")
        assert board_in(page) == board
        assert re.fullmatch(r"The game is finished\. (Black|White) won \d+-\d+\.", text(page, "#explanation"))
        page.keyboard.press("m")
        assert f"record={passed.record}&" in page.url
        press(page, "Next game")
        assert f"record={passed.record + 1}&" in page.url
        page.keyboard.press("p")
        assert f"record={passed.record}&" in page.url


def test_the_words_are_a_players_and_say_whose_a_value_is(browser, review):
    with opened(browser, review.page, "#record=1&list=rows") as page:
        assert not re.search(r"\b(Gain|Status|N\b(?! change)|[Pp]ly|exact|bounded)", text(page, "body"))
        assert {"win", "loss"} & set(column(page, "Mover's final margin"))
    discmax.run(reviews.write_games(), "out", perfect=True, plies="51", player="black")
    Path("page.html").write_text(browse("out", RowChoice()), "utf-8")
    with opened(browser, "page.html", "#record=1&list=rows") as page:
        assert list(map(int, column(page, "Black's final margin"))) == list(table("out").margin)
        assert (
            "Black's final margin" in text(page, "#values"),
            "White to move" in text(page, ".counts"),
        ) == (True, True)


def test_the_address_keeps_the_filters_and_the_sort(browser, review):
    with opened(browser, review.page) as page:
        for words, games in {"MULLER soren": 3, "müller": 4, "ann, muller": 1, "Bo Cy": 0}.items():
            page.get_by_label("Player", exact=True).fill(words)
            assert matches(page) == games, words
        page.get_by_label("Player", exact=True).fill("muller")
        press(page, "Positions")
        page.get_by_label("Own moves only").check()
        page.get_by_label("Discs given away from").fill("2")
        for _ in range(2):
            press(page, "Discs given away")
        page.locator("#rows tbody tr").first.click()
        before = text(page, "main")
        page.reload()
        assert (text(page, "main"), page.get_by_label("Own moves only").is_checked()) == (before, True)
        losses = [int(each.split()[-1]) for each in column(page, "Discs given away")]
        assert (losses, len(set(losses)) > 1) == (sorted(losses, reverse=True), True)
        page.go_back()
        assert (page.locator("#board").is_visible(), matches(page)) == (False, len(losses))


def test_on_a_phone_no_button_moves_and_what_matters_is_in_view(browser, review):
    places = """() => [...document.querySelectorAll('#record .controls button, #record ol, #graph, #tabs')]
        .map(each => JSON.stringify(each.getBoundingClientRect()))"""
    with opened(browser, review.page, **PHONE) as page:
        for cell in page.locator("#games tbody tr").first.locator(".black, .white, .result, .verdict").all():
            assert 0 < cell.bounding_box()["x"] + cell.bounding_box()["width"] <= 360
        page.locator("#games tbody tr").first.tap()
        page.locator("#start").tap()
        before = page.evaluate(places)
        for _ in range(review.games.moves[0]):
            page.locator("#forward").tap()
            assert page.evaluate(places) == before
            assert page.locator("#explanation").evaluate("each => each.scrollHeight <= each.clientHeight")
        move = page.locator("#moves button").nth(-3)
        box = move.bounding_box()
        move.tap()
        assert (move.bounding_box(), page.evaluate(places)) == (box, before)
        board, line = (page.locator(each).bounding_box() for each in ("#board", "#played-line"))
        assert line["y"] + line["height"] - board["y"] < PHONE["viewport"]["height"]
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        press(page, "Positions")
        loss = page.locator("#rows th.loss").bounding_box()
        assert loss["x"] + loss["width"] <= 360


def test_it_works_in_a_notebooks_frame(browser, review):
    source = html.escape(review.page.read_text("utf-8"))
    Path("notebook.html").write_text(
        f'<link rel="icon" href="data:,"><iframe width=1200 height=900 srcdoc="{source}"></iframe>',
        "utf-8",
    )
    row = review.rows.query("record == 1").iloc[-2]
    with opened(browser, "notebook.html") as page:
        frame = page.frames[1]
        assert (
            frame.evaluate("() => { try { history.pushState(null, '', '#a') } catch { return 'throws' } }")
            == "throws"
        )
        frame.locator("#games tbody tr").first.click()
        frame.locator("#end").click()
        press(frame, "Back")
        assert board_in(frame) == row.board


@pytest.mark.needs("WebKitWebDriver")
def test_the_main_points_in_webkit(review):
    row = review.rows[(review.rows.loss > 0).fillna(False)].iloc[0]
    with webkit(review.page) as tab:
        assert tab.text("#games td.verdict").startswith(("Black", "White"))
        tab.find("#player").send_keys("soren MULLER")
        assert tab.text("#games [role=status]") == "1 to 3 of 3"
        tab.find("#games tbody td").click()
        tab.find(f"#moves button[title*='gives away {row.loss} discs']").click()
        assert (tab.board(), tab.text("#moves [aria-current]").rstrip("?")) == (
            row.board,
            f"{row.ply + 1}.{row.played}",
        )
        assert tab.find("#moves .unproved").value_of_css_property("text-decoration-line") == "underline"
        tab.driver.refresh()
        assert (tab.board(), tab.find("#player").get_property("value")) == (row.board, "soren MULLER")
        tab.find("#played-line button").click()
        assert tab.board() == plain_rules.play(row.board, row.to_move, row.played, True)
        # WebKit then refuses any further change of the address.
        refused = tab.driver.execute_script("""
            for (let click = 0; click < 150; click++)
                document.getElementById(click % 2 ? "start" : "end").click();
            try { history.pushState(null, "", "#a"); } catch { return true; }""")
        tab.find("#end").click()
        assert (refused, tab.text("#explanation b")) == (True, "The game is finished.")


def test_a_move_that_only_wins_is_not_called_the_best(browser, review):
    rows = review.rows.assign(then=review.rows.margin.shift(-1), next_side=review.rows.to_move.shift(-1))
    winning = rows[(rows.status == "outcome") & rows.best_move.notna() & (rows.outcome == "win")].iloc[0]
    before_a_score = rows[(rows.status == "outcome") & (rows.then.fillna(0) != 0) & rows.played.notna()].iloc[
        0
    ]
    with opened(browser, review.page) as page:
        page.goto(f"{review.page.as_uri()}#record={winning.record}&move={winning.ply + 1}")
        assert (marked(page, "winning move"), marked(page, "best move")) == ([winning.best_move], [])
        page.locator("#best-line button").first.click()
        assert "This is one way to win" in text(page, "#explanation")
        row = before_a_score
        page.goto(f"{review.page.as_uri()}#record={row.record}&move={row.ply + 1}")
        margin = row.then if row.next_side == row.to_move else -row.then
        assert values_on(page)[row.played] == f"{margin:+d}"


def test_a_game_with_no_row_has_a_page_of_its_own(browser, review):
    Path("page.html").write_text(browse(review.page.parent / "out", RowChoice(record=9)), "utf-8")
    with opened(browser, "page.html") as page:
        assert "Not analysed" in page.locator("body").inner_text()


def test_a_players_whole_name_finds_no_other_player(browser):
    games = pd.read_csv(reviews.write_games(Path("games.csv")))[:2]
    games.assign(black=["Ann Lee", "Joann Leeson"], white="Bo").to_csv("games.csv")
    discmax.run("games.csv", "out", perfect=True, empties="0-2")
    Path("page.html").write_text(browse("out", RowChoice()), "utf-8")
    with opened(browser, "page.html") as page:
        page.get_by_label("Player").fill("lee ann")
        assert column(page, "Black") == ["Ann Lee"]
        page.get_by_label("Player").fill("ann")
        assert column(page, "Black") == ["Ann Lee"]
        page.get_by_label("Player").fill("lee an")
        assert column(page, "Black") == ["Ann Lee", "Joann Leeson"]
