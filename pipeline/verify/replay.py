"""Check every line with the plain rules."""

import functools
from collections import defaultdict
from typing import Any

import pandas as pd

from pipeline.plain_rules import DISC, OTHER, boards_along, legal_moves
from pipeline.verify.findings import Findings

_legal_moves = functools.lru_cache(64)(legal_moves)  # one board comes once for each N


def plies_of(row: Any) -> int:
    return int(2 * row.n - (row.player == row.to_move))


def check_lines(rows: pd.DataFrame, findings: Findings) -> None:
    faulty = defaultdict(list)
    for index, row in enumerate(rows.itertuples()):
        if fault := _played_fault(row) or line_fault(row):
            faulty[fault].append(index)
    for fault, indices in faulty.items():
        findings.blame(rows.iloc[indices], fault)


def _played_fault(row: Any) -> str | None:
    if isinstance(row.played, str) and row.played not in _legal_moves(
        row.board, row.to_move, row.rules == "passes"
    ):
        return "positions: played is not a legal move"
    return None


def line_fault(row: Any) -> str | None:
    if not isinstance(row.best_line, str):
        return None if pd.isna(row.lower_bound) else "positions: there is a value but no line"
    line = row.best_line.split()
    if len(line) != plies_of(row) or row.best_move != line[0]:
        return "positions: best_line has the wrong length, or does not start with best_move"
    try:
        final = boards_along(row.board, row.to_move, line, row.rules == "passes")[-1]
    except ValueError:
        return "positions: best_line has an illegal move"
    if pd.isna(row.lower_bound) or final.count(DISC[row.player]) != row.lower_bound:
        return "positions: best_line does not reach the value given"
    claimed, takes_all = getattr(row, "wipe_out", pd.NA), DISC[OTHER[row.player]] not in final
    # With passes, another best line may be a wipe-out although this one is not.
    if (
        row.status == "exact"
        and pd.notna(claimed)
        and claimed != takes_all
        and (takes_all or row.rules == "strict")
    ):
        return "positions: wipe_out does not fit best_line"
    return None
