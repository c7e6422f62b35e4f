"""Puzzles in which both sides help: positions that have exactly one best line."""

import math
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

import pyarrow.compute as pc

from ...inputs.in_memory.one_board import read_board
from ...kinds.answers import Answer, answer_here
from ...kinds.kind import Kind
from ...options.settings import Settings
from ...plain_rules import OTHER, SQUARES, flips, legal_moves
from ...support.errors import Refused
from ...support.terminal import counted
from ...tables.folder import Folder
from ..result import Result, row_of
from .candidates import Puzzle, Row, in_seeded_order, in_turn, rows_with_games

_GRADES_FROM = (2e3, 2e5, 2e7)  # difficulties
_SECONDS_PER_CANDIDATE = 2.0  # A candidate that needs a longer search is too hard for people anyway.
_NUMBERS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")


class _Ply(NamedTuple):
    side: str
    flipped: int
    choices: list[int]  # the discs that each legal move would flip


def helpmates(
    folder: Folder, kind: Kind, theme: str | None, n: int | None, seed: int, player: str | None
) -> list[Iterator[Puzzle]]:
    """Return the candidates in classes, from the best to the worst. A sheet draws on only one class."""
    counts = (batch["all_counted"] for batch in folder.batches("positions", ["all_counted"]))
    if kind.has_counts and all(each.null_count == len(each) for each in counts):
        raise Refused(f"{folder.place} has no counts of best lines. Run the job again with --count-lines")
    rows = in_seeded_order(rows_with_games(folder, player, _is_suitable(kind, theme, n)), "n", seed)
    long, short = [row for row in rows if row["n"] > 1], [row for row in rows if row["n"] == 1]
    if theme == "any":
        return [_puzzles(rows, theme)]
    subtle, plain = _puzzles(long, theme, is_greedy=False), _puzzles(long, theme, is_greedy=True)
    if theme:
        # The puzzles of a theme are rare, so plain ones fill the sheet up.
        return [chain(subtle, plain), _puzzles(short, theme)]
    return [subtle, plain, _puzzles(short, theme)]


def _is_suitable(kind: Kind, theme: str | None, n: int | None) -> pc.Expression:
    """Return a filter for the exact rows that fit the options, and whose line does not end with a pass."""
    is_wanted = (pc.field("status") == "exact") & ~pc.ends_with(pc.field("best_line"), "pass")
    # Rows that have no counts are all candidates: `_as_a_maximum` counts their lines later, one by one.
    if kind.has_counts:  # The one best line must gain discs, or the task would be no task.
        is_wanted &= (pc.field("best_lines") == 1) & pc.field("all_counted") & (pc.field("gain") > 0)
    if theme == "wipe-out":
        is_wanted &= pc.field("wipe_out")
    return is_wanted if n is None else is_wanted & (pc.field("n") == n)


def _puzzles(rows: list[Row], theme: str | None, is_greedy: bool | None = None) -> Iterator[Puzzle]:
    return in_turn(rows, "n", lambda row: _puzzle(row, theme, is_greedy))


def _puzzle(row: Row, theme: str | None, is_greedy: bool | None) -> Puzzle | None:
    """Return the row as a puzzle, or None if it makes none that is wanted.

    `is_greedy` says whether each of the player's moves must flip the most. With None, either will do.
    """
    plies = _plies(Result.of(row), row["rules"] == "passes")
    difficulty = math.prod(len(ply.choices) for ply in plies)
    if difficulty == 1:
        return None
    always_flips_most = all(ply.flipped == max(ply.choices) for ply in plies if ply.side == row["player"])
    if is_greedy is not None and is_greedy != always_flips_most:
        return None
    if theme == "quiet" and not _is_quiet(plies[0]):
        return None
    if row["best_lines"] is None:
        counted_row = _as_a_maximum(row)
        if counted_row is None:
            return None
        row = counted_row
    elif theme == "wipe-out" and _may_have_a_faster_wipe_out(row):
        return None
    return Puzzle(row, Result.of(row), task(row, theme), difficulty, _GRADES_FROM)


def _is_quiet(ply: _Ply) -> bool:
    """Say whether the move flips the fewest discs, where another would flip more."""
    return ply.flipped == min(ply.choices) < max(ply.choices)


def _plies(result: Result, passes: bool) -> list[_Ply]:
    plies, board = [], result.board
    for step in result.steps:
        counts = {
            move: 0 if move == "pass" else len(flips(board, step.side, SQUARES[move]))
            for move in legal_moves(board, step.side, passes)
        }
        plies.append(_Ply(step.side, counts[step.move], list(counts.values())))
        board = step.board
    return plies


def _as_a_maximum(row: Row) -> Row | None:
    """Return the row of the maximum at this row's N, or None unless this row's line is its only best one."""
    answer = _solved_again(row, row["n"], count_lines=True)
    is_the_only_one = (
        answer.best_lines == 1 and answer.all_counted and " ".join(answer.line) == row["best_line"]
    )
    if not is_the_only_one:
        return None
    # The row's `moves` is its game's length, which the answer's field of that name must not replace.
    return row | dict(row_of(answer)) | {"moves": row["moves"]}


def _may_have_a_faster_wipe_out(row: Row) -> bool:
    return row["n"] > 1 and _solved_again(row, row["n"] - 1, wipe_out=True).status != "no_line"


def _solved_again(row: Row, n: int, **options: bool) -> Answer:
    sides = {"to_move": row["to_move"], "player": row["player"]}
    settings = Settings.of(
        n, passes=row["rules"] == "passes", time_limit=_SECONDS_PER_CANDIDATE, **sides, **options
    )
    return answer_here(read_board(row["board"], settings), settings)


def task(row: Row, theme: str | None = None) -> str:
    """Return the words that set the puzzle."""
    mover, player, n = row["to_move"].title(), row["player"].title(), row["n"]
    number = _NUMBERS[n] if n < len(_NUMBERS) else n
    moves = f"{number} moves" if n > 1 else f"{number} move"
    if theme != "wipe-out":
        goal = f"reach {counted(row['max_discs'], 'disc')}"
    elif row["rules"] == "passes":  # The count is needed, since a smaller wipe-out might exist too.
        goal = f"take every disc, {row['max_discs']} in all,"
    else:
        goal = "take every disc"
    if mover != player:
        return f"{mover} to play. Help {player} to {goal} in {moves} each."
    if n == 1:
        return f"{mover} to play. {goal.capitalize()} in {moves}."
    return f"{mover} to play. With {OTHER[row['player']].title()}'s help, {goal} in {moves}."
