"""What is left of a question's search, as bytes, so that another run can go on from there.

It says that every line outside its pieces is no better than the value to beat. That stays true as the
bounds improve. But only the version of the search that wrote it reads it, and only for the same goal.
"""

import numpy as np

from solver.jit import SOURCE_DIGEST
from solver.pieces import PIECE, Pieces
from solver.questions import QUESTION, Goal, Questions

_OF_THE_QUESTION = ("lines", "counting", "floor", "descending", "beams", "beam_cost", "credit")
_STATE = np.dtype([(name, QUESTION[name]) for name in _OF_THE_QUESTION])


def _heading(goal: Goal) -> bytes:
    return SOURCE_DIGEST.encode() + bytes([goal.each_move])


def written(question: Questions, pieces: Pieces, goal: Goal) -> bytes:
    return _heading(goal) + question[list(_OF_THE_QUESTION)].astype(_STATE).tobytes() + pieces.tobytes()


def restored(question: Questions, remainder: bytes, goal: Goal) -> Pieces | None:
    """Put the search back where it was, and give its pieces; None to start from the first moves."""
    if not remainder.startswith(heading := _heading(goal)):
        return None
    state = np.frombuffer(remainder, _STATE, 1, len(heading))
    pieces = np.frombuffer(remainder, PIECE, offset=len(heading) + _STATE.itemsize)
    if state["counting"][0] and not goal.count_lines:
        return None
    for name in _OF_THE_QUESTION:
        question[name] = state[name]
    return pieces.copy() if len(pieces) else None
