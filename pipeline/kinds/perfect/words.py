"""How questions and answers of perfect play are worded. `KindWords` describes the public functions."""

from collections.abc import Mapping
from typing import Any

from ...support.terminal import counted
from ..protocols import Listed
from . import margin_of, outcome_within

MOVE_VALUES = "the final margin that each first move leads to"
VALUE_NAME = "final margin"
VALUE_HEADING = VALUE_NAME
GRAPH_CAPTION = (
    "Black's final margin with perfect play, before each move. "
    "The band shows who is winning: black, white, or grey for a draw. "
    "A triangle is a mistake; it is on the band if the margin is not proved."
)
_VERBS = {"win": "wins", "draw": "draws", "loss": "loses"}


def question(row: Mapping[str, Any]) -> str:
    return f"{row['to_move'].title()} to move, perfect play."


def answer(row: Mapping[str, Any]) -> str:
    player, discs = row["player"].title(), row["max_discs"]
    if row["status"] != "exact" and (outcome := _outcome_alone(row)):
        return outcome
    if row["status"] != "exact":
        return f"Not proved: {player}'s margin is in {printed(row['lower_bound'], row['upper_bound'])}."
    text = f"{player} {_outcome(discs)}."
    if row.get("loss") is not None:
        verdict = f"gives away {row['loss']}" if row["loss"] else "is perfect"
        text += f" In the game, {row['to_move'].title()} played {row['played']}, which {verdict}."
    return text


def _outcome_alone(row: Mapping[str, Any]) -> str | None:
    """Say who wins, if the row's bounds settle that."""
    if not (outcome := outcome_within(row["lower_bound"], row["upper_bound"])):
        return None
    text = f"{row['player'].title()} {_VERBS[outcome]}; by how much is not proved."
    return f"{text} A winning move is {row['best_move']}." if row.get("best_move") else text


def _outcome(discs: int) -> str:
    """Describe a final score, as in "wins 40-24 (+16)"."""
    return f"{_VERBS[str(outcome_within(discs, discs))]} {discs}-{64 - discs} ({_signed_margin(discs)})"


def _signed_margin(discs: int | None) -> str:
    return f"{margin_of(discs or 0):+d}"


def printed(lower: int | None, upper: int | None) -> str:
    """Return bounds on discs as margins, as in "-4..+16", or as one margin if they meet."""
    least, most = _signed_margin(lower), _signed_margin(upper)
    return least if least == most else f"{least}..{most}"


def printed_answer(answer: Any) -> str:
    return printed(answer.lower_bound, answer.upper_bound)


def title(rules: str) -> str:
    return "Perfect play"


def listed(row: Mapping[str, Any]) -> Listed:
    player, discs = row["player"].title(), row["max_discs"]
    if row["status"] == "exact":
        return Listed(f"With perfect play, {player} {_outcome(discs)}.", value=margin_of(discs), n=None)
    if outcome := _outcome_alone(row):
        return Listed(f"With perfect play, {outcome}", value=None, n=None)
    least, most = _signed_margin(row["lower_bound"]), _signed_margin(row["upper_bound"])
    return Listed(f"Not proved: {player}'s margin is from {least} to {most}.", value=None, n=None)


def asked_by_run(n: str | None) -> tuple[str, str]:
    return "Question", "perfect play"


def so_far(row: Mapping[str, Any]) -> dict[str, int | str | None]:
    return {"so far": answer(row)}


def about_verdicts(games: Mapping[str, int]) -> list[str]:
    """Say how many games are of each sort that `Verdicts.counts` has, if there are any."""
    turned, decided, without = games["turned"], games["decided"], games["no_verdict"]
    if not (total := turned + decided + without):
        return []
    return [
        f"Of {counted(total, 'game')}, {turned:,} turned on a move that was analysed, "
        f"{decided:,} had been decided before those moves, and {without:,} got no verdict."
    ]
