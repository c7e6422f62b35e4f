"""List every best line, by following only the moves after which the maximum can still be reached."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from ..questions.records import Goal, Questions, pose_discs, solved
from ..rules.notation import MOVE_NAMES
from .searcher import CooperativeSearcher
from .split_search import CooperativeTask

_AT_ONCE = 256  # positions whose children are tested in one batch


class OutOfTime(Exception):
    pass


def best_lines(question: Questions, searcher: CooperativeSearcher) -> Iterator[tuple[str, ...]]:
    """Yield the best lines of one proved question, in the order of their squares.

    Raise OutOfTime if that takes longer than the question's `time_left`.
    """
    maximum, time_left = int(question["best"][0]), float(question["time_left"][0])
    start = _asking_for(maximum, question, question["passes"][0])
    stack: list[tuple[Questions, NDArray[np.int64]]] = [(start, np.zeros((1, 0), np.int64))]
    while stack:
        positions, paths = stack.pop()
        children = searcher.first_moves(positions)
        paths = np.column_stack([paths[children["question"]], children["move"]])
        if paths.shape[1] == question["plies"][0]:
            for path in paths[np.bitwise_count(children["mine"]) == maximum].tolist():
                yield tuple(MOVE_NAMES[move] for move in path)
            continue
        tests = _asking_for(maximum, children, question["passes"][0])
        reaching = tests.copy()
        reaching["time_left"] = time_left
        reaching = searcher.run(CooperativeTask(reaching, Goal(), time_left)).questions
        time_left -= reaching["seconds"].sum()
        if not solved(reaching, Goal()).all():
            raise OutOfTime
        kept = np.flatnonzero(reaching["best"] == maximum)
        for first in reversed(range(0, len(kept), _AT_ONCE)):
            stack.append((tests[kept[first : first + _AT_ONCE]], paths[kept[first : first + _AT_ONCE]]))


def _asking_for(maximum: int, positions: NDArray[np.void], passes: bool) -> Questions:
    """Return questions that are settled by one line that reaches `maximum`, or by showing that none does."""
    questions = pose_discs(positions["mine"], positions["theirs"], positions["plies"], passes)
    questions["best"] = max(maximum - 1, -1)
    np.minimum(questions["upper"], maximum, out=questions["upper"])
    return questions
