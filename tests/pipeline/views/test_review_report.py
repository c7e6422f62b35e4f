"""The report of a review."""

import html
import re
import shutil
import subprocess
from pathlib import Path

import pandas as pd
import pytest

import discmax
from discmax.pipeline.plain_rules import legal_moves
from discmax.pipeline.views.report import players
from discmax.pipeline.views.report.page import report
from tests.support import reviews
from tests.support.browser import opened
from tests.support.running import ROOT, cli

pytestmark = pytest.mark.usefixtures("here", "never_ray")

SCORES = {"perfect": True, "empties": "0-12"}


def table_after(page, heading):
    body = page.split(f">{heading}</h")[1].split("</thead>")[1].split("</table>")[0]
    return [
        list(map(html.unescape, re.findall("<td[^>]*>(.*?)</td>", row))) for row in body.split("<tr>")[1:]
    ]


def by_player(page):
    tables = [table_after(page, heading) for heading in ("By player", "Not ranked") if f">{heading}<" in page]
    return {name: cells for rows in tables for name, *cells in rows}


def test_only_real_choices_count_and_only_players_with_enough_are_ranked(monkeypatch):
    rows = reviews.review()
    has_a_rival = [len(legal_moves(row.board, row.to_move, False)) > 1 for row in rows.itertuples()]
    choices = rows[rows.loss.notna() & pd.Series(has_a_rival) & (rows.empties <= 12)]
    assert len(choices) < rows.loss.count()
    monkeypatch.setattr(players, "FEWEST_CHOICES", 4)
    page = report("out")
    thrown = rows[rows.turns & (rows.winning == rows.to_move) & (rows.winner != rows.to_move)]
    for name in ("Bo", "Cy", "Søren Müller"):
        own, games = choices[choices.mover == name], rows[rows.mover == name].record.nunique()
        figures = f"{own.loss.mean():.2f}", f"{100 * (own.loss == 0).mean():.1f}"
        assert by_player(page)[name] == [
            str(games),
            str(len(own)),
            *figures,
            str(thrown[thrown.mover == name].record.nunique()),
        ]
    assert {"Black, unnamed", "White, unnamed"} <= {row[0] for row in table_after(page, "Not ranked")}
    means = [float(row[3]) for row in table_after(page, "By player")]
    assert means == sorted(means)
    last = thrown.drop_duplicates(["record", "to_move"], keep="last")
    assert (
        [row[3].split(",")[0] for row in table_after(page, "Won games thrown away")]
        == [f"{row.to_move.title()}'s {row.ply + 1}.{row.played}" for row in last.itertuples()]
        != []
    )
    worst = rows.nlargest(1, "loss").iloc[0]
    assert page.index(f"Move {worst.ply + 1} gives away {worst.loss} discs") < page.index(">By player<")
    assert f"Played: {worst.played}, {worst.margin - worst.loss:+}" in page
    assert f"Best: {worst.best_move}, {worst.margin:+}" in page
    assert ("<img" in page, "not judged" in page, "Errors<" in page) == (False, False, False)

    monkeypatch.setattr(players, "FEWEST_CHOICES", len(choices[choices.mover == "Bo"]))
    page = report("out")
    assert f"a name and {players.FEWEST_CHOICES} choices" in page
    ranked = {row[0] for row in table_after(page, "By player")}
    assert ("Bo" in ranked, "Søren Müller" in ranked) == (True, False)


def test_a_game_that_is_in_two_files_counts_once():
    discmax.run(reviews.write_games(), "once", **SCORES)
    games = pd.read_csv("games.csv")
    turned = games.moves.str.translate(str.maketrans("abcdefgh12345678", "hgfedcba87654321"))
    games.assign(moves=turned, black=games.black.replace("Søren Müller", "MULLER Soren")).to_csv("more.csv")
    Path("bare.txt").write_text("\n".join(reviews.GAMES[:3]))
    discmax.run(["bare.txt", "games.csv", "more.csv"], "thrice", **SCORES)
    once, thrice = report("once"), report("thrice")
    assert "has them too: 13 more" in thrice
    assert by_player(thrice) == by_player(once)
    assert table_after(thrice, "By empty squares") == table_after(once, "By empty squares")
    pd.concat([games, games]).to_csv("twice.csv")
    discmax.run("twice.csv", "twice", **SCORES)
    assert int(by_player(report("twice"))["Bo"][0]) == 2 * int(by_player(once)["Bo"][0])


def test_a_player_who_won_by_resignation_threw_nothing_away():
    shutil.copy(ROOT / "tests" / "fixtures" / "resigned.ggf", ".")
    discmax.run("resigned.ggf", "out", perfect=True, plies="50-56")
    assert {name: cells[-1] for name, cells in by_player(report("out")).items()} == {"Ann": "0", "Bob": "1"}


def test_one_pupils_report():
    rows, everyone = reviews.review(), by_player(report("out"))
    assert cli("report", "out", "-o", "pupil.html", "--name", "MULLER soren").returncode == 0
    page = Path("pupil.html").read_text()
    assert by_player(page) == {"Søren Müller": everyone["Søren Müller"]}
    assert [row[:2] for row in table_after(page, "The games")] == [
        ["Søren Müller", "Bo"],
        ["Bo", "Søren Müller"],
        ["Søren Müller", "Cy"],
    ]
    own = rows[(rows.mover == "Søren Müller") & (rows.loss > 0)].loss
    assert list(map(int, re.findall(r"<h3>Move \d+ gives away (\d+)", page))) == sorted(own, reverse=True)[:6]
    refused = cli("report", "out", "-o", "none.html", "--name", "Zed")
    assert (refused.returncode, "named Zed" in refused.stderr, Path("none.html").exists()) == (2, True, False)
    discmax.run("games.csv", "maxima", 1, plies="10")
    assert "<b>3</b>exact" in report("maxima", "soren")


@pytest.mark.needs("pdftotext")
def test_on_paper_every_page_of_a_table_has_its_headings(browser):
    names = [f"Player{number}" for number in range(150)]
    pd.DataFrame({"moves": reviews.GAMES[0], "black": names, "white": "Bo"}).to_csv("games.csv")
    discmax.run("games.csv", "out", perfect=True, plies="56-60")
    Path("report.html").write_text(report("out"), "utf-8")
    with opened(browser, "report.html") as tab:
        tab.pdf(path="report.pdf", format="A4")
    pages = subprocess.check_output(["pdftotext", "-layout", "report.pdf", "-"], text=True).split("\f")[:-1]
    with_players = [page for page in pages if re.search(r"Player\d+ +1 ", page)]
    assert len(with_players) > 2
    assert all("mean loss" in page for page in with_players)
    assert min(len(page.split()) for page in pages) > 10


@pytest.mark.parametrize(
    ("wanted", "pupils"),
    [
        ("lee ANN", "Ann Lee"),
        ("Lee", "Ann Lee, Ann Lee Smith"),
        ("Leeson", "Joann Leeson"),
        ("smi", "Ann Lee Smith"),
    ],
)
def test_a_name_means_the_players_that_it_fits_best(wanted, pupils):
    games = pd.read_csv(reviews.write_games(Path("games.csv")))[:3]
    games.assign(black=["Ann Lee", "Joann Leeson", "Ann Lee Smith"], white="Bo").to_csv("games.csv")
    discmax.run("games.csv", "out", perfect=True, empties="0-4")
    assert f"<b>The games of {pupils}</b>" in report("out", wanted)
