"""Text that is not UTF-8 keeps its letters."""

from pathlib import Path

import pytest

import discmax
from tests.support import boards
from tests.support.running import cli, table

pytestmark = pytest.mark.usefixtures("here")


def write_games(names, encoding):
    games = "".join(f'[Event "Club"]\n[Black "{name}"]\n\n1. f5 d6 *\n\n' for name in names)
    Path("a.pgn").write_bytes(games.encode(encoding))


def run(*options):
    return cli("run", "a.pgn", "-n", 1, "--plies", "last", "-o", "out", *options)


@pytest.mark.parametrize(
    ("names", "encoding", "named"),
    [
        (["Müller", "Möller"], "latin-1", "windows-1252"),
        (["Frédéric Collay", "Søren Østergård", "Šimek"], "cp1252", "windows-1252"),
        (["高梨 悠介", "栗田 誠矢"], "cp932", "shift_jis"),
        (["Müller", "Möller", "高梨", "Иван"], "utf-8", None),
        (["é"], "utf-8", None),
        (["Müller", "高梨"], "utf-16", "utf-16"),
    ],
)
def test_names_keep_their_letters_and_the_summary_names_the_encoding(names, encoding, named):
    write_games(names, encoding)
    done = run()
    assert (done.returncode, list(table("out", "games").black)) == (0, names)
    assert (f"was read as {named}" in done.stderr) if named else ("--encoding" not in done.stderr)


def test_one_accent_far_down_a_large_file_decides_it():
    rows = f"plain,{boards.START},black\n" * 70_000 + f"Möller,{boards.START},black\n"
    Path("a.csv").write_bytes(f"id,board,to_move\n{rows}".encode("latin-1"))
    discmax.run("a.csv", "out", 1)
    assert table("out").label.iloc[-1] == "Möller"


def test_the_option_overrides_the_choice_and_resume_repeats_it():
    write_games(names := ["Иван", "Пётр"], "cp1251")
    assert run("--encoding", "cp1251").returncode == 0
    assert cli("resume", "out").returncode == 0
    assert list(table("out", "games").black) == names
    assert set(table("out", "runs").encoding) == {"cp1251"}


def test_python_takes_the_option_too():
    write_games(names := ["王小明"], "gbk")
    discmax.run("a.pgn", "out", 1, plies="last", encoding="gbk")
    assert list(table("out", "games").black) == names


@pytest.mark.parametrize("name", ["klingon", "hex", ""])
def test_a_name_that_is_no_encoding_is_refused(name):
    write_games(["Ann"], "utf-8")
    done = run("--encoding", name)
    assert (done.returncode, "--encoding is the name of a text encoding" in done.stderr) == (2, True)


@pytest.mark.parametrize(("stated", "saved_as"), [("UTF-8", "utf-16"), ("ISO-8859-1", "utf-8-sig")])
def test_a_byte_order_mark_overrules_what_sgf_states(stated, saved_as):
    Path("a.sgf").write_bytes(f"(;GM[2]CA[{stated}]PB[Müller];B[f5])".encode(saved_as))
    discmax.run("a.sgf", "out", 1, plies="last")
    assert list(table("out", "games").black) == ["Müller"]
