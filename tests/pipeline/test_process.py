"""The process says what to do when it cannot begin."""

import subprocess
import sys

import pytest

from tests.support.running import ROOT, cli_subprocess


def test_a_board_given_to_no_command_is_pointed_to_solve():
    with (ROOT / "data" / "example.txt").open() as board:
        done = cli_subprocess(stdin=board)
    assert done.returncode == 2
    assert "`discmax solve`" in done.stderr


@pytest.mark.parametrize(
    "code", ["import discmax; discmax.solve", "from discmax.pipeline.process import main; main()"]
)
def test_windows_is_told_about_wsl(code):
    pretend = "import signal, sys; sys.platform = 'win32'; del signal.SIGHUP; sys.modules['fcntl'] = None"
    done = subprocess.run([sys.executable, "-c", f"{pretend}; {code}"], capture_output=True, text=True)
    assert "WSL" in done.stderr.splitlines()[-1]
    assert "main()" not in code or (done.returncode, len(done.stderr.splitlines())) == (2, 1)
