"""macOS and Windows, as their manuals describe them. Neither is at hand."""

import fcntl
import os
import subprocess
import sys
from types import SimpleNamespace

import pytest

from discmax.pipeline.files import StoragePath
from discmax.pipeline.sat import confined


def test_macos_flushes_the_drive(here, monkeypatch):
    asked = []
    monkeypatch.setattr(fcntl, "F_FULLFSYNC", 51, raising=False)
    monkeypatch.setattr(fcntl, "fcntl", lambda _, command: asked.append(command))
    monkeypatch.setattr(os, "fsync", lambda _: pytest.fail("that is not enough"))
    StoragePath.of("file").write(b"data")
    assert asked == [51, 51]  # the file, and its folder


def test_on_macos_the_sat_solvers_memory_is_watched(monkeypatch):
    monkeypatch.setattr(confined, "sys", SimpleNamespace(platform="darwin"))
    monkeypatch.setattr(confined, "MAX_BYTES", 50 * 2**20)
    with subprocess.Popen(
        [sys.executable, "-c", "import time; held = b'x' * 10**8; time.sleep(100)"]
    ) as child:
        assert confined._REASONS[confined._wait_for(child)] == confined.OUT_OF_MEMORY


@pytest.mark.parametrize(
    "code", ["import discmax; discmax.solve", "from discmax.pipeline.process import main; main()"]
)
def test_windows_is_told_about_wsl(code):
    pretend = "import signal, sys; sys.platform = 'win32'; del signal.SIGHUP; sys.modules['fcntl'] = None"
    done = subprocess.run([sys.executable, "-c", f"{pretend}; {code}"], capture_output=True, text=True)
    assert "WSL" in done.stderr.splitlines()[-1]
    assert "main()" not in code or (done.returncode, len(done.stderr.splitlines())) == (2, 1)
