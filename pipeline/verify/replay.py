"""Check every line with the plain rules."""

import functools
from collections import defaultdict
from typing import Any

import pandas as pd

from ..kinds.protocols import KindChecks
from ..plain_rules import legal_moves
from .findings import Findings

_legal_moves = functools.lru_cache(64)(legal_moves)  # The same board comes once for each N.


def check_lines(rows: pd.DataFrame, checks: KindChecks, findings: Findings) -> None:
    faulty = defaultdict(list)
    for index, row in enumerate(rows.itertuples()):
        if fault := _played_fault(row) or checks.line_fault(row):
            faulty[fault].append(index)
    for fault, indices in faulty.items():
        findings.blame(rows.iloc[indices], fault)


def _played_fault(row: Any) -> str | None:
    if not isinstance(row.played, str):
        return None
    if row.played not in _legal_moves(row.board, row.to_move, row.rules == "passes"):
        return "positions: played is not a legal move"
    return None
