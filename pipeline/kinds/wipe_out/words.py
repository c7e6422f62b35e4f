"""How questions and answers of wipe-outs are worded. `KindWords` describes the public functions."""

from collections.abc import Mapping
from typing import Any

from ...support.terminal import counted
from ..maximum.words import MOVE_VALUES, RULES_IN_A_TITLE, VALUE_NAME, printed
from ..protocols import Listed

__all__ = ["MOVE_VALUES", "VALUE_NAME", "printed"]  # They are shared with the maximum.

VALUE_HEADING = "fastest"
GRAPH_CAPTION = "The fastest wipe-out, before each move: Black's is solid, White's dashed."


def question(row: Mapping[str, Any]) -> str:
    rules = "with passes" if row["rules"] == "passes" else "strict rules"
    return f"{row['to_move'].title()} to move, {rules}. How soon can {row['player'].title()} have every disc?"


def answer(row: Mapping[str, Any]) -> str:
    moves = counted(row["n"], "move")
    if row["status"] == "exact":
        return f"In {moves}, and no sooner."
    if row["status"] == "no_line":
        return f"Not within {moves}."
    return f"Not proved: it takes at least {moves}, if it can be done."


def printed_answer(answer: Any) -> str:
    if answer.status == "no_line":
        return "none"
    return f"{answer.n}" if answer.status == "exact" else f"{answer.n}..?"


def title(rules: str) -> str:
    return f"The fastest wipe-out, with both sides cooperating; {RULES_IN_A_TITLE[rules]}"


def listed(row: Mapping[str, Any]) -> Listed:
    player, n, moves = row["player"].title(), row["n"], counted(row["n"], "move")
    if row["status"] == "exact":
        return Listed(f"{player} can take every disc in {moves}, and no sooner.", value=n, n=n)
    if row["status"] == "no_line":
        return Listed(f"{player} cannot take every disc within {moves}.", value=None, n=n)
    return Listed(f"Not proved: {player} needs at least {moves} to take every disc.", value=None, n=n)


def asked_by_run(n: str | None) -> tuple[str, str]:
    text = "the fastest wipe-out"
    if n:
        text += f", up to N={n.split(',')[-1]}"
    return "Question", text


def so_far(row: Mapping[str, Any]) -> dict[str, int | str | None]:
    return {"so far": answer(row)}
