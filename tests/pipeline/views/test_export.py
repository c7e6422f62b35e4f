"""`discmax export`."""

import re
import shutil
import unicodedata
from pathlib import Path

import pandas as pd
import pytest

import discmax
from discmax.pipeline.support.terminal import printable
from tests.support import boards, reviews
from tests.support.running import ROOT, cli, table

pytestmark = pytest.mark.usefixtures("here", "never_ray")

OF_A_GAME = ["black", "white", "event", "date", "played_line", "winner", "finished"]


def exported(name, *options):
    done = cli("export", "out", "-o", name, *options)
    assert done.returncode == 0, done.stderr
    return Path(name).read_text("utf-8")


@pytest.mark.parametrize("name", ["back.ggf", "back.pgn"])
@pytest.mark.parametrize("perfect", [True, False])
def test_games_read_back_the_same(name, perfect):
    row = discmax.solve_many([boards.mixed(1, 1, [9])[0][0]], "white", perfect=True).iloc[0]
    lines = [f"{row.board} O;{row.best_line.replace('pass', '').replace(' ', '')}", "f5d6"]
    Path("odd.txt").write_text(lines[0])
    Path("short.txt").write_text(lines[1])
    inputs = [reviews.write_games(), "odd.txt", "short.txt"]
    discmax.run(inputs, "out", **({"perfect": True} if perfect else {"n": 1}), empties="0-12")
    text = exported(name)
    assert discmax.run(name, "back", 1, plies="last").errors == 0
    before, after = (table(out, "games")[OF_A_GAME].fillna("") for out in ("out", "back"))
    after["black"] = [unicodedata.normalize("NFKC", each) for each in after.black]
    pd.testing.assert_frame_equal(after, before.assign(black=list(map(printable, before.black))))
    assert bool(re.search(r"\[[A-H][1-8]/|\n\{", text)) == perfect


def test_brackets_and_quotes_stay_as_they_are_in_pgn():
    name = 'Ann "the [best]" {really} \\o/'
    pd.DataFrame({"moves": reviews.GAMES[:1], "black": name, "Black Elo": 1850}).to_csv("games.csv")
    discmax.run("games.csv", "out", 1, plies=1, keep=["Black Elo:int"])
    assert '[Black_Elo "1850"]' in exported("back.pgn")
    discmax.run("back.pgn", "back", 1, plies=1)
    assert table("back", "games").black[0] == name


@pytest.mark.parametrize("player", [None, "white"])
def test_values_are_the_movers_and_never_bounds(player, monkeypatch):
    rows = reviews.review(player=player)
    sign = (rows.player == rows.to_move) * 2 - 1
    moves = table("out", "moves").dropna(subset="margin")
    text = exported("suite.obf")
    lines = [line for line in text.splitlines() if line[0] != "%"]
    assert [line[:66] for line in lines] == list(
        rows.board + " " + rows.to_move.map({"black": "X", "white": "O"})
    )
    for line, row, turn in zip(lines, rows.itertuples(), sign, strict=True):
        values = {
            move.lower().replace("ps", "pass"): int(value)
            for move, value in re.findall(r" (..):([-+]\d+);", line)
        }
        own = moves[(moves.board == row.board) & (moves.to_move == row.to_move)]
        if row.status == "exact":
            assert values == dict(zip(own.move, turn * own.margin, strict=True))
            assert next(iter(values.values())) == turn * row.margin
        else:
            assert values == {}
        assert list(values.values()) == sorted(values.values(), reverse=True)
    discmax.run("suite.obf", "back", 1)
    assert list(table("back").board) == list(rows.board)
    for module in ("store.spill", "views.export.obf"):
        monkeypatch.setattr(f"discmax.pipeline.{module}.GROUP_ROWS", 16)
    assert exported("suite.obf") == text

    after = (sign * rows.margin - rows.loss).dropna()
    games = [re.findall(r"[BW]\[[A-H][1-8]/?([^]]*)\]", line) for line in exported("games.ggf").splitlines()]
    values = {
        (record, ply): float(value)
        for record, game in enumerate(games, 1)
        for ply, value in enumerate(game)
        if value
    }
    assert (
        values.items()
        >= dict(
            zip(zip(rows.record[after.index], rows.ply[after.index], strict=True), after, strict=True)
        ).items()
    )
    of_the_move = rows[["board", "to_move", "played"]].merge(moves.rename(columns={"move": "played"}), "left")
    is_proved = (rows.margin.shift(-1).notna() | of_the_move.margin.notna()) & rows.played.notna()
    assert set(values) <= set(zip(rows.record[is_proved], rows.ply[is_proved], strict=True))
    assert (rows.played.notna() & ~is_proved).any()


def test_pgn_explains_each_mistake_and_gives_the_verdict():
    rows = reviews.review()
    games = [" ".join(each.split()) for each in exported("games.pgn").split("[Event")[1:]]
    for row in rows[(rows.loss > 0).fillna(False) | rows.turns].itertuples():
        comment = re.search(rf"{row.played} \{{Move {row.ply + 1}: ([^}}]*)", games[row.record - 1])[1]
        assert ("??" in comment, "at least" in comment) == (row.turns, pd.isna(row.loss))
        assert comment.endswith(f": {row.best_move if row.status == 'outcome' else row.best_line}.")
    turned = rows[rows.turns].iloc[-1]
    assert f"away at move {turned.ply + 1}" in games[turned.record - 1]


def test_the_options_choose_and_another_kind_has_no_values():
    discmax.run(reviews.write_games(), "out", "1,2", plies="20,30", each_move=True)
    assert len(re.findall(r"^[-XO]{64} [XO];$", exported("all.obf"), re.MULTILINE)) == 18
    assert exported("one.obf", "--record", 2, "--ply", 30).count(";") == 1
    assert exported("pupil.ggf", "--name", "muller SOREN").count("(;GM") == 3
    assert exported("long.pgn", "--ply", 30).count("[Event") == 9
    for options in (["-o", "none.pgn", "--record", 11], ["-o", "none.txt"], ["-o", "out/games/a.pgn"]):
        assert (cli("export", "out", *options).returncode, Path(options[1]).exists()) == (2, False)


@pytest.mark.parametrize("name", ["a.obf", "a.ggf", "a.pgn"])
def test_it_replaces_only_an_export_that_nobody_has_changed(name):
    discmax.run(reviews.write_games(), "out", 1, plies="20")
    text = exported(name)
    assert exported(name, "--record", 1) != text
    for own in ("my games", "", text + "\nmy notes", text.replace("Bo", "Bob")):
        Path(name).write_text(own, "utf-8")
        done = cli("export", "out", "-o", name)
        assert (done.returncode, "--overwrite" in done.stderr, Path(name).read_text("utf-8")) == (
            2,
            True,
            own,
        )
    assert exported(name, "--overwrite") == text


def test_a_format_without_whole_games_gives_only_positions():
    shutil.copytree(ROOT / "tests" / "format_2", ".", dirs_exist_ok=True)
    assert table("out").board[0] in exported("a.obf")
    assert "discmax resume" in cli("export", "out", "-o", "a.pgn").stderr


def test_obf_never_puts_a_drawing_move_first_where_another_wins():
    board = "-----O--X-OXOO--XXOOXO--XOOXXOXXXOXXOOXXXOXXXOXXXOOXOXOX-O-O-X-O"
    Path("in.obf").write_text(f"{board} X")
    discmax.run("in.obf", "out", perfect=True, outcome=True, each_move=True)
    assert list(table("out", "moves").margin.dropna()) == [0]
    assert exported("suite.obf").splitlines()[-1] == f"{board} X;"
