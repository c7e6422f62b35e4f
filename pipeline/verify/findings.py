"""What a verification looked at, and what it found."""

from dataclasses import dataclass, field

import pandas as pd

from pipeline.terminal import counted

_NAMING = ("source", "record", "ply", "n", "move")


@dataclass
class Findings:
    checked: list[str] = field(default_factory=list)
    not_checked: list[str] = field(default_factory=list)
    _faults: dict[str, tuple[int, str]] = field(
        default_factory=dict
    )  # how many rows have each, and the first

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
            first = rows.iloc[0]
            names = [
                name
                for name in (_NAMING if "source" in rows else ("board", *_NAMING))
                if pd.notna(first.get(name))
            ]
            place = ", ".join(f"{name} {first[name]}" for name in names)
            before, place = self._faults.get(fault, (0, place))
            self._faults[fault] = before + len(rows), place

    def lines(self) -> list[str]:
        sections = {"Checked:": self.checked, "Not checked:": self.not_checked, "Faults:": self.faults}
        lines = [
            line
            for title, items in sections.items()
            if items
            for line in (title, *(f"  {item}" for item in items))
        ]
        return lines if self.faults else [*lines, "No fault found."]
