"""Check the formula against the oracle, and the search against the formula."""

import itertools
import re

import pandas as pd

import discmax
from discmax.pipeline.kinds.maximum.checks import settled_by_counting
from discmax.pipeline.sat.claim import Claim
from discmax.pipeline.sat.decide import decide
from tests.support import boards, oracle
from tests.support.running import cli_subprocess

SHALLOW = [(1, range(65)), (2, range(65)), (3, range(3, 9)), (4, range(5, 9)), (6, range(7))]


def shallow_questions(seed, count):
    """Yield questions under all rule sets, with boards from games and scattered ones."""
    each = -(-count // (len(SHALLOW) * len(boards.RULE_SETS)))
    for number, ((n, empties), (passes, waiting)) in enumerate(itertools.product(SHALLOW, boards.RULE_SETS)):
        for board, side in boards.mixed(100 * seed + number, each, empties):
            yield board, side, n, passes, boards.counted_player(side, waiting)


def assert_formula_agrees_with_the_oracle(board, side, n, passes, player):
    """The formula must be satisfiable at the maximum, not above, and twice only if two lines reach it.

    Return the best lines.
    """
    lines = oracle.all_lines(board, side, n, passes, player)
    maximum = max(lines.values(), default=-1)
    best = [line for line in lines if lines[line] == maximum]
    plies = 2 * n - (player == side)
    claim = Claim(board, side, player, plies, passes, best[0] if best else (), maximum, maximum, bool(best))
    outcome = decide(claim)
    assert outcome.verdict == ("refuted" if best[1:] else "confirmed"), claim
    assert not outcome.line or tuple(outcome.line) in best[1:], claim
    if best:
        assert tuple(decide(claim._replace(upper=maximum - 1, is_unique=False)).line) in best, claim
    return best


def check_the_search(folder, seed, count, shapes, passes, waiting, *options):
    """Run `verify --deep` on `count` questions that counting does not settle. Return its three counts.

    `shapes` are pairs of N and the numbers of empty squares.
    """
    folder.mkdir(parents=True, exist_ok=True)
    asked = [
        (board if side == "black" else board.translate(str.maketrans("XO", "OX")), "black", n)
        for n, empties in shapes
        for board, side in boards.mixed(100 * seed + n, -(-3 * count // len(shapes)), empties)
    ]
    rules = {"passes": passes, "player": boards.counted_player("black", waiting), "quiet": True}
    pd.DataFrame(asked, columns=["board", "to_move", "n"]).to_csv(folder / "all.csv", index=False)
    discmax.run(folder / "all.csv", folder / "all", time_limit=2, **rules)
    rows = pd.read_parquet(folder / "all" / "positions").drop_duplicates(["board", "n"])
    rows = rows[(rows.status == "exact") & ~settled_by_counting(rows)].sample(count, random_state=seed)
    rows[["board", "to_move", "n"]].to_csv(folder / "deep.csv", index=False)
    discmax.run(folder / "deep.csv", folder / "deep", **rules)
    done = cli_subprocess("verify", folder / "deep", "--deep", "--all", *options, timeout=None)
    assert done.returncode == 0, done.stdout + done.stderr
    return verdicts(done.stdout)


def verdicts(output):
    counts = re.search(r"^Deep: (\d+) confirmed, (\d+) undecided, (\d+) refuted$", output, re.MULTILINE)
    return tuple(map(int, counts.groups()))
