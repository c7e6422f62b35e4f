"""Choose puzzles: positions with exactly one solution, all different, from easy to hard."""

import math
from collections.abc import Hashable
from dataclasses import dataclass
from itertools import chain
from typing import Any

import pandas as pd
import pyarrow.compute as pc

from pipeline.errors import Refused
from pipeline.options import PathLike, check_seed
from pipeline.output.choice import sampling_keys
from pipeline.output.folder import Folder
from pipeline.output.schema import SCHEMAS, as_frame
from pipeline.plain_rules import legal_moves
from pipeline.views.breakdown import RECORD, years_in
from pipeline.views.result import Result

MAX_COUNT = 1000
_MOST_CANDIDATES = 20_000  # for each N
_GAME = ["black", "white", "event", "date", "moves", "black_discs", "white_discs"]
_OTHER_COLOUR = str.maketrans("XO", "OX")


@dataclass(frozen=True)
class Puzzle:
    row: dict[Any, Any]  # of `positions`, with its game's names and year; None where unknown
    result: Result

    @property
    def difficulty(self) -> int:
        """Legal moves picked at random find the solution once in so many tries."""
        boards = [self.result.board, *(step.board for step in self.result.steps)]
        passes = self.row["rules"] == "passes"
        turns = zip(boards, self.result.steps, strict=False)
        return math.prod(len(legal_moves(board, step.side, passes)) for board, step in turns)


def choose_puzzles(out: PathLike, count: int, seed: int) -> list[Puzzle]:
    """At least one, and at most `count`."""
    check_seed(seed)
    if not 1 <= count <= MAX_COUNT:
        raise Refused(f"--count is from 1 to {MAX_COUNT:,}, not {count}")
    folder, chosen, taken = Folder.with_results(out), list[Puzzle](), set[Hashable]()
    for row in _with_games(folder, _candidates(folder, seed)).to_dict("records"):
        if taken.isdisjoint(marks := _what_must_differ(row)):
            puzzle = Puzzle(row, Result.of(row))
            if puzzle.difficulty > 1:  # or there is nothing to choose
                chosen.append(puzzle)
                taken |= marks
        if len(chosen) == count:
            break
    if not chosen:
        raise Refused(
            f"{out} has no puzzle: no position has exactly one best line, a gain and a choice of moves"
        )
    return sorted(chosen, key=lambda puzzle: puzzle.difficulty)


def _candidates(folder: Folder, seed: int) -> pd.DataFrame:
    """In a seeded order that takes each N in turn, so that a sheet has both short and long puzzles."""
    found, is_counted = list[pd.DataFrame](), False
    for batch in folder.batches("positions"):
        if batch["kind"][0].as_py() != "maximum":
            raise Refused(
                f"{folder.place} holds perfect play; puzzles need a run of maxima, with --count-lines"
            )
        is_counted |= batch["all_counted"].null_count < len(batch)
        rows = as_frame(
            batch.filter(pc.and_(pc.equal(batch["best_lines"], 1), batch["all_counted"])), "positions"
        )
        # A task must ask for more discs than there are, and take all its moves.
        rows = rows[(rows.max_discs > rows.discs) & ~rows.best_line.str.endswith("pass")]
        rows = pd.concat([*found, rows.assign(sampling_key=sampling_keys(rows, seed))]).sort_values(
            "sampling_key", kind="stable"
        )
        found = [rows.groupby("n").head(_MOST_CANDIDATES)]
    if not is_counted:
        raise Refused(f"{folder.place} has no counts of best lines. Run the job again with --count-lines")
    return (
        found[0]
        .assign(turn=found[0].groupby("n").cumcount())
        .sort_values(["turn", "n"], ascending=[True, False])
    )


def _with_games(folder: Folder, rows: pd.DataFrame) -> pd.DataFrame:
    records = rows[RECORD].drop_duplicates()
    batches = chain([SCHEMAS["games"].empty_table()], folder.batches("games"))
    games = pd.concat([as_frame(batch, "games").merge(records, on=RECORD) for batch in batches])
    rows = rows.merge(games.assign(year=years_in(games.date)), "left", RECORD)
    return rows.astype(object).where(rows.notna(), None)


def _what_must_differ(row: dict[Any, Any]) -> set[Hashable]:
    """The position, and its game. A game that is in two files is known by its names and result."""
    board = row["board"] if row["to_move"] == "black" else row["board"].translate(_OTHER_COLOUR)
    marks: set[Hashable] = {min(_turned_and_mirrored(board)), (row["source"], row["record"])}
    return marks | {tuple(row[name] for name in _GAME)} if row["black"] and row["white"] else marks


def _turned_and_mirrored(board: str) -> list[str]:
    rows, images = [board[start : start + 8] for start in range(0, 64, 8)], []
    for _ in range(4):
        rows = ["".join(column) for column in zip(*reversed(rows), strict=True)]
        images += ["".join(rows), "".join(reversed(rows))]
    return images
