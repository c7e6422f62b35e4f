"""How the files were read, for the summary."""

from collections import Counter
from dataclasses import dataclass, field

from ..options.table import TO_MOVE
from ..support.terminal import counted
from ..support.wording import worded

_CHOICES_SHOWN = 5


@dataclass
class Tally:
    formats: Counter[str] = field(default_factory=Counter)  # files
    columns: Counter[str] = field(default_factory=Counter)  # files, by the columns that were chosen
    took_side: int = 0  # records that took their side from --to-move
    kept_side: int = 0  # records that kept their own side against --to-move
    skipped: set[str] = field(default_factory=set)  # files that turned out to be something else

    def add(self, other: "Tally") -> None:
        self.formats += other.formats
        self.columns += other.columns
        self.took_side += other.took_side
        self.kept_side += other.kept_side
        self.skipped |= other.skipped

    def lines(self, to_move: str | None) -> list[str]:
        formats = ", ".join(
            f"{counted(files, 'file')} as {name}" for name, files in self.formats.most_common()
        )
        lines = [f"Read {formats}."] if formats else []
        choices = self.columns.most_common(_CHOICES_SHOWN)
        lines += [f"Columns in {counted(files, 'file')}: {choice}." for choice, files in choices]
        if len(self.columns) > len(choices):
            lines.append(f"There are {len(self.columns):,} choices of columns in all.")
        if to_move:
            lines.append(
                worded(
                    "{} took the side from {}; {:,} kept their own against it.",
                    counted(self.took_side, "record"),
                    TO_MOVE.given(to_move),
                    self.kept_side,
                )
            )
        return lines
