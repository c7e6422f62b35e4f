"""Answer one question in this process."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from solver.campaign import Campaign
from solver.notation import MOVE_NAMES, SIDES, Side, parse_boards
from solver.questions import MAX_LINES, MAX_N, NO_LINE, Goal, Questions, pose, solved, upper_bounds
from solver.search import Searcher, Task, own_searcher

_SLICE = 1.0


@dataclass(frozen=True)
class Answer:
    status: Literal["exact", "no_line", "bounded"]
    max_discs: int | None  # None unless the status is exact
    lower_bound: int | None  # the value of `line`
    upper_bound: int | None
    line: tuple[str, ...]
    best_lines: int | None  # None unless they were counted
    all_counted: bool
    nodes: int
    seconds: float


def ask(board: str, to_move: Side, n: int, passes: bool = False, player: Side | None = None) -> Questions:
    """One question, checked."""
    if to_move not in SIDES or player not in (*SIDES, None):
        raise ValueError("a side is 'black' or 'white'")
    if isinstance(n, bool) or not isinstance(n, int | np.integer) or not 1 <= n <= MAX_N:
        raise ValueError(f"N is a whole number from 1 to {MAX_N}, not {n!r}")
    return pose(*parse_boards([board]), SIDES.index(to_move), SIDES.index(player or to_move), n, passes)


def finish(question: Questions, goal: Goal, searcher: Searcher, seconds: float = _SLICE) -> Questions:
    """Search one question, `seconds` at a time, until it is solved or has no time left."""
    while not solved(question, goal)[0] and question["time_left"][0] > 0:
        result = searcher.run(Task(question, goal, seconds))
        question = result.questions
        if result.pieces is not None:
            campaign = Campaign(question, result.pieces, goal)
            while not campaign.over:
                loan = campaign.lend(seconds)
                campaign.absorb(loan, searcher.run(loan.task))
            question = campaign.question
    return question


def read_answer(question: Questions) -> Answer:
    record = question[0]
    lower, upper = (
        None if value == NO_LINE else int(value) for value in (record["best"], upper_bounds(question)[0])
    )
    line = () if lower is None else tuple(MOVE_NAMES[move] for move in record["line"][: record["plies"]])
    return Answer(
        "no_line" if upper is None else "exact" if lower == upper else "bounded",
        lower if lower == upper else None,
        lower,
        upper,
        line,
        min(int(record["lines"]), MAX_LINES) if record["counted"] or record["lines"] else None,
        bool(record["counted"] and record["lines"] <= MAX_LINES),
        int(record["nodes"]),
        float(record["seconds"]),
    )


def solve(
    board: str,
    to_move: Side,
    n: int,
    *,
    passes: bool = False,
    player: Side | None = None,
    count_lines: bool = False,
    time_limit: float | None = None,
) -> Answer:
    """The most discs that `player` (by default the side to move) can have just after its `n`th turn.

    `board` is 64 of X (black), O (white) and -, row by row from a1. With `passes`, a side that has no move
    passes; without, that ends the line. If `time_limit` CPU seconds run out, the answer is `bounded`.
    """
    question = ask(board, to_move, n, passes, player)
    if time_limit is not None:
        if not time_limit > 0:
            raise ValueError(f"the time limit is a number of seconds above 0, not {time_limit!r}")
        question["time_left"] = time_limit
    return read_answer(finish(question, Goal(count_lines=count_lines), own_searcher()))
