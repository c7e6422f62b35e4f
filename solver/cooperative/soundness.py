"""Check knowledge that comes from where it could have been damaged."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..intrinsics import count, signed
from ..jit import compiled, entry
from ..questions.records import ILLEGAL, NO_LINE, Questions, is_playable
from ..rules.bitboard import PASS, play


def sound(questions: Questions) -> NDArray[np.bool_]:
    """Say whether each question agrees with the rules and with itself. An upper bound cannot be checked."""
    verdicts = np.zeros(len(questions), bool)
    _judge(questions, verdicts)
    proved = (questions["upper"] <= questions["best"][:, None]).all(axis=1)
    has_count = questions["counted"] | (questions["lines"] != 0)
    count_fits = proved & (np.sign(questions["lines"]) == (questions["best"] > NO_LINE))
    costs_fit = (questions["nodes"] >= 0) & (questions["seconds"] >= 0) & np.isfinite(questions["seconds"])
    return np.asarray(verdicts & (~has_count | count_fits) & costs_fit)


@entry
def _judge(questions: Any, verdicts: Any) -> None:
    for index, question in enumerate(questions):
        verdicts[index] = (
            not (question.mine & question.theirs) and _bounds_fit(question) and _replays(question)
        )


@compiled
def _bounds_fit(question: Any) -> bool:
    for move in range(PASS + 1):
        lower, upper = question.lower[move], question.upper[move]
        if is_playable(question.mine, question.theirs, signed(question.plies), question.passes, move):
            if not (NO_LINE <= lower <= upper <= 64 and lower <= question.best):
                return False
        elif upper != ILLEGAL:
            return False
    return True


@compiled
def _replays(question: Any) -> bool:
    if question.best == NO_LINE:
        return True
    mine, theirs = question.mine, question.theirs
    for ply in range(question.plies):
        plies, move = signed(question.plies) - ply, signed(question.line[ply])
        if move > PASS or not is_playable(mine, theirs, plies, question.passes, move):
            return False
        mine, theirs = play(mine, theirs, plies, move)
    return bool(question.best == (64 - count(theirs) if question.empties_are_mine else count(mine)))
