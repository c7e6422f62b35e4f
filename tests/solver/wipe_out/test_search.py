import random
from pathlib import Path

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
from tests.support.running import cli


def fastest(question, searcher, largest_n):
    settings = Settings.of(largest_n, wipe_out=True)
    return answer_to(finish(question, settings.goal, WipeOutSearcher(searcher)), settings)


def wipes_out(board, side, passes, player, line):
    for move in line:
        board, side = oracle.successors(board, side, passes)[move], oracle.OTHER[side]
    return oracle.DISC[oracle.OTHER[player]] not in board


def nearly_won(seed, count, empties, player):
    """The other side has only some inner discs, or wipe-outs would be too rare to test."""
    rng = random.Random(seed)
    for board, side in boards.mixed(seed, count, empties):
        inner = [at for at in range(8, 56) if at % 8 not in (0, 7) and board[at] != "-"]
        exposed = [at for at in inner if "-" in {board[at + step] for step in (-9, -8, -7, -1, 1, 7, 8, 9)}]
        theirs = rng.choices(exposed or inner, k=rng.randrange(1, 10))
        cells = [oracle.DISC[oracle.OTHER[player] if at in theirs else player] for at in range(64)]
        yield "".join(new if old != "-" else old for old, new in zip(board, cells, strict=True)), side


def by_brute_force(board, side, passes, player, most):
    """Every N up to `most` that has a wipe-out."""
    positions = {board}
    for ply in range(oracle.plies_of(side, player, most)):
        positions = {after for each in positions for after in oracle.successors(each, side, passes).values()}
        if side == player and any(oracle.DISC[oracle.OTHER[player]] not in each for each in positions):
            yield ply // 2 + 1
        side = oracle.OTHER[side]


def by_formula(board, side, passes, player, most):
    """The same, from the SAT solver, which can go deeper."""
    for n in range(1, most + 1):
        game = game_of(
            Claim(board, side, player, oracle.plies_of(side, player, n), passes, (), -1, -1, False)
        )
        with Cadical195(game.clauses) as solver:
            if solver.solve([-game.discs[oracle.OTHER[player]][square] for square in SQUARES]):
                yield n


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


@pytest.mark.parametrize(
    ("options", "printed"),
    [
        ([], "5"),
        (["--passes"], "5"),
        (["--player", "white"], "5"),
        (["-n", "1-4"], "none"),
        (["-n", "4"], "none"),
        (["-n", "8"], "5"),
    ],
)
def test_from_the_start(options, printed):
    done = cli("solve", "--wipe-out", *options, input=f"{boards.START} X")
    assert (done.returncode, done.stdout) == (0, f"{printed}\n")


def test_the_command_ignores_a_files_n_and_gives_lines_or_what_is_still_open(here):
    Path("in.txt").write_text(boards.as_puzzle(boards.START, 2) + boards.as_puzzle("X" + boards.START[1:], 2))
    (n, *line), none = map(str.split, cli("solve", "in.txt", "--wipe-out", "--line").stdout.splitlines())
    assert (n, none, wipes_out(boards.START, "white", False, "white", line)) == ("5", ["none"], True)
    done = cli("solve", "--wipe-out", "--time-limit", 1e-9, input=f"{boards.START} X")
    assert (done.returncode, done.stdout[1:]) == (1, "..?\n")
