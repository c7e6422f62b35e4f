"""A rerun leaves the parts of unchanged files as they are, and its tables are those of a clean run."""

import contextlib
import itertools
import os
import random
import shutil
from pathlib import Path

import pytest

import discmax
from discmax.pipeline.inputs import reading
from discmax.pipeline.job.publish import Publisher
from discmax.pipeline.job.scheduler import Scheduler
from discmax.pipeline.job.search import Search
from discmax.pipeline.tables.part_names import part_name, ranks_between
from discmax.pipeline.verify import verify
from tests.support import boards, steps, writers
from tests.support.running import assert_same_tables, cli, contents, in_small_pieces, table, write_boards

pytestmark = pytest.mark.usefixtures("here", "never_ray")


@pytest.fixture
def files_read(monkeypatch):
    names, read = [], reading._Reader.read
    monkeypatch.setattr(
        reading._Reader,
        "read",
        lambda self, source, *rest: names.append(source.name) or read(self, source, *rest),
    )
    return names


def parts(out="out"):
    return {path: data for name in steps.TABLES for path, data in contents(Path(out, name)).items()}


def write_archive():
    for name in "bdf":
        write_boards(f"in/{name}.obf", name, count=30)
    Path("in/h.csv").write_text("moves,rating\nf5d6,1\nf5a1,2\n")


def run(out="out", **options):
    with in_small_pieces(chunk=50, bucket=32):
        return discmax.run("in", out, **{"n": 1, "plies": "all", "quiet": True} | options)


def assert_as_a_clean_run(summary, **options):
    shutil.rmtree("clean", ignore_errors=True)
    clean = run("clean", **options)
    assert_same_tables("out", "clean")
    assert verify("out", sample=0).faults == []
    for name in (
        "files",
        "skipped_files",
        "how_read",
        "games",
        "short_games",
        "positions",
        "questions",
        "exact",
        "no_line",
        "errors",
        "first_errors",
    ):
        assert getattr(summary, name) == getattr(clean, name), name


def test_with_nothing_new_nothing_is_read_or_written(files_read):
    write_archive()
    run()
    before = contents("out")
    files_read.clear()
    os.utime("in/b.obf", (0, 0))
    summary = run()
    assert (files_read, summary.searched, summary.reused) == ([], 0, summary.questions)
    changed = {path.parent.name for path, _ in contents("out").items() ^ before.items()}
    assert changed == {"runs", "_work"}  # The second is the request.
    with in_small_pieces(chunk=50, bucket=32):
        assert "New questions: 0" in cli("resume", "out", "--estimate").stdout
    assert files_read == []
    assert_as_a_clean_run(summary)


@pytest.mark.parametrize("name", "acez")
def test_a_file_added_anywhere_leaves_the_other_parts(files_read, name):
    write_archive()
    run()
    before = parts()
    files_read.clear()
    # Two of its boards are in a later file, and two in an earlier one.
    repeats = [line for each in "bf" for line in Path(f"in/{each}.obf").read_text().splitlines(True)[:2]]
    Path(f"in/{name}.obf").write_text("".join(repeats) + boards.as_obf(boards.mixed(9, 3, [30])))
    summary = run(workers=2)
    assert (files_read, summary.searched, summary.workers) == ([f"in/{name}.obf"], 3, 0)
    assert before.items() <= parts().items()
    assert len(parts()) == len(before) + 2  # `positions` and `moves`
    assert_as_a_clean_run(summary)


def test_small_additions_share_a_part():
    write_archive()
    run()
    before = parts()
    for day in range(5):
        write_boards(f"in/c{day}.obf", day, count=1)
        summary = run()
    assert (before.items() <= parts().items(), len(parts())) == (True, len(before) + 2)
    assert_as_a_clean_run(summary)


def test_a_file_that_grows_is_the_only_one_read(files_read):
    write_archive()
    run()
    files_read.clear()
    with Path("in/d.obf").open("a") as file:
        file.write(boards.as_obf(boards.mixed(9, 3, [30])))
    summary = run()
    assert files_read == ["in/d.obf"]
    assert_as_a_clean_run(summary)


def test_a_large_parquet_file_is_one_volume(monkeypatch, files_read):
    monkeypatch.setattr("discmax.pipeline.inputs.portions._WORTH_SPLITTING", 0)
    write_archive()
    rows = table(run("boards").out)[["board", "to_move"]]
    rows.to_parquet("in/c.parquet", row_group_size=20)
    run()
    files_read.clear()
    write_boards("in/ca.obf", 9)
    summary = run()
    assert files_read == ["in/ca.obf"]
    assert_as_a_clean_run(summary)


def test_what_a_stopped_run_proved_reaches_the_rows_of_unchanged_files(monkeypatch):
    write_archive()
    run()
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(Publisher, "publish", lambda *_: 1 / 0)
        run(count_lines=True)
    run()
    assert table("out").best_lines.notna().all()


def test_ranks_sort_between_their_neighbours():
    rng, names = random.Random(1), ["part-00000.parquet"]
    for _ in range(500):
        at = rng.choice([1, len(names), rng.randint(1, len(names))])
        before, after = (
            [name[5:].replace(".", "-").split("-")[0] for name in names[at - 1 : at + 1]] + [None]
        )[:2]
        names[at:at] = [part_name(rank, "0" * 8) for rank in ranks_between(before, after, rng.randint(1, 3))]
        assert names == sorted(set(names))


OPTIONS_OF_EACH_KIND = {
    "maximum": [{"n": 1}, {"n": "1-2"}, {"n": 1, "each_move": True}, {"n": 1, "keep": ["rating:int"]}],
    "perfect": [
        {"perfect": True},
        {"perfect": True, "each_move": True},
        {"perfect": True, "player": "black"},
    ],
    "wipe_out": [{"wipe_out": True, "n": 1}, {"wipe_out": True, "n": 3}],
}


class Archive:
    """A folder of inputs that changes at random. Its files share many boards."""

    def __init__(self, rng):
        self.rng, self.boards = rng, boards.mixed(rng.random(), 60, range(3, 7))
        self.games = [writers.random_game(rng, 99) for _ in range(4)]
        Path("in").mkdir()
        Path("in/rated.csv").write_text(
            f"moves,rating\n{''.join(writers.squares(self.games[0]))},7\nf5a1,8\n"
        )
        Path("in/m.wtb").write_bytes(writers.wthor(self.games))
        self.rename_a_player()
        for _ in range(3):
            self.add()

    def new_name(self):
        return Path(f"in/{self.rng.choice('alz')}{self.rng.randrange(10**6)}.obf")

    def any_file(self):
        return self.rng.choice(sorted(Path("in").glob("*.obf")))

    def some_boards(self, count):
        return boards.as_obf(self.rng.choices(self.boards, k=count))

    def add(self):
        self.new_name().write_text(self.some_boards(self.rng.choice([1, 12, 30, 60])))

    def append(self):
        (path := self.any_file()).write_text(path.read_text() + self.some_boards(2))

    def edit_keeping_size_and_time(self):
        status, lines = (path := self.any_file()).stat(), path.read_text().splitlines(True)
        path.write_text("".join([self.some_boards(1), *lines[1:]]))
        os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
        assert path.stat().st_size == status.st_size

    def rename(self):
        self.any_file().rename(self.new_name())

    def remove(self):
        self.any_file().unlink()
        self.add()

    def rename_a_player(self):
        Path("in/WTHOR.JOU").write_bytes(bytes(16) + b"Player %d" % self.rng.randrange(10) + bytes(12))

    def change(self):
        others = [
            self.append,
            self.edit_keeping_size_and_time,
            self.rename,
            self.remove,
            self.rename_a_player,
        ]
        self.rng.choice([self.add, self.add, self.add, lambda: None, *others])()


def stop_a_run(monkeypatch, rng, **options):
    """Search a few questions, one in each step, and write the tables before each."""
    step, take, steps_left = Search.step, Scheduler._take, itertools.count(rng.randrange(3), -1)

    def step_or_stop(search):
        if not next(steps_left):
            raise discmax.Stopped
        step(search)

    with monkeypatch.context() as patch, contextlib.suppress(discmax.Stopped):
        patch.setattr(Search, "step", step_or_stop)
        patch.setattr(Publisher, "is_due", True)
        patch.setattr(Scheduler, "_take", lambda scheduler, _: take(scheduler, 1))
        run(**options)


def kill_a_run(_, rng, **options):
    """A copy of the folder before one of the run's steps is what a kill there would leave."""
    steps_left = itertools.count(rng.randrange(25), -1)
    with steps.before_each_step(lambda: next(steps_left) or shutil.copytree("out", "killed")):
        run(**options)
    if Path("killed").exists():
        steps.restore("killed")
        shutil.rmtree("killed")


@pytest.mark.slow_unless(seed=0)
@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("kind", OPTIONS_OF_EACH_KIND)
def test_after_any_history_the_tables_are_those_of_a_clean_run(monkeypatch, kind, seed):
    rng = random.Random(f"{kind} {seed}")
    archive, choices, with_parts_left = Archive(rng), OPTIONS_OF_EACH_KIND[kind], 0
    shared = {"n": None, "plies": None, "empties": "3,5-6", "overwrite": True}
    options = shared | choices[0]
    run(**options)
    for _ in range(10):
        before = parts()
        archive.change()
        if rng.random() < 0.15:
            options = shared | rng.choice(choices)
        if rng.random() < 0.4:
            rng.choice([stop_a_run, kill_a_run])(
                monkeypatch, rng, **rng.choice([options, options, shared | rng.choice(choices)])
            )
            archive.change()
        assert_as_a_clean_run(run(**options), **options)
        with_parts_left += bool(before.keys() & parts().keys())
    assert with_parts_left


@pytest.mark.parametrize("change", [Archive.edit_keeping_size_and_time, Archive.rename_a_player])
def test_a_change_that_leaves_sizes_and_times_alone_is_seen(change):
    archive = Archive(random.Random(2))
    run()
    before = table("out").board.tolist(), table("out", "games").black.tolist()
    change(archive)
    assert_as_a_clean_run(run())
    assert (table("out").board.tolist(), table("out", "games").black.tolist()) != before
