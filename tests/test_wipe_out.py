import random
from pathlib import Path

import pytest
from pysat.solvers import Cadical195

from pipeline.sat.claim import Claim
from pipeline.sat.decide import game_of
from pipeline.sat.formula import SQUARES
from solver.answer import ask
from solver.cooperative.searcher import CooperativeSearcher
from solver.cooperative.state import ALL_SWITCHES, BEAM
from solver.cooperative.wipe_out import WipeOut, fastest_wipe_out
from solver.questions.columns import keys_of
from tests import boards, oracle
from tests.support import cli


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
            keys, choices = keys_of(ask(board, side, 1, passes, player)), range(1, most + 1)
            for searcher in searchers:
                assert [n for n in choices if fastest_wipe_out(keys, searcher, [n]).n] == expected, board
            n, line, open_from = fastest_wipe_out(keys, searchers[0], choices)
            assert (n, open_from) == (min(expected, default=None), None), board
            if n:
                assert len(line) == oracle.plies_of(side, player, n)
                assert wipes_out(board, side, passes, player, line)
            smallest.add(n)
    assert smallest >= {None, 2, 3}


def test_running_out_of_time_gives_no_answer():
    found = fastest_wipe_out(
        keys_of(ask(boards.START, "black", 1)), CooperativeSearcher(nodes_per_call=10), seconds=1e-9
    )
    assert found == WipeOut(None, open_from=found.open_from)
    assert 1 <= found.open_from <= 5


@pytest.mark.parametrize(
    ("options", "printed"),
    [
        ([], "5"),
        (["--passes"], "5"),
        (["--player", "white"], "5"),
        (["-n", "2-4"], "none"),
        (["-n", "3,7,9"], "7"),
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
