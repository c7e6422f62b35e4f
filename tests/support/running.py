"""Run the command, and check its tables."""

import contextlib
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path
from unittest import mock

import pandas as pd
import pyarrow as pa
import pytest

from discmax.pipeline import process
from discmax.pipeline.files import StoragePath
from discmax.pipeline.inputs.sources import Source
from discmax.pipeline.job import context
from discmax.pipeline.job.context import Sizes
from discmax.pipeline.job.search import Search
from discmax.pipeline.options.table import QUESTION_COLUMNS
from discmax.pipeline.support import compiling
from discmax.pipeline.tables.commit import commit
from discmax.pipeline.tables.folder import Folder
from discmax.pipeline.tables.manifest import Manifest, read_manifest
from discmax.pipeline.tables.parts import write_part
from discmax.pipeline.tables.schema import SCHEMAS
from discmax.solver.perfect import searcher as perfect_searcher
from tests.support import boards, oracle

ROOT = Path(__file__).parents[2]
SHARED = ROOT.parent / "shared"
DISCMAX = str(Path(sys.executable).with_name("discmax"))
NASTY = "<img src=x onerror=alert(1)> & {{7*7}} $x$ \x1b[31m]]>"
ANSWER_COLUMNS = ["source", "record", "ply", "board", "to_move", "player", "n", "status", "max_discs"]

needs_namespaces = pytest.mark.needs("namespaces")
needs_chromium = pytest.mark.needs("chromium")
needs_cc = pytest.mark.needs("cc")
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="the reference files are not here")


def cli(*arguments, input="", cwd="."):
    """Call the command in this process, which is faster, and return what `cli_subprocess` would."""
    command = [DISCMAX, *map(str, arguments)]
    with tempfile.TemporaryDirectory() as folder:
        stdin, stdout, stderr = (Path(folder, name) for name in ("stdin", "stdout", "stderr"))
        stdin.write_text(input)
        with (
            _redirected("stdin", 0, stdin, "r"),
            _redirected("stdout", 1, stdout, "w"),
            _redirected("stderr", 2, stderr, "w"),
            contextlib.chdir(cwd),
            _as_a_new_process(command),
        ):
            status = _exit_status_of_main()
        done = subprocess.CompletedProcess(command, status, stdout.read_text(), stderr.read_text())
    assert "Traceback" not in done.stderr, done.stderr
    return done


@contextlib.contextmanager
def _redirected(name, descriptor, path, mode):
    """Redirect both Python's stream and its file descriptor, which child processes inherit."""
    original = os.dup(descriptor)
    try:
        with path.open(mode) as file:
            os.dup2(file.fileno(), descriptor)
        # It stays open, because a library that is imported meanwhile may keep it for its log.
        errors = "backslashreplace" if name == "stderr" else "strict"
        stream = os.fdopen(descriptor, mode, errors=errors, closefd=False)
        with mock.patch.object(sys, name, stream):
            try:
                yield
            finally:
                stream.flush()
    finally:
        os.dup2(original, descriptor)
        os.close(original)


def forget_perfect_play():
    """Drop this thread's searcher, whose table may answer a question with less search, or more exactly."""
    vars(perfect_searcher._thread).clear()


@contextlib.contextmanager
def _as_a_new_process(command):
    """Hide what earlier calls have left in this process, and undo what `main` does to it."""
    with (
        mock.patch.object(sys, "argv", command),
        mock.patch.object(process, "gc"),
        mock.patch("discmax.solver.cooperative.searcher._thread", threading.local()),
    ):
        forget_perfect_play()
        compiling._announce_once.cache_clear()
        on_ctrl_c = signal.getsignal(signal.SIGINT)
        try:
            yield
        finally:
            signal.signal(signal.SIGINT, on_ctrl_c)


def _exit_status_of_main():
    try:
        process.main()
    except SystemExit as ending:
        return ending.code or 0
    return 0


def cli_subprocess(*arguments, timeout=300, **options):
    """Start the command in a process of its own, with the options of `subprocess.run`.

    Use this to test start-up, the environment, limits, pipes, a lock that the test holds, or Ray's start.
    """
    command = [DISCMAX, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=timeout, **options)
    assert "Traceback" not in done.stderr, done.stderr
    return done


def table(out, name="positions"):
    return pd.read_parquet(Path(out) / name)


def values(column):
    return [None if pd.isna(value) else value for value in column]


def assert_lines_replay(positions):
    assert values(positions.best_line.isna()) == values(positions.lower_bound.isna())
    for row in positions.dropna(subset="best_line").itertuples():
        line = row.best_line.split()
        assert (
            oracle.replay(row.board, row.to_move, row.n, row.rules == "passes", row.player, line)
            == row.lower_bound
        )
        assert row.best_move == line[0]


def wait_until(condition, seconds=120):
    """The limit only keeps a broken test from hanging."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.05)
    return result


def write_boards(name="in.obf", seed=1, count=6, empties=range(10, 50)):
    positions = boards.mixed(seed, count, empties)
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(boards.as_obf(positions))
    return positions


def assert_no_row_twice(out):
    """Check whichever tables exist. This holds at any moment of a run."""
    keys = {"positions": ["source", "record", "ply", "n"], "moves": ["board", "to_move", "n", "move"]}
    for name in ("positions", "moves", "games", "errors", "runs"):
        if (Path(out) / name).exists():
            rows = table(out, name)
            assert len(rows.columns)
            assert not rows.duplicated(keys.get(name)).any()


def source(path):
    return Source(str(path), StoragePath.of(path))


def in_small_pieces(chunk=6, bucket=16, small_job=10**6):
    """Let a few boards take the path of millions: many chunks, buckets and parts."""
    return mock.patch.object(context, "SIZES", Sizes(chunk, bucket, small_job))


def before_the_search(monkeypatch, action):
    """Call `action` whenever a run has read its input, and is about to search."""
    start = Search.start_workers
    monkeypatch.setattr(Search, "start_workers", lambda search: (action(), start(search)))


def assert_same_answers(out, clean, is_increment=False):
    pd.testing.assert_frame_equal(table(out)[ANSWER_COLUMNS], table(clean)[ANSWER_COLUMNS])
    assert_lines_replay(table(out))
    for name in ("games", "errors"):
        pd.testing.assert_frame_equal(table(out, name), table(clean, name))
    _assert_same_moves(out, clean)
    if not is_increment:  # The moves are then in the same order too.
        columns = [*QUESTION_COLUMNS, "move"]
        pd.testing.assert_frame_equal(table(out, "moves")[columns], table(clean, "moves")[columns])


def assert_same_tables(out, clean):
    """Compare all that two finished runs of any kind must share."""
    free = ["best_move", "best_line", "nodes", "seconds"]
    pd.testing.assert_frame_equal(table(out).drop(columns=free), table(clean).drop(columns=free))
    for name in ("games", "errors"):
        pd.testing.assert_frame_equal(table(out, name), table(clean, name))
    assert not table(out).query("seconds > 0").duplicated(QUESTION_COLUMNS).any()
    _assert_same_moves(out, clean)


def _assert_same_moves(out, clean):
    """A question's moves stay in the part that first had it, so their order depends on the history."""
    ours, theirs = (
        table(each, "moves").set_index([*QUESTION_COLUMNS, "move"]).sort_index() for each in (out, clean)
    )
    assert ours.index.equals(theirs.index)
    for one, other in ((ours, theirs), (theirs, ours)):
        assert (one.lower_bound.fillna(-1) <= other.upper_bound.fillna(-1)).all()


def store_table(name, rows):
    """Put the rows into `out` as if discmax had written them, so that no checksum gives them away."""
    (part,) = Path("out", name).iterdir()
    draft = StoragePath.of("out/_work/scratch") / part.name
    written = write_part(draft, name, [pa.Table.from_pandas(rows, SCHEMAS[name], preserve_index=False)])
    folder = Folder.with_results("out")
    manifest = read_manifest(folder.manifest)
    with folder.lock.lock(folder.place) as lock:
        commit(folder, lock, {name: [written]}, Manifest({}, manifest.segments))


def copy_package(folder):
    """Python prefers this copy if `folder` is first on its path, so a test can plant a fault in it."""
    shutil.copytree(ROOT / "discmax", Path(folder, "discmax"), ignore=shutil.ignore_patterns("__pycache__"))


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}
