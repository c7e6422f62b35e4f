"""Turn one question into the solver's record, and read its answer back."""

from discmax.pipeline.kinds.answers import answer_to
from discmax.pipeline.options.settings import Settings
from discmax.solver.questions.records import pose
from discmax.solver.rules.notation import SIDES, parse_boards


def ask(board, to_move, n, passes=False, player=None):
    return pose(*parse_boards([board]), SIDES.index(to_move), SIDES.index(player or to_move), n, passes)


def read_answer(question):
    """Read the record as the answer to a question for the maximum."""
    return answer_to(question, Settings())
