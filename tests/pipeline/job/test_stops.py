"""A stop, or tables that are written before the search ends, never take a row away."""

import contextlib
import itertools
import random
from pathlib import Path

import pytest

import discmax
from discmax.pipeline.job.publish import Publisher
from discmax.pipeline.job.scheduler import Scheduler
from discmax.pipeline.job.search import Search
from tests.support import boards
from tests.support.running import table, write_boards

pytestmark = pytest.mark.usefixtures("here", "never_ray")

OPTIONS_OF_EACH_KIND = {
    "maximum": [{"n": 1}, {"n": "1-2"}, {"n": 2}, {"n": 2, "each_move": True}, {"n": 2, "count_lines": True}],
    "perfect": [{"perfect": True}, {"perfect": True, "each_move": True}],
    "wipe_out": [{"wipe_out": True, "n": n} for n in (1, 2, 6)],
}


def rows_of(out):
    """Return the status of each row, by what tells it from the others."""
    rows = table(out)
    n = rows.n.where(rows.kind == "maximum", 0)
    return dict(
        zip(zip(rows.source, rows.record, rows.kind, rows.rules, n, strict=True), rows.status, strict=True)
    )


def run_and_stop(monkeypatch, steps, after_each_step=lambda: None, **options):
    """Search one question in each step, write the tables before each, and stop after so many steps."""
    step, take, taken = Search.step, Scheduler._take, itertools.count()

    def step_or_stop(search):
        after_each_step()
        if next(taken) == steps:
            raise discmax.Stopped
        step(search)

    with monkeypatch.context() as patch:
        patch.setattr(Search, "step", step_or_stop)
        patch.setattr(Publisher, "is_due", True)
        patch.setattr(Scheduler, "_take", lambda scheduler, _: take(scheduler, 1))
        with contextlib.suppress(discmax.Stopped, discmax.Refused):
            return discmax.run("in", "out", quiet=True, **options)
    return None


def change_the_files(rng):
    change = rng.choice(["nothing", "nothing", "add", "copy", "remove a copy", "rename"])
    if change == "add":
        write_boards(f"in/{rng.random()}.obf", rng.random(), count=3, empties=range(4, 9))
    elif change == "copy":
        Path("in/copy.obf").write_text(next(Path("in").glob("first*")).read_text())
    elif change == "remove a copy":
        Path("in/copy.obf").unlink(missing_ok=True)
        write_boards(f"in/{rng.random()}.obf", rng.random(), count=8, empties=range(4, 9))
    elif change == "rename":
        next(Path("in").glob("first*")).rename(f"in/first-{rng.random()}.obf")


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("kind", OPTIONS_OF_EACH_KIND)
def test_no_row_goes_before_a_run_finishes(monkeypatch, kind, seed):
    rng, choices = random.Random(f"{kind} {seed}"), OPTIONS_OF_EACH_KIND[kind]
    write_boards("in/first.obf", seed, count=6, empties=range(4, 9))
    discmax.run("in", "out", quiet=True, **choices[0])
    every_choice = [options for each in OPTIONS_OF_EACH_KIND.values() for options in each]
    for _ in range(6):
        change_the_files(rng)
        options = rng.choice(choices if rng.random() < 0.8 else every_choice)
        options = options | {"passes": rng.random() < 0.1, "overwrite": rng.random() < 0.7}
        before = rows_of("out")

        def assert_every_row_is_kept(before=before, options=options):
            now = rows_of("out")
            assert before.keys() <= now.keys(), options
            assert [row for row in before if now[row] == "bounded" != before[row]] == [], options

        if not run_and_stop(monkeypatch, rng.randrange(3), assert_every_row_is_kept, **options):
            assert_every_row_is_kept()
        if rng.random() < 0.5:
            discmax.run("in", "out", quiet=True, **options | {"overwrite": True})


def test_a_stop_adds_the_rows_that_were_found(monkeypatch):
    write_boards("in/a.obf")
    discmax.run("in", "out", 1)
    run_and_stop(monkeypatch, 2, n="1-2")
    assert list(table("out").n.value_counts().sort_index()) == [6, 2]


def test_a_wider_search_for_wipe_outs_that_is_stopped_leaves_the_narrower_one(monkeypatch):
    rng = random.Random(1)
    Path("in").mkdir()
    Path("in/a.obf").write_text(boards.as_obf(boards.played(rng, 20) for _ in range(10)))
    discmax.run("in", "out", 1, wipe_out=True)
    before = rows_of("out")
    run_and_stop(monkeypatch, 2, n=3, wipe_out=True)
    assert rows_of("out") == before
    assert discmax.run("in", "out", 1, wipe_out=True).searched == 0
