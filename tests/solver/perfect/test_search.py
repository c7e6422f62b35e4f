"""The search for perfect play, against a minimax that visits every line."""

import itertools
import os
import random
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import discmax
from discmax.pipeline import plain_rules
from discmax.solver.perfect.searcher import PerfectSearcher
from discmax.solver.perfect.soundness import consistent
from discmax.solver.perfect.state import ALL_SWITCHES, SWITCHES
from discmax.solver.questions.columns import keys_of
from discmax.solver.questions.games import backwards
from discmax.solver.questions.records import ILLEGAL, Goal, pose, solved
from discmax.solver.questions.search import finish
from discmax.solver.rules.notation import parse_boards
from tests.support import boards
from tests.support.many_boards import seeded_boards
from tests.support.perfect_agreement import (
    CONFIGURATIONS,
    against_obf,
    by_minimax,
    disagreements,
    odd_boards,
    oddities,
    questions_for,
    solved_by,
)
from tests.support.running import ROOT, SHARED, copy_package, needs_cc, needs_shared


def from_games(count, empties):
    rng = random.Random(empties)
    positions = [boards.played(rng, 60 - empties) for _ in range(count)]
    swap = str.maketrans("XO", "OX")
    return [(board if side == "black" else board.translate(swap)).encode() for board, side in positions]


@pytest.fixture(scope="module")
def known():
    """The deeper boards are for the rules that only start at 12 empty squares."""
    chosen = [*seeded_boards(1, 600, range(11)), *odd_boards(1, 100), *from_games(3, 12), *from_games(1, 13)]
    return chosen, by_minimax(chosen)


@needs_cc
def test_the_boards_include_the_odd_ones(known):
    assert min(oddities(known[0]).values()) > 0


@needs_cc
@pytest.mark.parametrize("name", CONFIGURATIONS)
def test_agreement_with_each_switch_off_and_alone(known, name):
    assert disagreements(*known, PerfectSearcher(CONFIGURATIONS[name])) == []


@needs_cc
def test_a_search_that_is_cut_to_pieces_agrees(known):
    assert (
        disagreements(*(each[::4] for each in known), PerfectSearcher(nodes_per_call=300, pause_from=7)) == []
    )


@pytest.mark.parametrize("name", SWITCHES)
def test_each_switch_saves_work_and_changes_no_value(name):
    is_deep = name in ("proof size", "selective")
    chosen, goal = (from_games(12, 19), Goal()) if is_deep else (from_games(12, 15), Goal(each_move=True))
    on, off = (
        solved_by(PerfectSearcher(each), chosen, goal)
        for each in (ALL_SWITCHES, ALL_SWITCHES ^ SWITCHES[name])
    )
    assert (on["best"] == off["best"]).all()
    assert is_deep or (on["lower"] == off["lower"]).all()
    assert on["nodes"].sum() < off["nodes"].sum()


def disagrees_when_the_guesses_are_wrong():
    """With random weights, the selective search and the estimates of proofs are mostly wrong."""
    chosen, misled = [*from_games(6, 16), *from_games(2, 18)], PerfectSearcher()
    misled._state["weights"] = np.random.default_rng(1).integers(-60, 60, misled._state["weights"].shape)
    without_guesses = ALL_SWITCHES ^ SWITCHES["selective"] ^ SWITCHES["evaluation"] ^ SWITCHES["proof size"]
    truth = solved_by(PerfectSearcher(without_guesses), chosen, Goal(each_move=True))["lower"]
    for board, values in zip(chosen, truth, strict=True):
        # A search that goes on from a false bound may never end, so each step is checked.
        search = misled.resume(questions_for([board]), b"", Goal(each_move=True))
        while not search.over:
            if (search.question["lower"] > values).any() or (search.question["upper"] < values).any():
                return True
            search.search_here(misled, 1e9)
    return bool(disagreements(chosen, truth, misled))


def test_no_guess_reaches_a_bound():
    assert not disagrees_when_the_guesses_are_wrong()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("file", "line", "leak"),
    [
        ("first_moves.py", "        if value == low:\n", "        question.upper[move] = value\n"),
        (
            "alpha_beta.py",
            "        for tried in range(work.moves[ply]):\n",
            "        if empties >= _TRY_OUT_FROM and first_that_seems_good(work, ply, alpha) == PASS:\n"
            "            return alpha\n",
        ),
    ],
    ids=["a first move's value", "no move seems good"],
)
def test_a_guess_that_leaks_into_a_bound_is_caught(tmp_path, file, line, leak):
    copy_package(tmp_path)
    source = tmp_path / "discmax/solver/perfect" / file
    assert source.read_text().count(line) == 1
    source.write_text(source.read_text().replace(line, leak + line))
    code = f"from {__name__} import *; print(disagrees_when_the_guesses_are_wrong())"
    environment = {**os.environ, "PYTHONPATH": str(ROOT)}
    done = subprocess.run(
        [sys.executable, "-c", code],
        cwd=tmp_path,
        env=environment,
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert done.stdout == "True\n", done.stderr


def test_a_game_takes_fewer_nodes_backwards():
    """Both sides play well in it, as in most games that people review."""
    best = discmax.solve(from_games(1, 17)[0].decode(), "black", perfect=True)
    along = plain_rules.boards_along(best.board, "black", best.line, passes=True)
    plies = [(along[at], at % 2) for at, move in enumerate(best.line) if move != "pass"]
    sides = np.array([side for _, side in plies])
    questions = pose(*parse_boards([board for board, _ in plies]), sides, sides, 64, True)
    order = backwards(keys_of(np.concatenate([questions, questions])))
    assert list(order) == [*reversed(range(len(plies))), *reversed(range(len(plies), 2 * len(plies)))]
    alone = np.concatenate([finish(each, Goal(), PerfectSearcher()) for each in questions[:, None]])
    together = finish(questions[::-1].copy(), Goal(), PerfectSearcher())[::-1]
    assert list(together["best"]) == list(alone["best"])
    assert together["nodes"].sum() < 0.8 * alone["nodes"].sum()


def test_under_a_time_limit_the_outcome_comes_first():
    for board in from_games(4, 18):
        question = questions_for([board])
        question["time_left"] = 1e6
        search = PerfectSearcher().resume(question, b"", Goal())
        while not solved(search.question, Goal(outcome=True))[0]:
            unit = search.hand_out(1e3)
            assert unit.task.node.alpha in (-1, 0)
            search.absorb(unit, PerfectSearcher().run(unit.task))


def test_the_fingerprint():
    """Any change to the order or the cutoffs shows here. If it is meant, run the benchmarks."""
    chosen = [*from_games(8, 16), *from_games(2, 19)]
    assert solved_by(PerfectSearcher(), chosen, Goal())["nodes"].sum() == 10_069_556


def test_what_one_worker_has_found_saves_another_the_work():
    search = PerfectSearcher().resume(questions_for(from_games(1, 20)), b"", Goal())
    unit = search.hand_out(1e9)
    first = PerfectSearcher().run(unit.task)
    search.absorb(unit, first)
    told = PerfectSearcher().run(unit.task._replace(news=search.hand_out(1e9).task.news))
    assert (told.node.best, 100 * told.nodes < first.nodes) == (first.node.best, True)


@pytest.fixture
def run_one_call(monkeypatch):
    """Each look at this clock takes a second, so the unit has time for one call of the search."""
    monkeypatch.setattr(
        "discmax.solver.perfect.searcher.time", SimpleNamespace(thread_time=itertools.count().__next__)
    )
    return lambda searcher, unit: searcher.run(unit.task._replace(seconds=1.5))


@pytest.mark.parametrize("goal", [Goal(), Goal(each_move=True)], ids=["best", "each move"])
@pytest.mark.parametrize("seed", range(3))
def test_workers_that_finish_in_any_order_or_are_lost_or_resume_keep_true_bounds(
    seed, goal, monkeypatch, run_one_call
):
    monkeypatch.setattr("discmax.solver.perfect.split_search._CUT_FROM", 12)
    monkeypatch.setattr("discmax.solver.perfect.split_search._CUT_FOR_IDLE_WORKERS_FROM", 10)
    rng, board = random.Random(seed), from_games(3, 15)[seed : seed + 1]
    truth = solved_by(PerfectSearcher(), board, Goal(each_move=True))["lower"]
    workers = [PerfectSearcher(nodes_per_call=1500, pause_from=8) for _ in range(3)]
    search, out, most_out = workers[0].resume(questions_for(board), b"", goal), [], 0
    while not search.over:
        while len(out) < 4 and search.can_hand_out:
            out.append(search.hand_out(1e-3, 4 - len(out)))
        most_out, unit = max(most_out, len(out)), out.pop(rng.randrange(len(out)))
        if rng.random() < 0.1:
            search.take_back(unit)
        else:
            search.absorb(unit, run_one_call(rng.choice(workers), unit))
        assert ((search.question["lower"] <= truth) & (truth <= search.question["upper"])).all()
        if rng.random() < 0.03 and not search.is_solved:
            search, out = workers[1].resume(questions_for(board), search.checkpoint, goal), []
    assert (search.question["best"][0], consistent(search.question)[0], most_out) == (truth.max(), True, 4)
    assert not goal.each_move or (search.question["lower"] == truth).all()


def test_a_checkpoint_loses_no_work(run_one_call):
    question, searcher = questions_for(from_games(1, 16)), PerfectSearcher(nodes_per_call=5000)
    whole, checkpoint = solved_by(PerfectSearcher(), from_games(1, 16), Goal()), b""
    for _ in range(10 * whole["nodes"][0] // 5000):
        search = searcher.resume(question, checkpoint, Goal())
        unit = search.hand_out(1.0)
        search.absorb(unit, run_one_call(searcher, unit))
        if not (checkpoint := search.checkpoint):
            break
    assert (search.is_solved, search.question["best"]) == (True, whole["best"])


def test_an_answer_that_contradicts_itself_is_unsound():
    (good,) = solved_by(PerfectSearcher(), from_games(1, 10), Goal())
    bad = np.array([good] * 4)
    bad["best"][1] += 1
    bad["line"][2, :2] = bad["line"][2, 1::-1]
    bad["upper"][3, good["line"][0]] = ILLEGAL
    assert consistent(bad).tolist() == [True, False, False, False]


@needs_shared
def test_the_ffo_problems():
    assert against_obf(SHARED / "samples/obf/fforum-1-19.obf")[1] == []


@needs_shared
def test_zebras_scores():
    rows = pd.read_csv(SHARED / "bench/endgames.csv").query("empties <= 16")
    assert discmax.solve_many(rows[["board", "to_move"]], perfect=True).margin.tolist() == list(
        rows.known_margin
    )
