"""Puzzles in which both sides help: positions that have exactly one best line."""

import math
from collections.abc import Iterator
from itertools import chain

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...inputs.in_memory.one_board import read_board
from ...kinds.answers import Answer, answer_here
from ...kinds.kind import Kind
from ...options.settings import Settings
from ...plain_rules import OTHER, SQUARES, flips, legal_moves
from ...support.errors import Refused
from ...tables.folder import Folder
from ...tables.schema import as_frame
from ..result import Result, row_of
from .candidates import Puzzle, Row, drawn, in_turn

_GRADES_FROM = (2e3, 2e5, 2e7)  # difficulties
_SECONDS_PER_CANDIDATE = 2.0  # of search; one that needs more is too hard for people anyway


def helpmates(
    folder: Folder, kind: Kind, theme: str | None, n: int | None, seed: int
) -> list[Iterator[Puzzle]]:
    """The candidates, in classes from the best to the worst."""
    # Rows that have no counts are all candidates: `_as_a_maximum` counts their lines later, one by one.
    batches = _with_one_best_line(folder) if kind.has_counts else folder.batches("positions")
    rows = drawn(folder, (_suitable(batch, theme, n) for batch in batches), "n", seed)
    long, short = [row for row in rows if row["n"] > 1], [row for row in rows if row["n"] == 1]
    if theme == "any":
        return [_puzzles(rows, theme)]
    subtle, plain = _puzzles(long, theme, is_greedy=False), _puzzles(long, theme, is_greedy=True)
    # The puzzles of a theme are rare, so plain ones fill the sheet up.
    return [*([chain(subtle, plain)] if theme else [subtle, plain]), _puzzles(short, theme)]


def _with_one_best_line(folder: Folder) -> Iterator[pa.Table]:
    """Yield the rows that have exactly one best line. It must gain discs, or the task would be no task."""
    is_wanted = (pc.field("best_lines") == 1) & pc.field("all_counted") & (pc.field("gain") > 0)
    is_counted = False
    for batch in folder.batches("positions"):
        is_counted |= batch["all_counted"].null_count < len(batch)
        yield batch.filter(is_wanted)
    if not is_counted:
        raise Refused(f"{folder.place} has no counts of best lines. Run the job again with --count-lines")


def _suitable(batch: pa.Table, theme: str | None, n: int | None) -> pd.DataFrame:
    """Return the exact rows that fit the options, and whose line does not end with a pass."""
    if theme == "wipe-out":
        batch = batch.filter(pc.field("wipe_out"))
    if n is not None:
        batch = batch.filter(pc.field("n") == n)
    rows = as_frame(batch, "positions")
    return rows[(rows.status == "exact") & ~rows.best_line.fillna("").str.endswith("pass")]


def _puzzles(rows: list[Row], theme: str | None, is_greedy: bool | None = None) -> Iterator[Puzzle]:
    return in_turn(rows, "n", lambda row: _puzzle(row, theme, is_greedy))


def _puzzle(row: Row, theme: str | None, is_greedy: bool | None) -> Puzzle | None:
    turns = _flips_along(Result.of(row), row["rules"] == "passes")
    takes_most = all(own == max(choices) for side, own, choices in turns if side == row["player"])
    _, first, first_choices = turns[0]
    is_quiet = first == min(first_choices) < max(first_choices)
    difficulty = math.prod(len(choices) for _, _, choices in turns)
    if difficulty == 1 or is_greedy not in (None, takes_most) or (theme == "quiet" and not is_quiet):
        return None
    if row["best_lines"] is None:
        row = _as_a_maximum(row)
    elif theme == "wipe-out" and _may_have_a_faster_wipe_out(row):
        return None
    return Puzzle(row, Result.of(row), task(row, theme), difficulty, _GRADES_FROM) if row else None


def _flips_along(result: Result, passes: bool) -> list[tuple[str, int, list[int]]]:
    """For each ply: its side, the discs that it flips, and those that each legal move would."""
    turns = []
    for board, step in zip(
        [result.board, *(step.board for step in result.steps)], result.steps, strict=False
    ):
        counts = {
            move: 0 if move == "pass" else len(flips(board, step.side, SQUARES[move]))
            for move in legal_moves(board, step.side, passes)
        }
        turns.append((step.side, counts[step.move], list(counts.values())))
    return turns


def _as_a_maximum(row: Row) -> Row:
    """Empty, unless its wipe-out is the only best line."""
    answer = _solved_again(row, row["n"], count_lines=True)
    is_the_only_one = (
        answer.best_lines == 1 and answer.all_counted and " ".join(answer.line) == row["best_line"]
    )
    return row | dict(row_of(answer)) | {"moves": row["moves"]} if is_the_only_one else {}


def _may_have_a_faster_wipe_out(row: Row) -> bool:
    return row["n"] > 1 and _solved_again(row, row["n"] - 1, wipe_out=True).status != "no_line"


def _solved_again(row: Row, n: int, **options: bool) -> Answer:
    sides = {"to_move": row["to_move"], "player": row["player"]}
    settings = Settings.of(
        n, passes=row["rules"] == "passes", time_limit=_SECONDS_PER_CANDIDATE, **sides, **options
    )
    return answer_here(read_board(row["board"], settings), settings)


_NUMBERS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")


def task(row: Row, theme: str | None = None) -> str:
    mover, player, n = row["to_move"].title(), row["player"].title(), row["n"]
    moves = f"{_NUMBERS[n] if n < len(_NUMBERS) else n} move{'s' * (n > 1)}"
    goal = f"reach {row['max_discs']} disc{'s' * (row['max_discs'] != 1)}"
    if theme == "wipe-out":  # with passes, a smaller wipe-out might do as well
        goal = "take every disc" + f", {row['max_discs']} in all," * (row["rules"] == "passes")
    if mover != player:
        return f"{mover} to play. Help {player} to {goal} in {moves} each."
    if n == 1:
        return f"{mover} to play. {goal.capitalize()} in {moves}."
    return f"{mover} to play. With {OTHER[row['player']].title()}'s help, {goal} in {moves}."
