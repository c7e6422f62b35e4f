"""One question's record as its answer, whatever its kind."""

from dataclasses import replace
from typing import Any

from ...solver.answer import Answer, answer_of
from ...solver.questions.columns import facts_of, keys_of
from ...solver.questions.records import NO_LINE, Questions
from ...solver.rules.notation import MOVE_NAMES
from ..options.settings import Settings
from ..options.table import KINDS_WITHOUT_COUNTS
from . import search_of

Bounds = tuple[int | None, int | None]


def answer_to(question: Questions, settings: Settings) -> Answer:
    answer = answer_of(
        *search_of(settings.kind).as_asked(keys_of(question), facts_of(question), settings.goal)
    )
    own: dict[str, Any] = {} if answer.kind == settings.kind else {"kind": settings.kind}
    if settings.is_perfect and answer.max_discs is not None:
        own["margin"] = 2 * answer.max_discs - 64
    if settings.kind in KINDS_WITHOUT_COUNTS:
        own |= dict.fromkeys(("max_discs", "lower_bound", "upper_bound"))
    if settings.goal.each_move:
        bounds = first_moves_of(question, settings).items()
        own["moves"] = {move: lower if lower == upper else None for move, (lower, upper) in bounds}
    return replace(answer, **own) if own else answer


def first_moves_of(question: Questions, settings: Settings) -> dict[str, Bounds]:
    """The best for the side to move first."""
    stored = facts_of(question)
    shown = search_of(settings.kind).as_asked(keys_of(question), stored, settings.goal)[1].first_moves
    order = sorted(
        range(len(shown.squares)),
        key=lambda at: (-stored.first_moves.lower[at], -stored.first_moves.upper[at]),
    )
    return {MOVE_NAMES[shown.squares[at]]: (_bound(shown.lower[at]), _bound(shown.upper[at])) for at in order}


def _bound(value: int) -> int | None:
    return None if value == NO_LINE else int(value)
