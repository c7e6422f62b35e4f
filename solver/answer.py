"""Answer one question in this process."""

from dataclasses import dataclass, field

import numpy as np

from .cooperative.searcher import own_searcher
from .questions.columns import Facts, Keys, Status, facts_of, keys_of, line_counts
from .questions.records import MAX_N, NO_LINE, Goal, Questions, pose
from .questions.search import finish
from .rules.notation import MOVE_NAMES, SIDES, Side, format_boards, parse_boards


@dataclass(frozen=True)
class Answer:
    status: Status
    max_discs: int | None  # None unless the status is exact
    lower_bound: int | None  # the value of `line`
    upper_bound: int | None
    line: tuple[str, ...]
    best_lines: int | None  # None unless they were counted
    all_counted: bool
    nodes: int
    seconds: float
    # The question.
    board: str
    to_move: Side
    player: Side
    n: int
    passes: bool
    kind: str = "maximum"
    margin: int | None = None  # with perfect play, how far the player ends ahead
    moves: dict[str, int | None] | None = field(
        default=None, hash=False
    )  # if each one's `max_discs` was asked for


def ask(board: str, to_move: Side, n: int, passes: bool = False, player: Side | None = None) -> Questions:
    """One question, checked."""
    if to_move not in SIDES or player not in (*SIDES, None):
        raise ValueError("a side is 'black' or 'white'")
    if isinstance(n, bool) or not isinstance(n, int | np.integer) or not 1 <= n <= MAX_N:
        raise ValueError(f"N is a whole number from 1 to {MAX_N}, not {n!r}")
    return pose(*parse_boards([board]), SIDES.index(to_move), SIDES.index(player or to_move), n, passes)


def read_answer(question: Questions) -> Answer:
    return answer_of(keys_of(question), facts_of(question))


def answer_of(keys: Keys, facts: Facts) -> Answer:
    (lower,), (upper,) = facts.lower.tolist(), facts.upper.tolist()
    status: Status = "bounded" if lower != upper else "no_line" if upper == NO_LINE else "exact"
    (best_lines,), (has_count,), (all_counted,) = (each.tolist() for each in line_counts(facts))
    return Answer(
        status,
        lower if status == "exact" else None,
        None if lower == NO_LINE else lower,
        None if upper == NO_LINE else upper,
        tuple(MOVE_NAMES[move] for move in facts.line.values.tolist()),
        best_lines if has_count else None,
        all_counted,
        int(facts.nodes[0]),
        float(facts.seconds[0]),
        format_boards(keys.black, keys.white)[0].decode(),
        SIDES[keys.to_move[0]],
        SIDES[keys.player[0]],
        int(keys.n[0]),
        bool(keys.passes[0]),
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
