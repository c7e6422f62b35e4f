"""What was found in some of the input."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ..inputs.fields import Fields
from ..inputs.reading import ErrorRow
from ..inputs.tally import Tally
from ..support.wording import either, worded
from .context import ERRORS_SHOWN

_SIZES = ("rows", "games", "short_games", "errors")


class Chunk(NamedTuple):
    name: int  # Names rise through the input, with gaps.
    rows: int
    games: int
    errors: int
    weight: int  # the memory that it takes, counted in rows of ordinary size


@dataclass
class Reading:
    rows: int = 0
    games: int = 0
    short_games: int = 0
    errors: int = 0
    first_errors: list[ErrorRow] = field(default_factory=list)
    tally: Tally = field(default_factory=Tally)
    # These three cover only the files that this run has read, and not those of unchanged volumes.
    chunks: list[Chunk] = field(default_factory=list)
    worst_errors: dict[str, ErrorRow] = field(default_factory=dict)  # by source
    sources_with_rows: set[str] = field(default_factory=set)

    @property
    def rows_read(self) -> int:
        return sum(chunk.rows for chunk in self.chunks)

    @property
    def weight(self) -> int:
        return sum(chunk.weight for chunk in self.chunks)

    def keep_worst(self, errors: Iterable[ErrorRow]) -> None:
        for error in errors:
            self.worst_errors[error.source] = max(
                self.worst_errors.get(error.source, error), error, key=_gravity
            )

    def add(self, later: "Reading") -> None:
        for name in _SIZES:
            setattr(self, name, getattr(self, name) + getattr(later, name))
        self.first_errors = (self.first_errors + later.first_errors)[:ERRORS_SHOWN]
        self.tally.add(later.tally)
        self.chunks += later.chunks
        self.keep_worst(later.worst_errors.values())
        self.sources_with_rows |= later.sources_with_rows

    def as_json(self) -> dict[str, Any]:
        """Return all that a later run's summary needs, if it does not read these files again."""
        tally = self.tally
        return {
            "sizes": [getattr(self, name) for name in _SIZES],
            "first_errors": [
                [*error[:4], worded("{}", error.message).in_python] for error in self.first_errors
            ],
            "files": [tally.formats, tally.columns, tally.encodings],
            "sides": [tally.took_side, tally.kept_side],
            "skipped": sorted(tally.skipped),
            "fields": {name: sorted(names) for name, names in vars(tally.fields).items()},
        }

    @classmethod
    def from_json(cls, saved: Mapping[str, Any]) -> "Reading":
        (formats, columns, encodings), (took_side, kept_side) = (
            map(Counter[str], saved["files"]),
            saved["sides"],
        )
        fields = Fields(**{name: set(names) for name, names in saved["fields"].items()})
        tally = Tally(formats, columns, encodings, took_side, kept_side, set(saved["skipped"]), fields=fields)
        errors = [
            ErrorRow(source, record, line, either(message, in_python))
            for source, record, line, message, in_python in saved["first_errors"]
        ]
        rows, games, short_games, error_count = saved["sizes"]
        return cls(rows, games, short_games, error_count, errors, tally)


def _gravity(error: ErrorRow) -> tuple[bool, bool]:
    """Rank an error. A missing option is the gravest, and then a failure of the whole file."""
    return bool(error.options), error.record is None
