"""What is left of a question's search, as bytes, so that another run can go on from there.

It says that every line outside its subtrees is no better than the value to beat. It holds that value and its
line too, so it is true whatever has become of the stored answer. But only the version of the search that
wrote it reads it, and only for the same goal.
"""

import numpy as np

from ..jit import SOURCE_DIGEST
from ..questions.records import QUESTION, Goal, Questions, merge
from .subtrees import SUBTREE, Subtrees

_STATE_OF_THE_SEARCH = ("lines", "counting", "floor", "descending", "beams", "beam_cost", "credit")


def _heading(goal: Goal) -> bytes:
    return SOURCE_DIGEST.encode() + bytes([goal.each_move])


def written(question: Questions, subtrees: Subtrees, goal: Goal) -> bytes:
    return _heading(goal) + question.tobytes() + subtrees.tobytes()


def restored(question: Questions, checkpoint: bytes, goal: Goal) -> Subtrees | None:
    """Put `question` back as the checkpoint has it, and return the subtrees that are left.

    Return None if the search has to start from the first moves.
    """
    if not checkpoint.startswith(heading := _heading(goal)):
        return None
    saved = np.frombuffer(checkpoint, QUESTION, 1, len(heading))
    subtrees = np.frombuffer(checkpoint, SUBTREE, offset=len(heading) + QUESTION.itemsize)
    if saved["counting"][0] and not goal.count_lines:
        return None
    merge(question, saved)
    for name in _STATE_OF_THE_SEARCH:
        question[name] = saved[name]
    return subtrees.copy() if len(subtrees) else None
