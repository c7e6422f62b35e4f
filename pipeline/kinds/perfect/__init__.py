"""The discs that a player ends the game with if both sides play their best."""

from collections.abc import Sequence, Set
from typing import Any

from ...options.table import ALL_LINES, COUNT_LINES, EVERY_N, PERFECT, N
from ...support.errors import Refused
from ...support.wording import worded
from ..kind import Kind, Posed

OUTCOMES = ("loss", "draw", "win")


def margin_of(discs: Any) -> Any:
    """Return how far a player with this final score is ahead. It takes a number or an array."""
    return 2 * discs - 64


def outcome_within(lower: int | None, upper: int | None) -> str | None:
    """Return the outcome that these bounds on a score settle, if they do."""
    if lower is None or upper is None:
        return None
    least, most = (OUTCOMES[(discs > 32) + (discs >= 32)] for discs in (lower, upper))
    return least if least == most else None


def _pose(n: tuple[int, ...] | None, passes: bool) -> Posed:
    """Pose the largest N with passes, which lasts to the end of any game."""
    if n:
        raise Refused(worded("{} does not go with {}: it plays to the end", PERFECT.name, N.name))
    return Posed(EVERY_N[-1:], passes=True)


def _narrower_n(in_old_rows: Set[int], listed: Sequence[int]) -> None:
    """This kind takes no `-n`, so no row can be lost to a narrower one."""


PERFECT_PLAY = Kind(
    name="perfect",
    switch=PERFECT,
    pose=_pose,
    narrower_n=_narrower_n,
    excludes=(COUNT_LINES, ALL_LINES),
    has_margin=True,
    passes_with=PERFECT,
    plays_to_win=True,
    needs_move_played=True,
    most_empties=30,  # Each further empty square takes about three times as long.
    value_of_discs=margin_of,
    layout="review",
    report_sections=("review",),
    themes=("win",),
    default_theme="win",
)
