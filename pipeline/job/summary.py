"""What a run did."""

from dataclasses import dataclass, fields
from pathlib import Path

from pipeline.inputs.reading import ErrorRow
from pipeline.output.schema import SCHEMAS
from pipeline.terminal import counted, path_text

ERRORS_SHOWN = 5


@dataclass(frozen=True)
class Summary:
    out: Path | str  # text for S3
    workers: int  # Ray workers; 0 if Ray was not needed
    files: int
    skipped_files: int
    how_read: list[str]  # sentences
    games: int
    short_games: int
    positions: int  # rows asked for
    questions: int  # distinct ones among them
    reused: int  # of the questions, those that an earlier run had answered
    searched: int
    exact: int
    no_line: int
    bounded: int
    errors: int
    first_errors: list[ErrorRow]
    dropped: int  # rows of the old tables that are no longer asked for
    tasks: int
    driver_seconds: float  # CPU time of this process while Ray worked
    wall_seconds: float
    finished: bool

    @property
    def counts(self) -> dict[str, object]:
        """The columns of the `runs` table that a run fills in as it goes."""
        return {
            field.name: getattr(self, field.name)
            for field in fields(self)
            if field.name in SCHEMAS["runs"].names
        }

    def lines(self) -> list[str]:
        where = f"on {counted(self.workers, 'Ray worker')}" if self.workers else "without Ray"
        lines = [
            f"{counted(self.positions, 'row')} from {counted(self.files, 'file')}: "
            f"{self.exact:,} exact, {self.no_line:,} no_line, {self.bounded:,} bounded.",
            f"Searched {self.searched:,} of {counted(self.questions, 'distinct question')} {where}"
            f"{f', and reused {self.reused:,}' if self.reused else ''}; "
            f"{self.wall_seconds:.1f} s in all.",
        ]
        lines += self.how_read
        if self.dropped:
            lines.append(
                f"Dropped {counted(self.dropped, 'row')} no longer asked for; the answers stay stored."
            )
        if self.skipped_files:
            lines.append(f"Skipped {counted(self.skipped_files, 'file')} of other kinds.")
        if self.short_games:
            lines.append(
                f"{self.short_games:,} of {counted(self.games, 'game')} ended before a requested ply."
            )
        if self.errors:
            lines.append(f"{counted(self.errors, 'error')}:")
            lines += [f"  {error_row}" for error_row in self.first_errors]
            if self.errors > len(self.first_errors):
                lines.append(f"  and {self.errors - len(self.first_errors):,} more in the errors table")
        return [
            *lines,
            f"The tables are in {path_text(self.out)}. To read them:",
            f"  pandas.read_parquet({path_text(f'{self.out}/positions')!r})",
        ]
