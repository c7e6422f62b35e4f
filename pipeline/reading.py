"""One file's records, checked against the settings."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from pipeline import formats
from pipeline.formats.records import Document, Fault, Position, Unreadable
from pipeline.settings import Settings
from pipeline.terminal import path_text


class Problem(NamedTuple):
    """A row of the `errors` table."""

    source: str
    record: int | None  # None: the file as a whole
    line: int | None
    message: str

    def __str__(self) -> str:
        places = [f"{name} {at}" for name, at in (("record", self.record), ("line", self.line)) if at]
        return f"{', '.join([self.source, *places])}: {self.message}"


class Entry(NamedTuple):
    """A record that has all it needs to be asked about."""

    source: str
    record: int
    content: Position


def read_source(path: str | None, settings: Settings) -> Iterator[Entry | Problem]:
    """Read a file, or standard input for None."""
    source = "standard input" if path is None else path_text(path)
    told: set[str] = set()
    try:
        for number, record in enumerate(formats.read(_load(path)), 1):
            if isinstance(record, Fault):
                yield Problem(source, number, record.line, record.message)
            elif not (lack := _what_it_lacks(record, settings)):
                yield Entry(source, number, record)
            elif lack not in told:  # one option mends every such record, so one error is enough
                told.add(lack)
                yield Problem(source, number, record.line, lack)
    except Unreadable as error:
        yield Problem(source, None, error.line, str(error))
    except OSError as error:
        yield Problem(source, None, None, f"cannot be read: {error.strerror}")


def _load(path: str | None) -> Document:
    if path is None:
        return Document.read(Path(), sys.stdin.buffer)
    with Path(path).open("rb") as stream:
        return Document.read(Path(path), stream)


def _what_it_lacks(position: Position, settings: Settings) -> str | None:
    if position.to_move is None:
        return "the side to move is not given"
    if position.n is None and settings.n is None:
        return "N is not given: pass -n (records without N were left out)"
    return None
