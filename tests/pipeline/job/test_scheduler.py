"""The scheduler alone, with made-up results."""

import random
from collections import Counter
from pathlib import Path

import pytest

import discmax
from discmax.pipeline.compute.executor import Lost
from discmax.pipeline.compute.task_map import MAX_ATTEMPTS
from discmax.pipeline.job.scheduler import History, RangeResult, RowRange, Scheduler
from discmax.pipeline.job.search_worker import search_range
from discmax.solver.cooperative.searcher import CooperativeSearcher
from discmax.solver.cooperative.split_search import CooperativeSplit
from discmax.solver.cooperative.state import ALL_SWITCHES, SHALLOW
from discmax.solver.questions.records import Goal
from discmax.solver.questions.search import SplitSearch, WorkUnit
from tests.support import boards, oracle
from tests.support.questions import ask, read_answer
from tests.support.running import assert_same_answers, in_small_pieces


def drive(scheduler, workers, respond, seed=0):
    """Tasks end in a random order. Returns the most that were out at once."""
    rng, out, most = random.Random(seed), [], 0
    while not scheduler.finished:
        while assignment := scheduler.assign(workers, len(out)):
            out.append(assignment)
        most = max(most, len(out))
        assignment = out.pop(rng.randrange(len(out)))
        scheduler.absorb(assignment, respond(assignment))
    return most


def whole(lot):
    return RangeResult(len(lot.rows), len(lot.rows), 0.001 * len(lot.rows))


@pytest.mark.parametrize("workers", [1, 3, 50])
def test_every_question_is_searched_once_whatever_is_lost_or_handed_back(workers):
    rng, searched = random.Random(workers), Counter()

    def respond(assignment):
        file, rows, _ = assignment.work
        if len(rows) > 1 and rng.random() < 0.1:
            return rng.choice(list(Lost))
        taken = rng.randint(1, len(rows))
        searched.update((file, row) for row in rows[:taken])
        return whole(RowRange(file, rows[:taken]))

    sizes = {"a": 5000, "b": 0, "c": 1, "d": 700}
    scheduler = Scheduler(RowRange(file, range(size)) for file, size in sizes.items())
    assert drive(scheduler, workers, respond) == workers
    assert searched == Counter((file, row) for file, size in sizes.items() for row in range(size))
    assert scheduler.given_up == []


def test_a_deadly_question_is_singled_out():
    alone = []

    def respond(assignment):
        rows = assignment.work.rows
        alone.append(rows == range(77, 78))
        return Lost.WORKER if 77 in rows else whole(assignment.work)

    scheduler = Scheduler([RowRange("a", range(1000))])
    drive(scheduler, 4, respond)
    assert (scheduler.given_up, sum(alone)) == ([RowRange("a", range(77, 78))], MAX_ATTEMPTS)


def test_a_shortage_of_memory_is_no_strike():
    results = iter([Lost.MEMORY] * 20)
    scheduler = Scheduler([RowRange("a", range(1))])
    drive(scheduler, 2, lambda assignment: next(results, None) or whole(assignment.work))
    assert (scheduler.given_up, scheduler.tasks) == ([], 21)


def test_workers_that_die_whatever_they_get_end_the_run():
    with pytest.raises(discmax.Failed, match="keep dying"):
        drive(Scheduler([RowRange("a", range(1000))]), 4, lambda _: Lost.WORKER)


def test_one_question_is_spread_over_all_idle_workers(node_clock):
    board, side = boards.played(random.Random(3), 20)
    searcher, rng = CooperativeSearcher(ALL_SWITCHES ^ SHALLOW, nodes_per_call=2), random.Random(1)
    split = CooperativeSplit(ask(board, side, 3), None, Goal(count_lines=True))

    def respond(assignment):
        if not assignment.unit:
            return RangeResult(1, 0, 0.2, split=split)
        return Lost.MEMORY if rng.random() < 0.1 else searcher.run(assignment.unit.task)

    scheduler = Scheduler([RowRange("a", range(1))])
    assert drive(scheduler, 6, respond) == 6
    values, answer = list(oracle.all_lines(board, side, 3).values()), read_answer(split.question)
    assert (answer.max_discs, answer.best_lines) == (max(values), values.count(max(values)))
    assert scheduler.changed == {split}


def test_a_lost_workers_cheap_questions_go_before_a_hard_one(node_clock):
    searcher, scheduler = CooperativeSearcher(), Scheduler([RowRange("a", range(16))])
    hard, cheap = scheduler.assign(2, 0), scheduler.assign(2, 1)
    split = searcher.start(ask(boards.VERY_HARD, "black", 12), Goal(), 0.05).split
    scheduler.absorb(hard, RangeResult(8, 7, 0.2, split=split))
    scheduler.absorb(cheap, Lost.WORKER)
    retried = [scheduler.assign(2, 1).work for _ in range(8)]
    assert set(retried) == {RowRange("a", range(row, row + 1)) for row in cheap.work.rows}


class Endless(SplitSearch):
    """A question that takes whatever time it is given, and is never solved."""

    seconds, can_hand_out, checkpoint = 0.0, True, b""
    _has_work_to_spare = take_back = None

    def __init__(self):
        self._units_out = []

    def hand_out(self, seconds, workers=1):
        return WorkUnit(None, seconds)

    def absorb(self, unit, result):
        self.seconds += unit.allowance


@pytest.mark.parametrize("history", [History.UNSEEN, History.BOUNDED])
def test_every_question_gets_a_short_turn_before_a_hard_one_gets_a_long_one(history):
    scheduler = Scheduler([RowRange("hard", range(3)), RowRange("easy", range(19), history)])
    seconds = 0
    while scheduler.done < 19:
        assignment = scheduler.assign(1, 0)
        if assignment.unit:
            result = None
        elif assignment.work.file == "hard":
            result = RangeResult(1, 0, assignment.seconds, split=Endless())
        else:
            result = whole(assignment.work)
        scheduler.absorb(assignment, result)
        seconds += assignment.seconds
        assert seconds < 20
    oldest, *others = scheduler.splits
    had_before = [split.seconds for split in others]
    for _ in range(50):
        scheduler.absorb(scheduler.assign(1, 0), None)
    assert oldest.seconds > 5
    assert [split.seconds for split in others] == had_before


def test_hard_questions_that_rest_in_a_file_are_finished_later(here, node_clock, monkeypatch):
    Path("in.obf").write_text(boards.as_obf((board, "black") for board in boards.symmetric(boards.HARD)))
    discmax.run("in.obf", "clean", 7)
    put_in_a_file, files = Scheduler.put_in_a_file, []
    monkeypatch.setattr(Scheduler, "put_in_a_file", lambda *each: files.append(put_in_a_file(*each)))
    monkeypatch.setattr("discmax.pipeline.job.scheduler.TURN", 0)
    monkeypatch.setattr("discmax.pipeline.job.search._MOST_RESTING", 1)
    monkeypatch.setattr("discmax.pipeline.job.summary.ProgressLog.is_due", True)
    monkeypatch.setattr("discmax.pipeline.job.search_worker.SLICE", 0)
    monkeypatch.setattr(
        "discmax.pipeline.job.search.search_range", lambda context, span, _: search_range(context, span, 0)
    )
    with in_small_pieces(bucket=2):
        summary = discmax.run("in.obf", "out", 7)
    assert files
    assert (summary.searched, summary.exact) == (8, 8)
    assert_same_answers("out", "clean")
