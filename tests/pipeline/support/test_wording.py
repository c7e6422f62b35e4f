"""Messages name the options as their caller spells them, and leave the user's own text alone."""

import ast
import re
from pathlib import Path

import pytest

import discmax
from tests.support import boards
from tests.support.running import ROOT, before_the_search, cli, table, write_boards

pytestmark = pytest.mark.usefixtures("here")

LIKE_OPTIONS = "old -n 3 --passes {0}/b.obf"
AN_OPTION = re.compile(r"(?<![\w-])(--[a-z]{3}|-n\b)")


def test_a_path_that_looks_like_options_is_left_alone():
    with pytest.raises(discmax.Refused) as refusal:
        discmax.run(LIKE_OPTIONS, "out", 1)
    assert LIKE_OPTIONS in str(refusal.value)
    write_boards(LIKE_OPTIONS)
    write_boards("other.obf", seed=2)
    discmax.run(LIKE_OPTIONS, "out", 1)
    with pytest.raises(discmax.Refused) as refusal:
        discmax.run("other.obf", "out", 1)
    assert f"{LIKE_OPTIONS} is not among the inputs. Pass overwrite=True" in str(refusal.value)
    done = cli("run", "other.obf", "-n", 1, "-o", "out")
    assert f"{LIKE_OPTIONS} is not among the inputs. Pass --overwrite" in done.stderr


def test_errors_and_notes_in_python_name_keywords_and_the_table_names_options(capsys):
    Path("in").mkdir()
    Path("in/a.csv").write_text("x,y --passes\n1,2\n")
    Path("in/b.txt").write_text("f5d6\n")
    Path("in/c.obf").write_text(boards.START)
    summary = discmax.run("in", "out", 1, to_move="black")
    said = capsys.readouterr().err
    assert 'took the side from to_move="black"' in said
    assert "a game is not a position: pass plies" in summary.first_errors[1].message
    assert not AN_OPTION.search(said.replace("y --passes", ""))
    assert "y --passes" in said
    assert "pass --plies" in table("out", "errors").message[1]


def test_a_stop_in_python_names_the_keyword(monkeypatch, capsys):
    def stop():
        raise discmax.Stopped

    write_boards()
    before_the_search(monkeypatch, stop)
    monkeypatch.setattr("discmax.pipeline.job.longest.Longest.lines", lambda *_: ["a hard question"])
    with pytest.raises(discmax.Stopped):
        discmax.run("in.obf", "out", 1)
    assert "(a time_limit would settle for those)" in capsys.readouterr().err


def texts_with_one_spelling(node):
    """Yield the string constants that are neither a docstring nor an argument of `either`."""
    is_both_spellings = isinstance(node, ast.Call) and getattr(node.func, "id", "") == "either"
    if is_both_spellings or (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)):
        return
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        yield node.value
    for child in ast.iter_child_nodes(node):
        yield from texts_with_one_spelling(child)


@pytest.mark.parametrize("folder", ["api", "compute", "inputs", "job", "kinds", "store", "support"])
def test_no_message_that_python_can_meet_spells_an_option_by_hand(folder):
    files = list((ROOT / "pipeline" / folder).rglob("*.py"))
    assert files
    for file in files:
        texts = texts_with_one_spelling(ast.parse(file.read_text()))
        assert [text for text in texts if AN_OPTION.search(text)] == [], file
