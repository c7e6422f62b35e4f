"""What a run did."""

import time
from dataclasses import dataclass, field
from pathlib import Path

from pipeline.inputs.reading import Problem
from pipeline.terminal import counted, path_text

ERRORS_SHOWN = 5


@dataclass
class Summary:
    out: Path
    workers: int = 0  # Ray workers; 0 if Ray was not needed
    files: int = 0
    skipped_files: int = 0
    games: int = 0
    short_games: int = 0
    positions: int = 0  # rows asked for
    questions: int = 0  # distinct ones among them
    reused: int = 0  # of the questions, those that an earlier run had answered
    searched: int = 0
    exact: int = 0
    no_line: int = 0
    bounded: int = 0
    errors: int = 0
    first_errors: list[Problem] = field(default_factory=list)
    tasks: int = 0
    driver_seconds: float = 0.0  # CPU time of this process while Ray searched
    wall_seconds: float = 0.0
    clock_at_start: float = field(default_factory=time.monotonic, repr=False)
    finished: bool = False

    def lines(self) -> list[str]:
        where = f"on {counted(self.workers, 'Ray worker')}" if self.workers else "without Ray"
        lines = [
            f"{counted(self.positions, 'row')} from {counted(self.files, 'file')}: "
            f"{self.exact:,} exact, {self.no_line:,} no_line, {self.bounded:,} bounded.",
            f"Searched {self.searched:,} of {counted(self.questions, 'distinct question')} {where}"
            f"{f', and reused {self.reused:,}' if self.reused else ''}; "
            f"{self.wall_seconds:.1f} s in all.",
        ]
        if self.skipped_files:
            lines.append(f"Skipped {counted(self.skipped_files, 'file')} of other kinds.")
        if self.short_games:
            lines.append(
                f"{self.short_games:,} of {counted(self.games, 'game')} ended before a requested ply."
            )
        if self.errors:
            lines.append(f"{counted(self.errors, 'error')}:")
            lines += [f"  {problem}" for problem in self.first_errors]
            if self.errors > len(self.first_errors):
                lines.append(f"  and {self.errors - len(self.first_errors):,} more in the errors table")
        return [
            *lines,
            f"The tables are in {path_text(self.out)}. To read them:",
            f"  pandas.read_parquet({path_text(self.out / 'positions')!r})",
        ]
