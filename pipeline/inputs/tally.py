"""How the files were read, for the summary."""

from collections import Counter
from dataclasses import dataclass, field

from ..options.table import ENCODING, KEEP, TO_MOVE
from ..support.terminal import counted
from ..support.wording import worded
from .document import Document
from .fields import Fields, listed

_CHOICES_SHOWN = 5


@dataclass
class Tally:
    formats: Counter[str] = field(default_factory=Counter)  # files
    columns: Counter[str] = field(default_factory=Counter)  # files, by the columns that were chosen
    encodings: Counter[str] = field(default_factory=Counter)  # files, by any encoding but UTF-8
    took_side: int = 0  # records that took their side from --to-move
    kept_side: int = 0  # records that kept their own side against --to-move
    skipped: set[str] = field(default_factory=set)  # files that turned out to be something else
    unreadable: int = 0  # files that could not be read, and may be readable another time
    fields: Fields = field(default_factory=Fields)

    def count(self, document: Document) -> None:
        """Note how a file that had records was read."""
        if document.format:
            self.formats[document.format] += 1
        if document.columns:
            self.columns[document.columns] += 1
        if document.encoding not in (None, "utf-8"):
            self.encodings[str(document.encoding)] += 1

    def add(self, other: "Tally") -> None:
        self.formats += other.formats
        self.columns += other.columns
        self.encodings += other.encodings
        self.took_side += other.took_side
        self.kept_side += other.kept_side
        self.skipped |= other.skipped
        self.unreadable += other.unreadable
        self.fields.add(other.fields)

    def lines(self, to_move: str | None) -> list[str]:
        formats = ", ".join(f"{counted(files, 'file')} as {name}" for name, files in _commonest(self.formats))
        lines = [f"Read {formats}."] if formats else []
        for encoding, files in _commonest(self.encodings):
            template = "The text of {} was read as {}. If that is wrong, pass {}."
            lines.append(worded(template, counted(files, "file"), encoding, ENCODING.given("NAME")))
        choices = _commonest(self.columns)[:_CHOICES_SHOWN]
        lines += [f"Columns in {counted(files, 'file')}: {choice}." for choice, files in choices]
        if len(self.columns) > len(choices):
            lines.append(f"There are {len(self.columns):,} choices of columns in all.")
        if self.fields.left_out:
            lines.append(
                worded(
                    "Left out: {}. {} carries one into the tables.",
                    listed(sorted(self.fields.left_out)),
                    KEEP.name,
                )
            )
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


def _commonest(counts: Counter[str]) -> list[tuple[str, int]]:
    """A tie goes by name, so that the order does not depend on which files a run read again."""
    return sorted(counts.items(), key=lambda item: (-item[1], item[0]))
