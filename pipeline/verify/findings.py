"""What a verification looked at, and what it found."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from ..support.terminal import counted

_COLUMNS_NAMING_A_ROW = ("source", "record", "ply", "n", "move")


def describe_row(row: Mapping[Any, Any]) -> str:
    names = _COLUMNS_NAMING_A_ROW if "source" in row else ("board", *_COLUMNS_NAMING_A_ROW)
    return ", ".join(f"{name} {row[name]}" for name in names if pd.notna(row.get(name)))


@dataclass
class Findings:
    checked: list[str] = field(default_factory=list)
    not_checked: list[str] = field(default_factory=list)
    verdicts: str = ""  # of the SAT solver, if it was asked
    # For each fault, this holds how many rows have it, and which is the first.
    _faults: dict[str, tuple[int, str]] = field(default_factory=dict)

    @property
    def faults(self) -> list[str]:
        return [
            f"{fault} ({counted(rows, 'row')}; the first: {first})" if rows else fault
            for fault, (rows, first) in self._faults.items()
        ]

    def note_fault(self, fault: str) -> None:
        self._faults.setdefault(fault, (0, ""))

    def blame(self, rows: pd.DataFrame, fault: str) -> None:
        """Record one fault for all of `rows`, if there are any."""
        if len(rows):
            before, place = self._faults.get(fault, (0, describe_row(rows.iloc[0].to_dict())))
            self._faults[fault] = before + len(rows), place

    def lines(self) -> list[str]:
        sections = {"Checked:": self.checked, "Not checked:": self.not_checked, "Faults:": self.faults}
        lines = [
            line
            for title, items in sections.items()
            if items
            for line in (title, *(f"  {item}" for item in items))
        ]
        if self.verdicts:
            lines.append(self.verdicts)
        return lines if self.faults else [*lines, "No fault found."]
