"""A step tries one N. It is a cooperative question that only a line which owns every disc can beat."""

import numpy as np
from numpy.typing import NDArray

from ..questions.records import MAX_N, MAX_PLIES, NO_LINE, Goal, Questions, pose_discs, solved
from ..rules.bitboard import PASS

Numbers = NDArray[np.int64]


def first_open(uppers: NDArray[np.int8], goal: Goal) -> Numbers:
    """Return the smallest N that is not ruled out, or the goal's largest if all up to that are."""
    return np.asarray(np.clip(MAX_N - uppers.astype(np.int64), 1, goal.largest_n))


def _discs(questions: Questions) -> Numbers:
    return np.asarray(np.bitwise_count(questions["mine"] | questions["theirs"]), np.int64)


def _every_disc(steps: Questions) -> Numbers:
    """Return the value of a wipe-out in each step.

    With passes there is no telling how many discs it has, so the empty squares count too, and it is worth 64.
    """
    return np.where(steps["passes"], 64, np.minimum(_discs(steps) + steps["plies"], 64))


def next_steps(questions: Questions, goal: Goal) -> Questions:
    """Return the step that each question needs next."""
    n = first_open(questions["upper"].max(axis=1), goal)
    # With passes a wipe-out lasts. Once lines can fill the board, the largest N costs little more.
    fills_the_board = _discs(questions) + 2 * n - 1 > 64
    n = np.where(questions["passes"] & fills_the_board & (questions["best"] <= goal.floor), goal.largest_n, n)
    plies = 2 * n - questions["plies"] % 2
    steps = pose_discs(questions["mine"], questions["theirs"], plies, questions["passes"])
    steps["empties_are_mine"], steps["time_left"] = questions["passes"], questions["time_left"]
    steps["best"] = _every_disc(steps) - 1
    steps["upper"] = np.minimum(steps["upper"], _every_disc(steps)[:, None])
    return steps


def learnt(questions: Questions, before: Questions, steps: Questions, goal: Goal) -> Questions:
    """Return a copy of the questions with what their steps have found.

    `before` and `steps` are those steps before some search, and after it.
    """
    questions, value = questions.copy(), MAX_N - (steps["plies"].astype(np.int64) + 1) // 2
    for field in ("nodes", "seconds"):
        questions[field] += steps[field] - before[field]
    questions["time_left"] = steps["time_left"]

    is_found = steps["best"] == _every_disc(steps)
    # If the board has no room for this N, it has none for a larger one.
    has_no_room = ~steps["passes"] & (_discs(steps) + steps["plies"] > 64)
    upper = MAX_N - first_open(questions["upper"].max(axis=1), goal)
    upper = np.where(solved(steps, Goal()) & ~is_found, value - 1, upper)
    questions["upper"] = np.minimum(questions["upper"], np.where(has_no_room, NO_LINE, upper)[:, None])

    better = np.flatnonzero(is_found & (value > questions["best"]))
    lines = np.where(np.arange(MAX_PLIES) < steps["plies"][better, None], steps["line"][better], PASS)
    questions["line"][better] = lines
    questions["best"][better] = questions["lower"][better, lines[:, 0]] = value[better]
    return questions
