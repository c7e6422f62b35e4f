"""Check every line and every list of first moves with the plain rules."""

import functools
from collections import defaultdict
from typing import Any

import pandas as pd

from pipeline.plain_rules import DISC, boards_along, legal_moves
from pipeline.terminal import counted
from pipeline.verify.consistency import QUESTION
from pipeline.verify.findings import Findings

_legal_moves = functools.lru_cache(64)(legal_moves)  # one board comes once for each N


def plies_of(row: Any) -> int:
    return int(2 * row.n - (row.player == row.to_move))


def check_lines(positions: pd.DataFrame, moves: pd.DataFrame, findings: Findings) -> None:
    listed = moves[QUESTION].assign(listed=moves.move + " ").groupby(QUESTION, as_index=False).listed.sum()
    rows = positions.merge(listed, "left", QUESTION)
    faulty = defaultdict(list)
    for index, row in enumerate(rows.itertuples()):
        if fault := _first_moves_fault(row) or _line_fault(row):
            faulty[fault].append(index)
    for fault, indices in faulty.items():
        findings.blame(rows.iloc[indices], fault)
    findings.checked.append(
        f"{counted(int(rows.best_line.count()), 'line')}, all there are, replayed to their values"
    )
    findings.checked.append("moves lists exactly the legal first moves of each question")


def _first_moves_fault(row: Any) -> str | None:
    legal = _legal_moves(row.board, row.to_move, row.rules == "passes")
    if set(row.listed.split() if isinstance(row.listed, str) else ()) != set(legal):
        return "moves: the rows are not the legal first moves"
    return (
        "positions: played is not a legal move"
        if isinstance(row.played, str) and row.played not in legal
        else None
    )


def _line_fault(row: Any) -> str | None:
    if not isinstance(row.best_line, str):
        return None if pd.isna(row.lower_bound) else "positions: there is a value but no line"
    line = row.best_line.split()
    if len(line) != plies_of(row) or row.best_move != line[0]:
        return "positions: best_line has the wrong length, or does not start with best_move"
    try:
        final = boards_along(row.board, row.to_move, line, row.rules == "passes")[-1]
    except ValueError:
        return "positions: best_line has an illegal move"
    reached = pd.notna(row.lower_bound) and final.count(DISC[row.player]) == row.lower_bound
    return None if reached else "positions: best_line does not reach the value given"
