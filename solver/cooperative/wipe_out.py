"""The smallest N at which the counted player can own every disc.

Each N is a question whose bounds start one apart, so the search looks for nothing less than a wipe-out.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from solver.answer import read_answer
from solver.cooperative.searcher import CooperativeSearcher
from solver.questions.columns import Keys
from solver.questions.records import MAX_N, Goal, Questions, pose, solved
from solver.questions.search import finish

EVERY_N = range(1, MAX_N + 1)


class WipeOut(NamedTuple):
    n: int | None  # None unless it is proved to be the smallest
    line: tuple[str, ...] = ()
    open_from: int | None = None  # time ran out at this N, and no smaller one has a wipe-out


class _OutOfTime(Exception):
    pass


def _asking(position: Keys, n: int) -> Questions:
    question = pose(position.black, position.white, position.to_move, position.player, n, position.passes)
    # With passes there is no telling how many discs a wipe-out has; with the empty squares, it has 64.
    question["empties_are_mine"] = position.passes
    discs = int(np.bitwise_count(position.black | position.white)[0]) + int(question["plies"][0])
    target = 64 if position.passes[0] else min(discs, 64)
    question["best"] = target - 1
    np.minimum(question["upper"], target, out=question["upper"])
    return question


def fastest_wipe_out(
    position: Keys, searcher: CooperativeSearcher, choices: Sequence[int] = EVERY_N, seconds: float = math.inf
) -> WipeOut:
    """`position` is one question, whose N is ignored. `choices` rise, and `seconds` are for them all."""

    def line_at(n: int) -> tuple[str, ...]:
        nonlocal seconds
        question = _asking(position, n)
        question["time_left"] = seconds
        found = finish(question, Goal(), searcher)
        seconds -= float(found["seconds"][0])
        if not solved(found, Goal())[0]:
            raise _OutOfTime
        return read_answer(found).line if found["best"][0] > question["best"][0] else ()

    empties, has_tried_the_last = int(np.bitwise_count(~(position.black | position.white))[0]), False
    for n in choices:
        try:
            if 2 * n - 1 > empties and not position.passes[0]:
                break
            # With passes a wipe-out lasts. Once lines can fill the board, the largest N costs little more.
            if 2 * n - 1 > empties and not has_tried_the_last:
                has_tried_the_last = True
                if not line_at(choices[-1]):
                    break
            if line := line_at(n):
                return WipeOut(n, line)
        except _OutOfTime:
            return WipeOut(None, open_from=n)
    return WipeOut(None)
