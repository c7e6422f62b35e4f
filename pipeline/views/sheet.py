"""A sheet of puzzles, in a player's words, for A4 paper."""

from collections.abc import Mapping, Sequence
from typing import Any

from pipeline.plain_rules import OTHER
from pipeline.views.pages import rendered
from pipeline.views.puzzles import Puzzle
from pipeline.views.svg import bare_board, numbered

_NUMBERS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_LONGEST_NAME = 40


def task(row: Mapping[str, Any]) -> str:
    mover, player, n = row["to_move"].title(), row["player"].title(), row["n"]
    moves = f"{_NUMBERS[n] if n < len(_NUMBERS) else n} move{'s' * (n > 1)}"
    discs = f"{row['max_discs']} disc{'s' * (row['max_discs'] != 1)}"
    if mover != player:
        return f"{mover} to play. Help {player} to reach {discs} in {moves} each."
    if n == 1:
        return f"{mover} to play. Reach {discs} in {moves}."
    return f"{mover} to play. With {OTHER[row['player']].title()}'s help, reach {discs} in {moves}."


def _name(row: Mapping[str, Any], column: str) -> str:
    """PGN writes ? for what is not known."""
    name = " ".join((row[column] or "").split())
    if not name.strip("?.- "):
        return ""
    return name if len(name) <= _LONGEST_NAME else name[: _LONGEST_NAME - 1] + "…"


def credit(row: Mapping[str, Any]) -> str:
    black, white, event, year = (_name(row, column) for column in ("black", "white", "event", "year"))
    players = f"{black or 'Unknown'} v. {white or 'Unknown'}" if black or white else ""
    return ", ".join(filter(None, [players, event, "" if year in event else year]))


def sheet(puzzles: Sequence[Puzzle]) -> str:
    entries = [
        {
            "number": number,
            "task": task(each.row),
            "credit": credit(each.row),
            "problem": bare_board(each.result.board, {}, f"Puzzle {number}"),
            "solution": bare_board(*numbered(each.result), f"Solution {number}"),
            "steps": each.result.steps,
            "black": each.result.steps[-1].board.count("X"),
            "white": each.result.steps[-1].board.count("O"),
        }
        for number, each in enumerate(puzzles, 1)
    ]
    counts_the_mover = all(each.row["player"] == each.row["to_move"] for each in puzzles)
    return rendered(
        "sheet.html",
        puzzles=entries,
        passes=puzzles[0].row["rules"] == "passes",
        counts_the_mover=counts_the_mover,
    )
