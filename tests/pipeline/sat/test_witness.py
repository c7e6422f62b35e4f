"""The formula, and the process that solves it."""

import itertools
import random
import subprocess
import sys
from types import SimpleNamespace

import psutil
import pytest
from pysat.solvers import Cadical195

from discmax.pipeline.sat import confined
from discmax.pipeline.sat.claim import OUT_OF_MEMORY, OUT_OF_TIME, UNSOUND, Claim, Outcome
from discmax.pipeline.sat.clauses import FALSE, TRUE, Clauses
from discmax.pipeline.sat.decide import decide, game_of
from discmax.pipeline.sat.formula import GameFormula
from tests.support import boards, oracle
from tests.support.local_cluster import command_of
from tests.support.running import wait_until
from tests.support.witnessing import assert_formula_agrees_with_the_oracle, shallow_questions

SLOW = Claim(boards.HARD, "black", "black", 17, False, (), -1, boards.HARD_ANSWER, False)


@pytest.mark.slow
def test_the_formula_agrees_with_the_oracle_both_ways():
    best = [assert_formula_agrees_with_the_oracle(*question) for question in shallow_questions(0, 120)]
    assert best.count([]) > 10
    assert sum(len(lines) == 1 for lines in best) > 10
    assert sum("pass" in lines[0] for lines in best if lines) > 10


@pytest.mark.slow_unless(passes=True, waiting=False)
@pytest.mark.parametrize(("passes", "waiting"), boards.RULE_SETS)
def test_the_solutions_are_the_legal_lines_with_their_counts(passes, waiting):
    """So no redundant clause rules one out."""
    questions = [(*each, 2) for each in boards.mixed(1, 4, range(8, 12))]
    for board, side, n in questions + [(*each, 4) for each in boards.mixed(2, 6, range(5, 8))]:
        player, found = boards.counted_player(side, waiting), {}
        game = game_of(Claim(board, side, player, 2 * n - (not waiting), passes, (), -1, -1, False))
        with Cadical195(game.clauses) as solver:
            while solver.solve():
                solution = set(solver.get_model())
                found[tuple(game.line_in(solution))] = game.count_in(solution, player)
                solver.add_clause([-move for move in game.moves_of(game.line_in(solution))])
        assert found == oracle.all_lines(board, side, n, passes, player)


def test_counting_allows_for_constants_and_repeats():
    rng = random.Random(1)
    for _ in range(200):
        formula = Clauses()
        variables = [formula.new() for _ in range(3)]
        counted = rng.choices([TRUE, FALSE, *variables, *(-each for each in variables)], k=rng.randrange(7))
        most = rng.randrange(-1, 7)
        formula.at_most(counted, most)
        with Cadical195(formula.clauses) as solver:
            for values in itertools.product(*((each, -each) for each in variables)):
                assert solver.solve(values) == (sum(each in (TRUE, *values) for each in counted) <= most)


@pytest.mark.parametrize("line", [("d3",), ()], ids=["a stored line", "no line"])
@pytest.mark.parametrize("broken", ["_play", "require_discs"])
def test_a_formula_that_is_wrongly_unsatisfiable_confirms_nothing(monkeypatch, broken, line):
    sound = getattr(GameFormula, broken)
    monkeypatch.setattr(
        GameFormula, broken, lambda game, *arguments: (sound(game, *arguments), game.require(FALSE))
    )
    claim = Claim(boards.START, "black", "black", 1, False, line, 4, 4 if line else -1, False)
    assert decide(claim) == Outcome("undecided", reason=UNSOUND)


def test_the_limits_on_time_and_memory(monkeypatch):
    assert confined.decide_within(0.5, SLOW) == Outcome("undecided", reason=OUT_OF_TIME)
    monkeypatch.setattr(confined, "MAX_BYTES", 24 * 2**20)
    assert confined.decide_within(60, SLOW) == Outcome("undecided", reason=OUT_OF_MEMORY)


def test_the_solver_dies_with_its_parent():
    code = f"from discmax.pipeline.sat.confined import *; decide_within(600, {SLOW!r})"
    parent = subprocess.Popen([sys.executable, "-c", code])
    try:
        child = wait_until(psutil.Process(parent.pid).children)[0]
        wait_until(lambda: child.cpu_times().user > 1)
    finally:
        parent.kill()
        parent.wait()
    wait_until(lambda: not command_of(child), 20)


def test_on_macos_the_sat_solvers_memory_is_watched(monkeypatch):
    monkeypatch.setattr(confined, "sys", SimpleNamespace(platform="darwin"))
    monkeypatch.setattr(confined, "MAX_BYTES", 50 * 2**20)
    with subprocess.Popen(
        [sys.executable, "-c", "import time; held = b'x' * 10**8; time.sleep(100)"]
    ) as child:
        assert confined._REASONS[confined._wait_for(child)] == confined.OUT_OF_MEMORY
