"""Stop a run at any one of its changes to the file system, and check what it leaves."""

import contextlib
import os
import shutil
import signal
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

import discmax
from discmax.pipeline.tables.folder import BEING_REPLACED, Folder
from discmax.pipeline.tables.status import read_status
from discmax.pipeline.verify import verify
from tests.support import boards
from tests.support.running import ROOT, assert_same_answers, in_small_pieces, table, write_boards

TABLES = ("positions", "moves", "games", "errors")
_CHANGES = ("os.rename", "os.remove", "os.rmdir", "os.mkdir")
_before_each_step = []


def _audit(event, arguments):
    if _before_each_step and event in _CHANGES:
        path = os.fspath(arguments[1] if event == "os.rename" else arguments[0])
        # What happens within the scratch folder, which the next run deletes unread, is not a step.
        if "/out" in path and "/scratch/" not in path:
            callback = _before_each_step.pop()
            callback()
            _before_each_step.append(callback)


sys.addaudithook(_audit)


@contextlib.contextmanager
def before_each_step(callback):
    _before_each_step.append(callback)
    try:
        yield
    finally:
        _before_each_step.clear()


@dataclass(frozen=True)
class Scenario:
    """A run with the options `then` follows one with `first`, or starts in a copy of the folder `stored`."""

    then: dict
    first: dict | None = None
    stored: str | None = None
    added: tuple = field(default=(), kw_only=True)  # files that come after the first run
    most_searched: int = field(default=10**6, kw_only=True)

    def prepare(self):
        if self.stored:
            shutil.copytree((ROOT / "tests" / self.stored).with_name("in"), "in")
            shutil.copytree(ROOT / "tests" / self.stored, "out")
            return
        for seed in range(3):
            write_boards(f"in/{seed}.obf", seed, count=4)
        Path("in/games.txt").write_text("f5d6c3\nf5a1\n")
        if self.first:
            self.run("out", **self.first)
        for name in self.added:
            repeat = Path("in/2.obf").read_text().splitlines(keepends=True)[0]
            Path("in", name).write_text(repeat + boards.as_obf(boards.mixed(name, 3, range(10, 50))))

    def run(self, out, many=False, **options):
        with in_small_pieces() if many else contextlib.nullcontext():
            return discmax.run("in", out, quiet=True, plies="2,last", **options)


SCENARIOS = {
    "a first run": Scenario({"n": 2}),
    "a first run of many parts": Scenario({"n": 2, "many": True}),
    "a wider run": Scenario({"n": "1-2"}, {"n": 1}, most_searched=14),
    "a narrower run": Scenario({"n": 2, "overwrite": True}, {"n": "1-2"}, most_searched=0),
    "one part to many": Scenario({"n": "1-2", "many": True}, {"n": 1}, most_searched=14),
    "many parts to many": Scenario({"n": "1-2", "many": True}, {"n": 1, "many": True}, most_searched=14),
    "many parts to one": Scenario({"n": 1, "overwrite": True}, {"n": "1-2", "many": True}, most_searched=0),
    "a file added": Scenario(
        {"n": 1, "many": True}, {"n": 1, "many": True}, added=("1a.obf",), most_searched=3
    ),
    "files added at both ends": Scenario(
        {"n": 1, "many": True}, {"n": 1, "many": True}, added=("0-.obf", "z.obf"), most_searched=6
    ),
    "a migration of format 3": Scenario({"n": "1,3"}, stored="format_3/out", most_searched=0),
    "a migration": Scenario({"n": "1,3"}, stored="format_1/out", most_searched=0),
    "a migration of format 2": Scenario({"n": "1,3"}, stored="format_2/parts", most_searched=0),
    # Format 1 kept no journal of the two questions that have no first move.
    "a migration of journals": Scenario(
        {"n": "1,3,4", "each_move": True}, stored="format_1/killed", most_searched=2
    ),
}


def essence(out):
    """Return, for each table that reads, the columns that every run of the same job has alike."""
    found = {}
    for name in TABLES:
        if Path(out, name).exists() and not Path(out, name, BEING_REPLACED).exists():
            rows = table(out, name)
            columns = [each for each in ("source", "record", "ply", "board", "n", "move") if each in rows]
            # A question's moves stay in the part that first had it, so their order depends on the history.
            found[name] = (
                rows[columns].sort_values(columns, ignore_index=True) if name == "moves" else rows[columns]
            )
    return found


def check_what_is_left(scenario, old, clean):
    """`out` is as a kill left it. `old` is its essence before that run, and `clean` a clean run's folder."""
    found, new = essence("out"), essence(clean)
    is_old, is_new = (
        {name: name in each and found[name].equals(each[name]) for name in found} for each in (old, new)
    )
    assert all(is_old[name] or is_new[name] for name in found)
    for notice in Path("out").glob(f"*/{BEING_REPLACED}"):
        with contextlib.suppress(ValueError, OSError):
            pd.read_parquet(notice.parent)
            raise AssertionError("a half replaced table can be read")
    with contextlib.suppress(discmax.Refused):  # killed before it had written anything
        state = read_status(Folder.with_results("out")).state
        if len(found) < len(TABLES) or not (all(is_old.values()) or all(is_new.values())):
            assert state == "interrupted"
            assert verify("out", sample=0).faults
    assert scenario.run("out", **scenario.then).searched <= scenario.most_searched
    assert_same_answers("out", clean, is_increment=bool(scenario.added))
    assert verify("out", sample=0).faults == []
    assert {path.name for path in Path("out/_work").iterdir()} == {
        "answers",
        "discmax.lock",
        "index",
        "manifest.json",
        "request.json",
    }


def start(scenario):
    """Prepare an empty working directory. Copy `out` to `before`, and return its essence."""
    scenario.prepare()
    scenario.run("clean", **scenario.then)
    if Path("out").exists():
        shutil.copytree("out", "before")
    return essence("out")


def restore(copy):
    shutil.rmtree("out", ignore_errors=True)
    if Path(copy).exists():
        shutil.copytree(copy, "out")


def killed_at(name, step):
    """Run the scenario in a process that gets kill -9 before that step. Return whether it got that far."""
    restore("before")
    done = subprocess.run(
        [sys.executable, "-m", "tests.support.steps", name, str(step)],
        env={**os.environ, "PYTHONPATH": str(ROOT)},
    )
    assert done.returncode in (0, -signal.SIGKILL)
    return bool(done.returncode)


if __name__ == "__main__":
    steps_left = iter(range(int(sys.argv[2]), -1, -1))
    with before_each_step(lambda: next(steps_left) or os.kill(os.getpid(), signal.SIGKILL)):
        SCENARIOS[sys.argv[1]].run("out", **SCENARIOS[sys.argv[1]].then)
