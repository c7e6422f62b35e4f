import functools
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from discmax.solver.cooperative import searcher
from tests.support.isolation import can_isolate, isolated

pytest.register_assert_rewrite(
    "tests.support.running",
    "tests.support.browser",
    "tests.support.oracle",
    "tests.support.steps",
    "tests.support.damage",
    "tests.support.faults",
    "tests.support.witnessing",
)

# These files take longest, so they start first and no worker is left alone with one at the end.
LONGEST_FIRST = (
    "pipeline/compute/test_cluster.py",
    "pipeline/files/s3/test_clusters.py",
    "pipeline/tables/test_commit.py",
    "pipeline/job/test_resume.py",
    "pipeline/files/s3/test_commands.py",
    "solver/test_jit.py",
    "pipeline/verify/test_deep.py",
    "test_docs.py",
    "pipeline/kinds/test_perfect.py",
    "pipeline/compute/test_embedded_ray.py",
    "pipeline/compute/test_lost_workers.py",
    "solver/cooperative/test_search.py",
    "pipeline/views/test_puzzles.py",
    "pipeline/views/test_browse.py",
    "pipeline/repair/test_damage.py",
    "solver/wipe_out/test_search.py",
    "pipeline/sat/test_witness.py",
)
NEEDS_OF_FIXTURES = {"browser": "chromium", "bucket": "namespaces"}


def pytest_sessionstart(session):
    """Compile once, and not in each worker. Nor does the command that comes first say that it compiles."""
    if not hasattr(session.config, "workerinput"):
        code = "from discmax.solver.perfect.searcher import prepare; prepare(for_others=True)"
        with subprocess.Popen([sys.executable, "-c", code]):
            searcher.prepare(is_shallow=False, for_others=True)


@pytest.hookimpl(tryfirst=True)  # before -m looks at the marks
def pytest_collection_modifyitems(items):
    for item in items:
        for fixture in NEEDS_OF_FIXTURES.keys() & item.fixturenames:
            item.add_marker(pytest.mark.needs(NEEDS_OF_FIXTURES[fixture]))
        if item.get_closest_marker("needs") or _is_a_slow_case(item):
            item.add_marker("slow")
    items[:] = [isolated(item) if "bucket" in item.fixturenames else item for item in items]
    ranks = {Path(__file__).parent / name: rank for rank, name in enumerate(LONGEST_FIRST)}
    items.sort(key=lambda item: ranks.get(item.path, len(ranks)))


def _is_a_slow_case(item):
    """Say whether the test has `slow_unless` marks, and this case's parameters fit none of them."""
    quick_cases = [mark.kwargs for mark in item.iter_markers("slow_unless")]
    for case in quick_cases:
        if all(item.callspec.params[name] == value for name, value in case.items()):
            return False
    return bool(quick_cases)


@pytest.hookimpl(tryfirst=True)  # before any fixture
def pytest_runtest_setup(item):
    """Skip a test that lacks what it needs, except in CI, where it must fail."""
    for mark in item.iter_markers("needs"):
        (need,) = mark.args
        is_there = can_isolate() if need == "namespaces" else shutil.which(need)
        if not is_there and not os.environ.get("CI"):
            pytest.skip("needs strace and network namespaces" if need == "namespaces" else f"needs {need}")


@pytest.fixture(scope="session", autouse=True)
def _signals_as_from_a_terminal():
    """Under `nohup` or `&`, children would inherit an ignored signal. A handler is not inherited."""
    for number in (signal.SIGHUP, signal.SIGINT):
        if signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, lambda *_: None)


@pytest.fixture(autouse=True)
def _no_scores_from_earlier_tests():
    from tests.support.running import forget_perfect_play

    forget_perfect_play()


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
def never_ray(monkeypatch):
    monkeypatch.setattr("discmax.pipeline.compute.when_ray.SECONDS_BEFORE_RAY", 1e9)


@pytest.fixture
def node_clock(monkeypatch, never_ray):
    """Each call of the search kernel takes 10 ms by its clock, on any machine, and Ray is never started."""
    calls, advance = [], searcher.advance
    timed = functools.wraps(advance)(lambda *arguments: calls.append(advance(*arguments)))
    monkeypatch.setattr(searcher, "advance", timed)
    monkeypatch.setattr(searcher, "time", SimpleNamespace(thread_time=lambda: len(calls) / 100))
