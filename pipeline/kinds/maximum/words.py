"""How questions and answers of the maximum are worded. `KindWords` describes the public functions."""

from collections.abc import Mapping
from typing import Any

from ...support.terminal import counted
from ..protocols import Listed

MOVE_VALUES = "the most that each first move leads to"
VALUE_NAME = "most discs"
VALUE_HEADING = VALUE_NAME
GRAPH_CAPTION = "The maximum at this N, before each move: Black's is solid, White's dashed."
RULES_IN_A_TITLE = {"strict": "nobody may pass", "passes": "with passes"}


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
        text += f", reached by {lines}" if row["all_counted"] else f", reached by at least {lines}"
    return text + "."


def printed(lower: int | None, upper: int | None) -> str:
    """Return the value or its bounds. Where there is no line, the contest's judge expects 0."""
    return str(lower or 0) if lower == upper else f"{lower or 0}..{upper or 0}"


def printed_answer(answer: Any) -> str:
    return printed(answer.lower_bound, answer.upper_bound)


def title(rules: str) -> str:
    return f"The most discs after N moves, with both sides cooperating; {RULES_IN_A_TITLE[rules]}"


def listed(row: Mapping[str, Any]) -> Listed:
    player, moves = row["player"].title(), counted(row["n"], "move")
    if row["status"] == "exact":
        sentence = f"With help, {player} can have {counted(row['max_discs'], 'disc')} after {moves}."
    elif row["status"] == "no_line":
        sentence = f"There is no line of {moves}: a side always runs out of moves first."
    else:
        sentence = f"Not proved: after {moves}, {player} has at most {counted(row['upper_bound'], 'disc')}."
        if row["lower_bound"] is not None:
            sentence += f" This line reaches {row['lower_bound']}."
    return Listed(sentence, row["max_discs"], row["n"])


def asked_by_run(n: str | None) -> tuple[str, str]:
    return "N", n or "as in the files"


def so_far(row: Mapping[str, Any]) -> dict[str, int | str | None]:
    return {"N": row["n"], "at least": row["lower_bound"], "at most": row["upper_bound"]}
