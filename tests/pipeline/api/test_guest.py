"""discmax in somebody else's process, terminal or machine."""

import os
import resource
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pytest

import discmax
from tests.support import boards
from tests.support.running import (
    DISCMAX,
    ROOT,
    before_the_search,
    cli_subprocess,
    table,
    wait_until,
    write_boards,
)

pytestmark = pytest.mark.usefixtures("here")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"passes": "no"}, "passes is True or False, not 'no'"),
        ({"each_move": 2}, "each_move is True or False"),
        ({"count_lines": None}, "count_lines is True or False"),
        ({"overwrite": "false"}, "overwrite is True or False"),
        ({"workers": "2"}, "workers is a whole number"),
        ({"workers": True}, "workers is a whole number"),
        ({"time_limit": "1"}, "time_limit is a number"),
        ({"n": True}, "n takes"),
        ({"n": 2.5}, "n takes"),
        ({"address": 6379}, "the address is text"),
        ({"inputs": pd.DataFrame({"in.obf": [boards.START]})}, "not a DataFrame"),
        ({"inputs": [3]}, "a path is text"),
        ({"inputs": None}, "a path is text"),
        ({"out": None}, "a path is text"),
    ],
)
def test_a_wrong_argument_is_refused(arguments, cause):
    write_boards()
    with pytest.raises(discmax.Refused, match=cause):
        discmax.run(**{"inputs": "in.obf", "out": "out", "n": 1} | arguments)
    assert not Path("out").exists()


def test_arguments_that_can_mean_only_one_thing_are_taken():
    write_boards()
    discmax.run(
        pd.Series(["in.obf"]), Path("out"), np.int8(1), each_move=1, passes=np.True_, time_limit=np.int64(9)
    )
    assert table("out", "runs").iloc[0][["each_move", "rules", "time_limit"]].tolist() == [True, "passes", 9]


def has_loaded(process, library):
    return any(library in mapping.path for mapping in process.memory_maps())


@pytest.mark.slow_unless(delay=0)
@pytest.mark.parametrize(
    ("command", "sent", "library", "delay"),
    [
        ("run", signal.SIGINT, "numpy", 0),
        ("run", signal.SIGTERM, "llvmlite", 0),
        ("run", signal.SIGHUP, "libarrow", 3),
        ("solve", signal.SIGINT, "llvmlite", 2),
        ("solve", signal.SIGTERM, "numpy", 0),
    ],
)
def test_a_signal_during_imports_or_compiling_gives_no_traceback(here, command, sent, library, delay):
    write_boards()
    arguments = [DISCMAX, command, "in.obf", "-n", "1", *["-o", "out"] * (command == "run")]
    environment = {**os.environ, "NUMBA_CACHE_DIR": str(here / "cache")}
    process = psutil.Popen(arguments, stderr=subprocess.PIPE, text=True, env=environment)
    wait_until(lambda: has_loaded(process, library))
    if delay:
        wait_until(lambda: list(here.glob("cache/*/*.nbc")))  # it has compiled the first, small function
        time.sleep(0.2)
    process.send_signal(sent)
    said = process.communicate(timeout=120)[1]
    assert (process.returncode, "Traceback" in said, "Exception" in said) == (128 + sent, False, False), said


def test_a_signal_inside_a_callback_from_c_still_stops_the_run():
    code = """
import ctypes, signal, time
from discmax import Stopped
from discmax.pipeline.support.interrupts import listening
try:
    with listening():
        ctypes.CFUNCTYPE(None)(lambda: signal.raise_signal(signal.SIGTERM))()
        time.sleep(60)
except Stopped as stop:
    print(stop.exit_status)
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("143\n", "")


def test_under_nohup_a_hang_up_is_ignored(monkeypatch):
    write_boards()
    before_the_search(monkeypatch, lambda: signal.raise_signal(signal.SIGHUP))
    before = signal.signal(signal.SIGHUP, signal.SIG_IGN)
    try:
        assert discmax.run("in.obf", "out", 1).finished
    finally:
        signal.signal(signal.SIGHUP, before)


@pytest.mark.slow
def test_no_room_for_the_compiled_search_fails_nothing(here):
    done = cli_subprocess(
        *("run", ROOT / "data/example.txt", "-o", "out"),
        env={**os.environ, "NUMBA_CACHE_DIR": str(here / "cache")},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (30_000, 30_000)),
    )
    assert (done.returncode, list(table("out").max_discs)) == (0, [4])
    assert not list(here.glob("cache/*/kernel.advance*.nbc"))


def test_show_on_an_ascii_terminal():
    Path("in.csv").write_text(f"label,board\nAndré,{boards.START} X\n", encoding="utf-8")
    discmax.run("in.csv", "out", 1)
    done = cli_subprocess("show", "out", env={**os.environ, "PYTHONIOENCODING": "ascii"})
    assert done.returncode == 0
    assert "Andr\\xe9" in done.stdout


def test_a_pipe_is_read_once_and_by_the_driver():
    write_boards()
    command = f"{DISCMAX} run <(cat in.obf) /dev/stdin -n 1 -o out < in.obf"
    assert subprocess.run([shutil.which("bash"), "-c", command]).returncode == 0
    assert len(table("out")) == 12


def test_the_folder_of_solve_many_goes_after_kill_9(here):
    (here / "temporary").mkdir()
    code = f"""
import os, signal, discmax
from discmax.pipeline.job.search import Search
Search.start_workers = lambda *_: os.kill(os.getpid(), signal.SIGKILL)
discmax.solve_many([{boards.START!r}], "black", 1, workers=1)
"""
    done = subprocess.run([sys.executable, "-c", code], env={**os.environ, "TMPDIR": str(here / "temporary")})
    assert done.returncode == -signal.SIGKILL
    wait_until(lambda: not list((here / "temporary").iterdir()), 30)
