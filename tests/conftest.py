import functools
import signal
import subprocess
import sys
from types import SimpleNamespace

import pytest

from discmax.solver.cooperative import searcher

pytest.register_assert_rewrite(
    "tests.support.running",
    "tests.support.browser",
    "tests.support.oracle",
    "tests.support.steps",
    "tests.support.damage",
    "tests.support.faults",
    "tests.support.witnessing",
)


# They take longest, and spend much of it waiting.
FIRST_FILES = ("test_s3.py", "test_cluster.py", "test_resume.py")


def pytest_sessionstart(session):
    """Compile once, and not in each worker. Nor does the command that comes first say that it compiles."""
    if not hasattr(session.config, "workerinput"):
        code = "from discmax.solver.perfect.searcher import prepare; prepare(for_others=True)"
        with subprocess.Popen([sys.executable, "-c", code]):
            searcher.prepare(is_shallow=False, for_others=True)


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: item.path.name not in FIRST_FILES)


@pytest.fixture(scope="session", autouse=True)
def _signals_as_from_a_terminal():
    """Under `nohup` or `&`, children would inherit an ignored signal. A handler is not inherited."""
    for number in (signal.SIGHUP, signal.SIGINT):
        if signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, lambda *_: None)


@pytest.fixture(scope="module")
def browser():
    from tests.support.browser import chromium

    with chromium() as launched:
        yield launched


@pytest.fixture
def here(tmp_path, monkeypatch):
    """An empty working directory."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def node_clock(monkeypatch):
    """Each call of the search kernel takes 10 ms by its clock, on any machine, and Ray is never started."""
    calls, advance = [], searcher.advance
    timed = functools.wraps(advance)(lambda *arguments: calls.append(advance(*arguments)))
    monkeypatch.setattr(searcher, "advance", timed)
    monkeypatch.setattr(searcher, "time", SimpleNamespace(thread_time=lambda: len(calls) / 100))
    monkeypatch.setattr("discmax.pipeline.compute.when_ray.SECONDS_BEFORE_RAY", 1e9)
