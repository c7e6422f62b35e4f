"""Check that the columns of each row agree."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from ..array_rules import discs_of
from ..kinds import KIND_NAMES
from ..kinds.kind import Kind
from ..kinds.protocols import KindChecks
from ..options.table import QUESTION_COLUMNS, RULES
from ..plain_rules import DISC
from .findings import Findings

BOUNDS = ["lower_bound", "upper_bound"]
ANSWER_COLUMNS = [*QUESTION_COLUMNS, *BOUNDS, "best_lines"]
# These columns are enough to check an answer, and to say which row has it.
CHECKED_COLUMNS = [
    "source",
    "record",
    "ply",
    *ANSWER_COLUMNS,
    "status",
    "empties",
    "best_move",
    "best_line",
    "all_counted",
    "wipe_out",
]


def well_formed(positions: pd.DataFrame) -> "pd.Series[bool]":
    sides = positions.to_move.isin(list(DISC)) & positions.player.isin(list(DISC))
    rules = positions.rules.isin(RULES) & positions.kind.isin(KIND_NAMES)
    boards = positions.board.str.fullmatch("[-XO]{64}")
    return (boards & sides & rules & positions.n.between(1, 64)).fillna(False)


def check_rows(positions: pd.DataFrame, kind: Kind, findings: Findings) -> None:
    """Check rows that are well formed."""
    check_values(positions, "positions", kind, findings)
    black, white = map(np.bitwise_count, discs_of(positions.board))
    discs = np.where(positions.player == "black", black, white)
    findings.blame(positions[positions.discs != discs], "positions: discs does not match the board")
    empties = 64 - black - white
    findings.blame(positions[positions.empties != empties], "positions: empties does not match the board")
    for is_wrong, fault in kind.checks.column_faults(positions):
        findings.blame(positions[is_wrong], f"positions: {fault}")


def check_next_plies(positions: pd.DataFrame, checks: KindChecks, findings: Findings) -> None:
    """Check each row of a game against that of the next ply. `positions` must be consecutive rows."""
    games = positions[positions.ply.notna()]
    following = games.shift(-1)
    is_followed = (
        (following.source == games.source)
        & (following.record == games.record)
        & (following.ply == games.ply + 1)
    )
    rows, following = (each[is_followed.fillna(False)] for each in (games, following))
    for is_wrong, fault in checks.next_ply_faults(rows, following):
        findings.blame(rows[is_wrong], f"positions: {fault}")


def check_values(rows: pd.DataFrame, table: str, kind: Kind, findings: Findings) -> None:
    findings.blame(rows[rows.kind != kind.name], f"{table}: the kind is not that of the first row")
    for is_wrong, fault in kind.checks.value_faults(rows):
        findings.blame(rows[is_wrong], f"{table}: {fault}")


def check_counts(found: Mapping[str, int], run: Any, findings: Findings) -> None:
    """Check the numbers of rows against those that `run`, which wrote the tables, recorded."""
    recorded = {name: run[name] for name in ("exact", "no_line", "bounded", "games", "errors")}
    for name, rows in (recorded | {"outcome": run["outcomes"]}).items():
        if found[name] != rows:
            findings.note_fault(f"the run wrote {rows:,} {name} rows, and there are {found[name]:,}")
    findings.checked.append("the numbers of rows are those that the last run recorded")
