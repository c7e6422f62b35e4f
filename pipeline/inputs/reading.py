"""One file's records, checked against the settings."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from pipeline.errors import Refused
from pipeline.inputs import formats
from pipeline.inputs.formats.records import Document, Fault, Game, Position, Unreadable, read_n
from pipeline.settings import Settings
from pipeline.terminal import path_text

CANNOT_BE_READ = "cannot be read"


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
    content: Position | Game
    n: int | None  # None where -n is given


def read_source(path: str | None, settings: Settings) -> Iterator[Entry | Problem]:
    """Read a file, or standard input for None."""
    source = "standard input" if path is None else path_text(path)
    told: set[str] = set()
    try:
        for number, record in enumerate(formats.read(_load(path)), 1):
            if isinstance(record, Fault):
                yield Problem(source, number, record.line, record.message)
                continue
            if isinstance(record, Position) and record.to_move is None:
                record = record._replace(to_move=settings.to_move)
            if lack := _what_it_lacks(record, settings):
                if lack not in told:  # the same options mend every such record, so one error is enough
                    told.add(lack)
                    yield Problem(source, number, record.line, lack)
                continue
            if isinstance(record, Position) and (option := _option_needed(record, settings)):
                raise Refused(f"{source}, record {number}, is a different question from this run's: {option}")
            try:
                yield Entry(source, number, record, None if settings.n else read_n(record.n or ""))
            except Unreadable as error:
                yield Problem(source, number, record.line, str(error))
    except Unreadable as error:
        yield Problem(source, None, error.line, str(error))
    except OSError as error:
        yield Problem(source, None, None, f"{CANNOT_BE_READ}: {error.strerror}")


def _load(path: str | None) -> Document:
    with open(0 if path is None else path, "rb", closefd=path is not None) as stream:
        return Document.read(Path(path or ""), stream)


def _what_it_lacks(record: Position | Game, settings: Settings) -> str | None:
    lacks = []
    if isinstance(record, Game) and settings.plies is None:
        lacks.append("a game is not a position: pass --plies (20, all or last, say)")
    if record.to_move is None:
        lacks.append("the side to move is not given: pass --to-move")
    if record.n is None and settings.n is None:
        lacks.append("N is not given: pass -n")
    return "; ".join(lacks) + ". This goes for every such record in the file" if lacks else None


def _option_needed(position: Position, settings: Settings) -> str | None:
    if position.rules not in (None, settings.rules):
        return f"its rules are {position.rules}, so {'leave out' if settings.passes else 'pass'} --passes"
    if position.player not in (None, settings.player or position.to_move):
        option = (
            "leave out --player"
            if position.player == position.to_move
            else f"pass --player {position.player}"
        )
        return f"its player is {position.player}, so {option}"
    return None
