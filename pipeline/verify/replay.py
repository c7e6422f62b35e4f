"""Replay every line, and every move that was played."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from ..array_rules import Flags, discs_by_turn, move_numbers, play, replay_lines
from ..kinds.protocols import KindChecks
from .findings import Findings


def check_lines(rows: pd.DataFrame, checks: KindChecks, findings: Findings) -> None:
    """The rows must be well formed."""
    played = rows[rows.played.notna()]
    passes = (played.rules == "passes").to_numpy(bool)
    *_, is_legal = play(*discs_by_turn(played), move_numbers(played.played), passes)
    findings.blame(played[~is_legal], "positions: played is not a legal move")
    for is_wrong, fault in first_line_faults(rows, checks):
        findings.blame(rows[is_wrong], f"positions: {fault}")


def first_line_faults(rows: pd.DataFrame, checks: KindChecks) -> Iterator[tuple[Flags, str]]:
    """Yield each fault that some line has, with the rows in which it is the first."""
    is_sound = np.ones(len(rows), bool)
    for has_the_fault, fault in checks.line_faults(rows, replay_lines(rows)):
        if (is_wrong := is_sound & np.asarray(has_the_fault, bool)).any():
            yield is_wrong, fault
            is_sound &= ~is_wrong
