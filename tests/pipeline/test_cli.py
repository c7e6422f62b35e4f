"""Every command has its help, and works on every kind of question."""

import re

import pytest

from tests.support.running import cli

pytestmark = pytest.mark.usefixtures("here")

COMMANDS = ["solve", "run", "resume", "status", "verify", "show", "report", "browse", "puzzles", "generate"]


def test_help_has_whole_first_lines_and_examples():
    listing = cli("--help").stdout.partition("Commands:\n")[2].partition("\n\n")[0].splitlines()
    assert [line.split()[0] for line in listing] == COMMANDS
    assert all(re.search(r"\w\.$", line) for line in listing)
    for command in COMMANDS:
        assert re.search(rf"Examples?:\n +discmax {command} ", cli(command, "--help").stdout)
