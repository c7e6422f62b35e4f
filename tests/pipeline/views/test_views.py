import itertools
import re
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import pytest

import discmax
from discmax.pipeline.tables.folder import Folder
from discmax.pipeline.tables.row_choice import RowChoice
from discmax.pipeline.tables.status import read_status
from discmax.pipeline.views.browse.page import browse
from discmax.pipeline.views.report.page import report
from tests.support import boards, oracle
from tests.support.browser import opened
from tests.support.running import NASTY, ROOT, before_the_search, cli, needs_chromium, table

SVG = "{http://www.w3.org/2000/svg}"


@pytest.fixture(autouse=True)
def results(here):
    Path("in").mkdir()
    Path("in", f"{NASTY}.csv").write_text(f"id,moves\n{NASTY},f5d6c3\n2,f5<b>\n")
    Path("in/boards.obf").write_text(f"{boards.START} X\n{boards.MUST_PASS} X\n")
    discmax.run("in", "out", "1,2,5", plies="0,3", each_move=True, count_lines=True)


def test_show_prints_the_line_step_by_step():
    done = cli("show", "out", "--source", "boards.obf", "--record", 1, "-n", 5)
    assert "Black starts with 2, and its maximum is 13, reached by 228 lines." in done.stdout
    assert "4  .  . 13  O  X  .  .  ." in done.stdout
    assert "9. Black" in done.stdout
    assert "13-0" in done.stdout
    assert "There is no line" in cli("show", "out", "--record", 2, "-n", 1).stdout
    assert cli("show", "out", "-n", 7).returncode == 2


def test_the_picture_numbers_the_moves_and_values_the_first_ones():
    row = table("out").query("ply == 3 and n == 2").iloc[0]
    picture = discmax.diagram(row, table("out", "moves"))._repr_svg_()
    start, moves, _ = ElementTree.fromstring(picture).findall(f"{SVG}g")

    def marks(panel):
        board = panel.find(f"{SVG}rect")
        left, top, cell = (float(board.get(name)) for name in ("x", "y", "width"))
        places = {
            oracle.name(
                int((float(text.get("x")) - left) * 8 / cell)
                + 8 * int((float(text.get("y")) - top) * 8 / cell)
            ): int(text.text)
            for text in panel.findall(f"{SVG}g")[-1].iter(f"{SVG}text")
        }
        return places

    lines = oracle.all_lines(row.board, row.to_move, 2)
    assert marks(moves) == {move: number for number, move in enumerate(row.best_line.split(), 1)}
    assert marks(start) == {
        line[0]: max(lines[each] for each in lines if each[0] == line[0]) for line in lines
    }


def test_users_text_stays_text():
    done = cli("show", "out", "--svg", "picture.svg")
    assert "\x1b" not in done.stdout
    picture = ElementTree.parse("picture.svg")
    assert {node.tag.removeprefix(SVG) for node in picture.iter()} == {
        "svg",
        "title",
        "rect",
        "g",
        "text",
        "path",
        "circle",
    }
    assert "<img src=x" in "".join(picture.getroot().itertext())
    page = report("out")
    assert ("<img" in page, "\x1b" in page, "&lt;img src=x" in page, "{{7*7}}" in page) == (
        False,
        False,
        True,
        True,
    )


@pytest.mark.parametrize("name", ["in/boards.obf", "out/positions/report.html", "gs://bucket/report.html"])
def test_a_report_never_lands_where_it_would_do_harm(name):
    assert cli("report", "out", "-o", name).returncode == 2
    assert Path("in/boards.obf").read_text().startswith(boards.START)
    assert len(table("out")) == 12


def test_the_report_owns_up_to_bounded_rows_and_unfinished_runs(monkeypatch):
    assert 'class="warning"' not in report("out")
    Path("hard.obf").write_text(f"{boards.HARD} X")
    discmax.run("hard.obf", "bounded", 9, time_limit=0.001)
    assert "only bounded" in report("bounded")
    row = table("bounded").iloc[0]
    listed = f"hard.obf</td><td>1</td><td></td><td>9</td><td>{row.lower_bound}</td><td>{row.upper_bound}</td>"
    assert listed in "".join(report("bounded").split())

    def full_disk():
        raise OSError(28, "No space left on device")

    before_the_search(monkeypatch, full_disk)
    with pytest.raises(discmax.Failed):
        discmax.run("hard.obf", "unfinished", 9)
    assert "This run is unfinished (interrupted). It has not counted its rows yet" in report("unfinished")
    status = replace(read_status(Folder.with_results("out")), state="running")
    status.run["positions"] += 1000
    assert status.about_missing_rows == [
        "This run is unfinished (running). It lacks 1,000 of its 1,012 rows."
    ]


def test_a_wipe_out_that_is_unknown_is_not_counted_as_none():
    Path("in.obf").write_text(boards.as_obf(boards.mixed(1, 300, range(50, 58))))
    discmax.run("in.obf", "passing", 4, passes=True)
    wipe_outs = table("passing").wipe_out
    least, most = (100 * wipe_outs.fillna(guess).mean() for guess in (False, True))
    assert least < most
    assert f"<td>{least:.2f} to {most:.2f}</td>" in report("passing")


def test_the_reports_means_and_wipe_outs():
    Path("start.obf").write_text(f"{boards.START} X\n{boards.START} O\nXO-O{'-' * 59}O X")
    discmax.run("start.obf", "small", "1,5")
    cells = "".join(report("small").split())
    row = "<tr>" + "<td>{}</td>" * 7 + "</tr>"
    assert row.format(1, 3, 0, 0, 3.7, 2.0, "0.00") in cells
    assert row.format(5, 2, 1, 0, 13.0, 11.0, "100.00") in cells


def test_the_report_by_source_and_by_year():
    dates = ["1999.12.31", "01/03/2025", "", "19990101"]
    Path("a.csv").write_text("moves,date\n" + "".join(f"f5d6c3,{date}\n" for date in dates))
    Path("b.csv").write_text("moves,date\nf5f6,2025\n")
    discmax.run("b.csv", "one", "1,2", plies="last")
    assert not any(heading in report("one") for heading in ("By source", "By year"))
    discmax.run(["a.csv", "b.csv"], "two", "1,2", plies="last")
    gains, cells = table("two").groupby(["source", "n"]).gain.mean(), "".join(report("two").split())
    row = ">{}</td><td>{}</td><td>0</td><td>{:.1f}</td><td>{:.1f}</td>"
    assert row.format("a.csv", 8, *gains["a.csv"]) in cells
    assert row.format("b.csv", 2, *gains["b.csv"]) in cells
    assert row.format(1999, 4, *gains["a.csv"]) in cells
    assert row.format(2025, 4, *(gains["a.csv"] + gains["b.csv"]) / 2) in cells


@needs_chromium
def test_the_report_in_a_browser(browser):
    assert cli("report", "out", "-o", "report.html").returncode == 0
    with opened(browser, "report.html") as page:
        assert page.locator(".chart > svg").count() == 6
        page.emulate_media(media="print")
        kept_together = "all => all.map(each => getComputedStyle(each.parentNode).breakInside)"
        assert set(page.locator("h3, h3 ~ .row").evaluate_all(kept_together)) == {"avoid"}
    # The page's own policy turns any request into a message, so this shows that we would notice one.
    Path("leaky.html").write_text(Path("report.html").read_text().replace("<h1>", '<img src="leak.png"><h1>'))
    with pytest.raises(AssertionError, match="Content Security Policy"), opened(browser, "leaky.html"):
        pass


@pytest.mark.parametrize("options", [{"n": 1}, {"perfect": True}, {"wipe_out": True}])
def test_no_page_shows_a_path_of_this_machine(here, options):
    for folder in ("private/one", "private/two"):
        Path(folder).mkdir(parents=True)
        Path(folder, "games.txt").write_text((ROOT / "docs" / "games.txt").read_text() + "f5a1\n")
    discmax.run([here / "private/one", "private/two/games.txt"], here / "mine", plies="52,53", **options)
    for page in (report(here / "mine"), browse(here / "mine", RowChoice())):
        assert ("private" in page, here.name in page, "one/games.txt" in page) == (False, False, True)


def test_a_diagram_with_a_caption_has_no_other_english():
    row = table("out").query("ply == 3 and n == 2").iloc[0]
    with_a_pass = discmax.solve(boards.MUST_PASS, "black", 2, passes=True)
    for asked, solution in itertools.product((row, with_a_pass), (True, False)):
        diagram = discmax.diagram(asked, table("out", "moves"), solution=solution, caption="黒番")
        for text in (" ".join(ElementTree.fromstring(diagram.svg).itertext()), repr(diagram)):
            assert (re.findall("[A-Za-z]{2,}", text), "黒番" in text, "→" in text) == ([], True, True)
