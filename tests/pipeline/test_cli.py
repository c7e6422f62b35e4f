"""Every command has its help, and works on every kind of question."""

import re
from pathlib import Path

import pytest

from tests.support import boards
from tests.support.running import cli, table
from tests.support.wipe_outs import nearly_won

pytestmark = pytest.mark.usefixtures("here")

COMMANDS = [
    "solve",
    "run",
    "resume",
    "status",
    "verify",
    "show",
    "report",
    "browse",
    "puzzles",
    "export",
    "generate",
]


def test_help_has_whole_first_lines_and_examples():
    listing = cli("--help").stdout.partition("Commands:\n")[2].partition("\n\n")[0].splitlines()
    assert [line.split()[0] for line in listing] == COMMANDS
    assert all(re.search(r"\w\.$", line) for line in listing)
    for command in COMMANDS:
        assert re.search(rf"Examples?:\n +discmax {command} ", cli(command, "--help").stdout)


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("maximum", ["-n", 2, "--count-lines"]),
        ("perfect", ["--perfect", "--each-move"]),
        ("wipe_out", ["-n", 2, "--wipe-out"]),
    ],
    ids=["maximum", "perfect", "wipe_out"],
)
def test_a_run_of_each_kind_goes_through_every_command_that_reads_one(kind, options):
    positions = boards.mixed(2, 200, range(5, 10))
    Path("in.obf").write_text(boards.as_obf([*positions, *nearly_won(1, 100, range(3, 9), "white")]))
    assert cli("run", "in.obf", "-o", "out", *options).returncode == 0
    assert set(table("out").kind) == {kind}
    for command in (["resume"], ["status"], ["verify", "--sample", 2], ["show"]):
        done = cli(*command, "out")
        assert done.returncode == 0, done.stdout + done.stderr
    for command, content in (("report", "<table"), ("browse", 'id="board"'), ("puzzles", "<figure")):
        done = cli(command, "out", "-o", f"{command}.html")
        assert done.returncode == 0, done.stderr
        assert content in Path(f"{command}.html").read_text("utf-8")
