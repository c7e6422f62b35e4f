import random

import pytest
from pysat.solvers import Cadical195

from discmax.pipeline.kinds.answers import answer_to
from discmax.pipeline.options.settings import Settings
from discmax.pipeline.sat.claim import Claim
from discmax.pipeline.sat.decide import game_of
from discmax.pipeline.sat.formula import SQUARES
from discmax.solver.cooperative.searcher import CooperativeSearcher
from discmax.solver.cooperative.state import ALL_SWITCHES, BEAM
from discmax.solver.questions.columns import facts_of, keys_of, questions_of
from discmax.solver.questions.records import MAX_N, Goal
from discmax.solver.questions.search import finish
from discmax.solver.wipe_out.searcher import WipeOutSearcher
from discmax.solver.wipe_out.soundness import sound
from tests.support import boards, oracle
from tests.support.questions import ask
from tests.support.wipe_outs import by_brute_force, nearly_won, wipes_out


def fastest(question, searcher, largest_n):
    settings = Settings.of(largest_n, wipe_out=True)
    return answer_to(finish(question, settings.goal, WipeOutSearcher(searcher)), settings)


def by_formula(board, side, passes, player, most):
    """The same, from the SAT solver, which can go deeper."""
    for n in range(1, most + 1):
        game = game_of(
            Claim(board, side, player, oracle.plies_of(side, player, n), passes, (), -1, -1, False)
        )
        with Cadical195(game.clauses) as solver:
            if solver.solve([-game.discs[oracle.OTHER[player]][square] for square in SQUARES]):
                yield n


@pytest.mark.slow_unless(witness=by_brute_force, passes=True)
@pytest.mark.parametrize("passes", [False, True])
@pytest.mark.parametrize(
    ("witness", "count", "empties", "most"),
    [(by_brute_force, 40, range(3, 9), 9), (by_formula, 12, range(12, 24), 5)],
)
def test_every_n_and_the_smallest(passes, witness, count, empties, most):
    searchers, smallest = [CooperativeSearcher(), CooperativeSearcher(ALL_SWITCHES ^ BEAM)], set()
    for seed, player in enumerate(("black", "white")):
        for board, side in nearly_won(seed, count, empties, player):
            expected = list(witness(board, side, passes, player, most))
            question, choices = ask(board, side, MAX_N, passes, player), range(1, most + 1)
            for searcher in searchers:
                found = [n for n in choices if fastest(question, searcher, n).status == "exact"]
                assert found == [n for n in choices if expected and n >= expected[0]], board
            answer = fastest(question, searchers[0], most)
            assert (answer.status, answer.n) == (("exact", expected[0]) if expected else ("no_line", most))
            n, line = answer.n if expected else None, answer.line
            if n:
                assert len(line) == oracle.plies_of(side, player, n)
                assert wipes_out(board, side, passes, player, line)
            smallest.add(n)
    assert smallest >= {None, 2, 3}


def test_running_out_of_time_gives_no_answer():
    question = ask(boards.START, "black", MAX_N)
    question["time_left"] = 1e-9
    answer = fastest(question, CooperativeSearcher(nodes_per_call=10), MAX_N)
    assert (answer.status, answer.line, 1 <= answer.n <= 5) == ("bounded", (), True)


@pytest.mark.parametrize("passes", [False, True])
def test_a_search_that_is_shared_and_stored_after_every_step(passes):
    rng, goal, resumed = random.Random(1), Goal(largest_n=MAX_N), 0
    workers = [WipeOutSearcher(CooperativeSearcher(nodes_per_call=20)) for _ in range(3)]
    for board, side in nearly_won(3, 25, range(5, 10), "black"):
        question, saved = ask(board, side, MAX_N, passes, "black"), b""
        while not (
            split := workers[0].resume(questions_of(keys_of(question), facts_of(question)), saved, goal)
        ).over:
            units_out = []
            for _ in range(4):
                while split.can_hand_out and len(units_out) < 3:
                    units_out.append(split.hand_out(0, workers=3 - len(units_out)))
                if units_out:
                    unit = units_out.pop(rng.randrange(len(units_out)))
                    split.absorb(unit, rng.choice(workers).run(unit.task))
            question, saved = split.question, split.checkpoint
            resumed += bool(saved)
        expected = min(by_brute_force(board, side, passes, "black", 10), default=MAX_N + 1)
        assert (MAX_N - int(question["best"][0]), sound(question)[0]) == (expected, True), board
    assert resumed > 10
