"""Following a run: its log, and its status for scripts."""

import io
import json
import logging
import os
import re
import signal
import socket
import subprocess
import sys
import time
from datetime import datetime
from pathlib import Path
from types import SimpleNamespace

import pytest

import discmax
from discmax.pipeline.job import search_worker
from discmax.pipeline.job.scheduler import Scheduler
from tests.support import boards
from tests.support.running import before_the_search, cli, cli_subprocess, wait_until, write_boards

pytestmark = pytest.mark.usefixtures("here")

_WITHOUT_RAY = """
from discmax.pipeline import process
from discmax.pipeline.compute import when_ray
when_ray.SECONDS_BEFORE_RAY = 1e9
process.main()
"""
TIME = r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ "


def test_lines_have_times_and_quiet_leaves_the_warnings():
    write_boards()
    Path("bad.obf").write_text(f"{boards.START} X\n" + f"{boards.START[1:]} X\n" * 7)
    loud = cli("run", "in.obf", "bad.obf", "-n", 1, "-o", "out").stderr.splitlines()
    assert all(re.match(TIME, line) for line in loud)
    quiet = cli("resume", "out", "--quiet").stderr.splitlines()
    warnings = [line[21:] for line in loud if " WARNING " in line]
    assert [line[21:] for line in quiet] == warnings
    assert (warnings[0], warnings[-1].split(",")[0]) == (
        "WARNING The input has 7 errors:",
        "WARNING   and 2 more",
    )
    assert cli("run", "in.obf", "-n", 1, "-o", "clean", "--quiet").stderr == ""


def test_on_a_terminal_lines_have_no_time(monkeypatch):
    write_boards()
    monkeypatch.setattr(
        sys, "stderr", terminal := type("Terminal", (io.StringIO,), {"isatty": lambda _: True})()
    )
    discmax.run("in.obf", "out", 1)
    assert ("6 rows from 1 file" in terminal.getvalue(), re.search(TIME, terminal.getvalue())) == (True, None)


def test_a_programs_own_handler_gets_each_line_once(capsys, caplog, monkeypatch):
    write_boards()
    monkeypatch.setattr(logging.root, "handlers", [*logging.root.handlers, logging.StreamHandler()])
    discmax.run("in.obf", "out", 1)
    assert capsys.readouterr().err.splitlines() == caplog.messages != []
    assert {record.name for record in caplog.records} == {"discmax"}


def test_input_errors_are_named_before_the_search(monkeypatch, capsys):
    Path("bad.obf").write_text(f"{boards.START} X\n{boards.START[1:]} X\n")
    said = []
    before_the_search(monkeypatch, lambda: said.append(capsys.readouterr().err))
    discmax.run("bad.obf", "out", 1)
    assert "bad.obf, record 2" in said[0]


def test_a_script_sees_a_run_go_on_get_stuck_and_die():
    Path("hard.obf").write_text(f"{boards.VERY_HARD} X\n{boards.START[1:]} X\n")
    command = [sys.executable, "-c", _WITHOUT_RAY, "run", "hard.obf", "-n", "12", "-o", "out"]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as driver:
        try:
            wait_until(lambda: Path("out/runs").exists() and discmax.status("out").stage == "Searching")
            first = discmax.status("out")
            assert (first.state, first.questions, first.done, first.errors) == ("running", 1, 0, 1)
            assert (first.host, first.pid) == (socket.gethostname(), driver.pid)
            later = wait_until(lambda: (now := discmax.status("out")).updated > first.updated and now)
            assert later.progressed == first.progressed
            assert "had met 1 error" in cli("status", "out").stdout
            driver.send_signal(signal.SIGSTOP)
            os.waitpid(driver.pid, os.WUNTRACED)
            stuck = discmax.status("out")
            done = cli("status", "out", "--json")
            assert (done.returncode, json.loads(done.stdout)) == (1, vars(stuck))
        finally:
            driver.kill()
    assert vars(discmax.status("out")) == vars(stuck) | {"state": "interrupted"}


def test_the_status_of_a_finished_run():
    write_boards()
    started = time.time()
    discmax.run("in.obf", "out", 1)
    done = cli("status", "out", "--json")
    found = json.loads(done.stdout)
    assert int(started) <= datetime.fromisoformat(found.pop("updated")).timestamp() <= time.time() + 1
    counts = {"state": "finished", "questions": 6, "done": 6, "errors": 0, "stage": None, "progressed": None}
    assert (done.returncode, found) == (0, counts | {"host": socket.gethostname(), "pid": os.getpid()})


def test_waiting_for_the_storage_does_not_count_as_search(monkeypatch, never_ray):
    """Each write of answers takes hours by the worker's clock."""
    write_boards()
    waited, seconds, write, absorb = [0], [], search_worker.add_segment, Scheduler._absorb_range
    monkeypatch.setattr(
        search_worker, "time", SimpleNamespace(monotonic=lambda: time.monotonic() + sum(waited))
    )
    monkeypatch.setattr(search_worker, "add_segment", lambda *each: (waited.append(25_000), write(*each)))
    monkeypatch.setattr(
        Scheduler, "_absorb_range", lambda *each: (seconds.append(each[2].seconds), absorb(*each))
    )
    discmax.run("in.obf", "out", 1)
    assert 0 < max(seconds) < waited[1]


def test_shell_completion():
    words = {"_DISCMAX_COMPLETE": "complete_bash", "COMP_WORDS": "discmax run --out", "COMP_CWORD": "2"}
    assert cli_subprocess(env=os.environ | words, input="").stdout.split() == ["--out", "--outcome"]
