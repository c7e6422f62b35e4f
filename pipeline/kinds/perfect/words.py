"""Perfect play, in words."""

from collections.abc import Mapping
from typing import Any

from . import margin_of

MOVE_VALUES = "the final margin that each first move leads to"


def question(row: Mapping[str, Any]) -> str:
    return f"{row['to_move'].title()} to move, perfect play."


def answer(row: Mapping[str, Any]) -> str:
    player, discs = row["player"].title(), row["max_discs"]
    if row["status"] != "exact":
        return f"Not proved: {player}'s margin is in {printed(row['lower_bound'], row['upper_bound'])}."
    outcome = "draws"
    if discs != 32:
        outcome = "wins" if discs > 32 else "loses"
    text = f"{player} {outcome} {discs}-{64 - discs} ({printed(discs, discs)})."
    if row.get("loss") is not None:
        verdict = f"gives away {row['loss']}" if row["loss"] else "is perfect"
        text += f" In the game, {row['to_move'].title()} played {row['played']}, which {verdict}."
    return text


def printed(lower: int | None, upper: int | None) -> str:
    """The bounds are printed as margins, and as one number if they meet."""
    return "..".join(dict.fromkeys(f"{margin_of(discs or 0):+d}" for discs in (lower, upper)))


def printed_answer(answer: Any) -> str:
    return printed(answer.lower_bound, answer.upper_bound)
