"""One question's record as an `Answer`, whatever its kind."""

import math
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from ...solver.questions.columns import (
    Facts,
    Keys,
    Status,
    Values,
    facts_of,
    keys_of,
    line_counts,
    new_questions,
)
from ...solver.questions.records import NO_LINE, Questions
from ...solver.questions.search import finish
from ...solver.rules.notation import MOVE_NAMES, SIDES, Side, format_boards
from .perfect import margin_of, outcome_within

if TYPE_CHECKING:
    from ..options.settings import Settings

Bounds = tuple[int | None, int | None]


@dataclass(frozen=True)
class Answer:
    """A question and what was found out about it. In a notebook, it draws itself."""

    status: Status
    max_discs: int | None  # None unless the status is exact
    lower_bound: int | None  # the value of `line`
    upper_bound: int | None
    line: tuple[str, ...]
    best_lines: int | None  # None unless they were counted
    all_counted: bool
    nodes: int
    seconds: float
    # These six are the question.
    board: str
    to_move: Side
    player: Side
    n: int
    passes: bool
    kind: str = "maximum"
    margin: int | None = None  # with perfect play, how far the player ends ahead
    # With `each_move`, this has the `max_discs` after each first move.
    moves: dict[str, int | None] | None = field(default=None, hash=False)
    outcome: str | None = None  # with perfect play, win, draw or loss for the player, if the bounds settle it
    move_outcomes: dict[str, str | None] | None = field(default=None, hash=False)  # with `each_move` too

    def _repr_svg_(self) -> str:
        from ..views.diagram.show import diagram

        return diagram(self).svg


def answer_here(keys: Keys, settings: "Settings") -> Answer:
    """Search one question in this thread."""
    question = new_questions(keys, settings.time_limit or math.inf)
    return answer_to(finish(question, settings.goal, settings.kind.search.own_searcher()), settings)


def answer_to(question: Questions, settings: "Settings") -> Answer:
    return answers_to(question, settings)[0]


def answers_to(questions: Questions, settings: "Settings") -> list[Answer]:
    kind, stored = settings.kind, facts_of(questions)
    keys, facts = kind.search.as_asked(keys_of(questions), stored, settings.goal)
    boards = format_boards(keys.black, keys.white).tolist()
    lower_bounds, upper_bounds = _bounds(facts.lower), _bounds(facts.upper)
    to_move, player = keys.to_move.tolist(), keys.player.tolist()
    n, passes = keys.n.tolist(), keys.passes.tolist()
    nodes, seconds, line_starts = facts.nodes.tolist(), facts.seconds.tolist(), facts.line.offsets.tolist()
    best_lines, has_count, all_counted = (column.tolist() for column in line_counts(facts))
    moves_of_lines = [MOVE_NAMES[move] for move in facts.line.values.tolist()]
    first_moves = _first_moves(stored, facts) if settings.goal.each_move else None
    answers = []
    for at, (lower, upper) in enumerate(zip(lower_bounds, upper_bounds, strict=True)):
        status: Status = "bounded"
        if lower == upper:
            status = "no_line" if upper is None else "exact"
        outcome = outcome_within(lower, upper) if kind.has_margin else None
        if outcome and settings.goal.outcome and status != "exact":
            status = "outcome"
        if not kind.has_counts:
            lower = upper = None
        max_discs = lower if status == "exact" else None
        answers.append(
            Answer(
                status=status,
                max_discs=max_discs,
                lower_bound=lower,
                upper_bound=upper,
                line=tuple(moves_of_lines[line_starts[at] : line_starts[at + 1]]),
                best_lines=best_lines[at] if has_count[at] else None,
                all_counted=all_counted[at],
                nodes=nodes[at],
                seconds=seconds[at],
                board=boards[at].decode(),
                to_move=SIDES[to_move[at]],
                player=SIDES[player[at]],
                n=n[at],
                passes=passes[at],
                kind=kind.name,
                margin=margin_of(max_discs) if kind.has_margin and max_discs is not None else None,
                moves=_proved(first_moves[at]) if first_moves else None,
                outcome=outcome,
                move_outcomes=_outcomes(first_moves[at]) if first_moves and kind.has_margin else None,
            )
        )
    return answers


def first_moves_of(questions: Questions, settings: "Settings") -> list[dict[str, Bounds]]:
    """Return the bounds on each question's first moves. The best move for the side to move comes first."""
    stored = facts_of(questions)
    _, shown = settings.kind.search.as_asked(keys_of(questions), stored, settings.goal)
    return _first_moves(stored, shown)


def _first_moves(stored: Facts, shown: Facts) -> list[dict[str, Bounds]]:
    ranked, found = stored.first_moves, [dict[str, Bounds]() for _ in shown.lower]
    order = np.lexsort((-ranked.upper, -ranked.lower))
    moves = shown.first_moves
    owners, squares, lower, upper = (
        moves.owners[order],
        moves.squares[order],
        moves.lower[order],
        moves.upper[order],
    )
    for owner, square, low, high in zip(
        owners.tolist(), squares.tolist(), _bounds(lower), _bounds(upper), strict=True
    ):
        found[owner][MOVE_NAMES[square]] = low, high
    return found


def _proved(moves: dict[str, Bounds]) -> dict[str, int | None]:
    return {move: lower if lower == upper else None for move, (lower, upper) in moves.items()}


def _outcomes(moves: dict[str, Bounds]) -> dict[str, str | None]:
    return {move: outcome_within(*bounds) for move, bounds in moves.items()}


def _bounds(values: Values) -> list[int | None]:
    return [None if value == NO_LINE else value for value in values.tolist()]
