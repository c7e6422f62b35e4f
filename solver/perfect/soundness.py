"""Turn down an answer that contradicts the rules or itself. That cannot show one to be right."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..intrinsics import signed
from ..jit import compiled, entry
from ..questions.records import ILLEGAL, NO_LINE, NO_MOVE, Questions, is_playable
from ..rules.bitboard import PASS, is_my_turn, moves, play
from .scores import final_score
from .state import MAX_SCORE


def consistent(questions: Questions) -> NDArray[np.bool_]:
    lines_fit = np.zeros(len(questions), bool)
    _replay_all(questions, lines_fit)
    lower, upper = questions["lower"], questions["upper"]
    bounds_fit = np.where(upper == ILLEGAL, lower == ILLEGAL, (lower <= upper) & (upper >= 0) & (upper <= 64))
    return np.asarray(lines_fit & bounds_fit.all(axis=1) & questions["passes"])


@entry
def _replay_all(questions: Any, lines_fit: Any) -> None:
    for index, question in enumerate(questions):
        lines_fit[index] = question.best == NO_LINE or question.line[0] == NO_MOVE or _replays(question)


@compiled
def _replays(question: Any) -> bool:
    mine, theirs = question.mine, question.theirs
    for ply in range(question.plies):
        plies, move = signed(question.plies) - ply, signed(question.line[ply])
        if move > PASS or not is_playable(mine, theirs, plies, question.passes, move):
            return False
        mine, theirs = play(mine, theirs, plies, move)
    score = final_score(mine, theirs) if is_my_turn(question.plies) else final_score(theirs, mine)
    return bool(score + MAX_SCORE == question.best and not (moves(mine, theirs) or moves(theirs, mine)))
