"""One row of `positions`, made ready to show."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from ..kinds import DEFAULT_KIND, KINDS
from ..kinds.answers import Answer
from ..options.table import QUESTION_COLUMNS
from ..plain_rules import DISC, OTHER, SQUARES, boards_along
from ..support.errors import Failed
from ..support.spreadsheet import unmarked
from ..support.terminal import printable

NEEDED = (
    *("board", "to_move", "player", "n", "rules", "discs", "status", "max_discs"),
    *("lower_bound", "upper_bound", "best_line", "best_lines", "all_counted"),
)
_NAMING = ("source", "record", "ply", "label")
_OPTIONAL = ("kind", "played", "loss", "best_move")


@dataclass(frozen=True)
class Step:
    """One ply of a line."""

    side: str
    move: str
    number: int | None  # A pass has none.
    board: str  # after the move


@dataclass(frozen=True)
class Result:
    title: str  # the user's own text: printable, but not escaped for any markup
    question: str
    answer: str
    board: str
    to_move: str
    steps: list[Step]
    move_values: dict[str, int | str | None]  # discs or an outcome; empty unless every first move is proved
    kind: str
    caption: str | None = None  # This is the user's own text too. It replaces all other words.

    @classmethod
    def of(cls, row: Mapping[Any, Any], moves: pd.DataFrame | None = None) -> "Result":
        """Prepare a row. `moves` is the table of that name, or any part that has the row's first moves."""
        row = {name: _plain(value) for name, value in row.items() if name in (*NEEDED, *_NAMING, *_OPTIONAL)}
        row.setdefault("kind", DEFAULT_KIND.name)  # The caller may have read an older table.
        words = KINDS[row["kind"]].words
        values = _move_values(row, moves) if moves is not None else {}
        return cls(
            printable(_title(row)),
            words.question(row),
            words.answer(row),
            row["board"],
            row["to_move"],
            _steps(row),
            values,
            row["kind"],
        )

    def unsolved(self) -> "Result":
        return replace(self, answer="", steps=[], move_values={})

    @property
    def marks(self) -> dict[int, str]:
        """The values of the first moves, by square."""
        return {SQUARES[move]: self._mark(value) for move, value in self.move_values.items()}

    def _mark(self, value: int | str | None) -> str:
        if isinstance(value, str):
            return value[0].upper()
        return "-" if value is None else KINDS[self.kind].words.printed(value, value)

    @property
    def legend(self) -> str:
        legend = KINDS[self.kind].words.MOVE_VALUES
        if any(isinstance(value, str) for value in self.move_values.values()):
            return f"{legend}, or W for a win and L for a loss by a margin that is not proved"
        return legend

    @property
    def line(self) -> str:
        return " ".join(step.move for step in self.steps)


def _title(row: Mapping[str, Any]) -> str:
    """Say where the row comes from, as far as it has the columns for that."""
    parts = []
    if "source" in row and "record" in row:
        parts.append(f"{row['source']}, record {row['record']}")
    if row.get("ply") is not None:
        parts.append(f"ply {row['ply']}")
    place = ", ".join(parts)
    if not row.get("label"):
        return place
    return f"{place}: {row['label']}" if place else str(row["label"])


def row_of(answer: Answer) -> Mapping[str, Any]:
    """Return an answer as a row of `positions`."""
    return vars(answer) | {
        "rules": "passes" if answer.passes else "strict",
        "discs": answer.board.count(DISC[answer.player]),
        "best_line": "" if answer.status == "outcome" else " ".join(answer.line),
        "best_move": next(iter(answer.line), None),
    }


def with_none_for_null(rows: pd.DataFrame) -> list[dict[Any, Any]]:
    """Return the rows as dictionaries that have None for each of pandas' missing values."""
    return rows.astype(object).where(rows.notna(), None).to_dict("records")


def _plain(value: Any) -> Any:
    """Undo what CSV does to a cell: integers become floats, and a leading dash gets a mark before it."""
    if pd.isna(value):
        return None
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return unmarked(value) if isinstance(value, str) and value[1:2] == "-" else value


def _steps(row: Mapping[str, Any]) -> list[Step]:
    line, side, played = (row["best_line"] or "").split(), row["to_move"], 0
    try:
        boards = boards_along(row["board"], side, line, row["rules"] == "passes")
    except ValueError as error:
        raise Failed(f"the stored line is wrong: {error}; run `discmax verify`") from error
    steps = []
    for move, board in zip(line, boards[1:], strict=True):
        number = None
        if move != "pass":
            played += 1
            number = played
        steps.append(Step(side, move, number, board))
        side = OTHER[side]
    return steps


def _move_values(row: Mapping[str, Any], moves: pd.DataFrame) -> dict[str, int | str | None]:
    """Return the value of each first move, or nothing unless all are proved."""
    asked = [name for name in QUESTION_COLUMNS if name in moves]
    own = moves[(moves[asked] == pd.Series({name: row[name] for name in asked})).all(axis=1)]
    if (own.status == "bounded").any():
        return {}
    return {
        each["move"]: each["outcome"] if each["status"] == "outcome" else _plain(each["max_discs"])
        for each in with_none_for_null(own)
        if each["move"] != "pass"
    }
