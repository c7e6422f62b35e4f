"""One question's record as an `Answer`, whatever its kind."""

import math
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from ...solver.questions.columns import Facts, Keys, Status, facts_of, keys_of, line_counts, new_questions
from ...solver.questions.records import NO_LINE, Questions
from ...solver.questions.search import finish
from ...solver.rules.notation import MOVE_NAMES, SIDES, Side, format_boards
from .perfect import margin_of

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

    def _repr_svg_(self) -> str:
        from ..views.diagram.show import diagram

        return diagram(self).svg


def answer_here(keys: Keys, settings: "Settings") -> Answer:
    """Search one question in this thread."""
    question = new_questions(keys, settings.time_limit or math.inf)
    return answer_to(finish(question, settings.goal, settings.kind.search.own_searcher()), settings)


def answer_to(question: Questions, settings: "Settings") -> Answer:
    kind, stored = settings.kind, facts_of(question)
    keys, facts = kind.search.as_asked(keys_of(question), stored, settings.goal)
    lower, upper = _bound(facts.lower[0]), _bound(facts.upper[0])
    status: Status = "bounded"
    if lower == upper:
        status = "no_line" if upper is None else "exact"
    if not kind.has_counts:
        lower = upper = None
    max_discs = lower if status == "exact" else None
    best_lines, has_count, all_counted = line_counts(facts)
    moves = None
    if settings.goal.each_move:
        moves = {
            move: low if low == high else None for move, (low, high) in _first_moves(stored, facts).items()
        }
    return Answer(
        status=status,
        max_discs=max_discs,
        lower_bound=lower,
        upper_bound=upper,
        line=tuple(MOVE_NAMES[move] for move in facts.line.values.tolist()),
        best_lines=int(best_lines[0]) if has_count[0] else None,
        all_counted=bool(all_counted[0]),
        nodes=int(facts.nodes[0]),
        seconds=float(facts.seconds[0]),
        board=format_boards(keys.black, keys.white)[0].decode(),
        to_move=SIDES[keys.to_move[0]],
        player=SIDES[keys.player[0]],
        n=int(keys.n[0]),
        passes=bool(keys.passes[0]),
        kind=kind.name,
        margin=margin_of(max_discs) if kind.has_margin and max_discs is not None else None,
        moves=moves,
    )


def first_moves_of(question: Questions, settings: "Settings") -> dict[str, Bounds]:
    """Return the bounds on each first move's value. The best move for the side to move comes first."""
    stored = facts_of(question)
    _, shown = settings.kind.search.as_asked(keys_of(question), stored, settings.goal)
    return _first_moves(stored, shown)


def _first_moves(stored: Facts, shown: Facts) -> dict[str, Bounds]:
    ranked, moves = stored.first_moves, shown.first_moves
    order = sorted(range(len(moves.squares)), key=lambda at: (-ranked.lower[at], -ranked.upper[at]))
    return {MOVE_NAMES[moves.squares[at]]: (_bound(moves.lower[at]), _bound(moves.upper[at])) for at in order}


def _bound(value: int) -> int | None:
    return None if value == NO_LINE else int(value)
