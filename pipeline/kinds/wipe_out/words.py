"""The fastest wipe-out, in words."""

from collections.abc import Mapping
from typing import Any

from ...support.terminal import counted
from ..maximum.words import MOVE_VALUES, printed

__all__ = ["MOVE_VALUES", "answer", "printed", "printed_answer", "question"]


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
    return {"exact": f"{answer.n}", "no_line": "none", "bounded": f"{answer.n}..?"}[answer.status]
