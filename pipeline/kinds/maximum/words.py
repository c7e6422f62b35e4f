"""The maximum, in words."""

from collections.abc import Mapping
from typing import Any

from ...support.terminal import counted

MOVE_VALUES = "the most that each first move leads to"


def question(row: Mapping[str, Any]) -> str:
    rules = "with passes" if row["rules"] == "passes" else "strict rules"
    whose = "" if row["player"] == row["to_move"] else f" {row['player'].title()}'s discs count."
    return f"{row['to_move'].title()} to move, N={row['n']}, {rules}.{whose}"


def answer(row: Mapping[str, Any]) -> str:
    player = row["player"].title()
    if row["status"] == "no_line":
        return "There is no line: a side always runs out of moves first."
    if row["status"] == "bounded":
        found = (
            "no line was found" if row["lower_bound"] is None else f"this line reaches {row['lower_bound']}"
        )
        return f"Not proved: {found}, and {player} cannot exceed {row['upper_bound']}."
    text = f"{player} starts with {row['discs']}, and its maximum is {row['max_discs']}"
    if row["best_lines"] is not None:
        lines = counted(int(row["best_lines"]), "line")
        text += f", reached by {lines if row['all_counted'] else f'at least {lines}'}"
    return text + "."


def printed(lower: int | None, upper: int | None) -> str:
    """The puzzle's judge expects 0 where there is no line."""
    return str(lower or 0) if lower == upper else f"{lower or 0}..{upper or 0}"


def printed_answer(answer: Any) -> str:
    return printed(answer.lower_bound, answer.upper_bound)
