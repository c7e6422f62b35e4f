"""One file's records, checked against the settings."""

from collections.abc import Callable, Iterable, Iterator
from typing import BinaryIO, NamedTuple

import numpy as np

from pipeline.errors import Refused
from pipeline.inputs import formats
from pipeline.inputs.formats.document import Document
from pipeline.inputs.formats.records import (
    UNSTATED,
    Fault,
    Game,
    Position,
    Positions,
    Record,
    Unreadable,
    read_n,
)
from pipeline.inputs.formats.wthor import NAME_LISTS
from pipeline.inputs.sources import Source
from pipeline.settings import Settings
from pipeline.storage import Place
from pipeline.terminal import path_text
from solver.notation import SIDES

_LACKS = {
    "--plies": "a game is not a position: pass --plies (20, all or last, say)",
    "--to-move": "the side to move is not given: pass --to-move",
    "-n": "N is not given: pass -n",
}


class Problem(NamedTuple):
    """A row of the `errors` table."""

    source: str
    record: int | None  # None: the file as a whole
    line: int | None
    message: str
    options: tuple[str, ...] = ()  # that would mend it

    def __str__(self) -> str:
        places = [f"{name} {at}" for name, at in (("record", self.record), ("line", self.line)) if at]
        return f"{', '.join([self.source, *places])}: {self.message}"


class Entry(NamedTuple):
    """A record that has all it needs to be asked about."""

    source: str
    record: int
    content: Position | Game
    n: int | None  # None where -n is given


class Entries(NamedTuple):
    """The same for consecutive positions."""

    source: str
    record: int  # the first
    content: Positions


def read_sources(sources: Iterable[Source], settings: Settings) -> Iterator[Entry | Entries | Problem]:
    name_lists: dict[
        Place, dict[str, Callable[[], BinaryIO]]
    ] = {}  # or a folder would be listed for each file
    for source in sources:
        name = path_text(source.name)
        document = Document(name, source.open, source.size, row_groups=source.row_groups)
        try:
            if document.suffix == ".wtb":
                folder = source.place.parent
                if folder not in name_lists:
                    name_lists[folder] = _name_lists(folder)
                document.beside = name_lists[folder]
            yield from _checked(formats.read(document), name, source.first_record, settings, set())
        except Unreadable as error:
            part = f" (in the rows from {source.first_record:,} on)" if source.row_groups else ""
            yield Problem(name, None, error.line, f"{error}{part}")
        except OSError as error:
            yield Problem(name, None, None, f"cannot be read: {error.strerror}")


def _name_lists(folder: Place) -> dict[str, Callable[[], BinaryIO]]:
    names = (entry.name for entry in folder.entries() if entry.kind == "file" and entry.name[0] != ".")
    return {name: (folder / name).open for name in names if name.lower().endswith(NAME_LISTS)}


def _checked(
    records: Iterable[Record], source: str, number: int, settings: Settings, told: set[tuple[str, ...]]
) -> Iterator[Entry | Entries | Problem]:
    for record in records:
        if isinstance(record, Positions):
            if complete := _completed(record, settings):
                yield Entries(source, number, complete)
            else:
                yield from _checked(record.singly(), source, number, settings, told)
            number += len(record.black)
            continue
        item = _checked_record(record, source, number, settings)
        number += 1
        if isinstance(item, Problem) and item.options:
            if item.options in told:  # the same options mend every such record, so one error is enough
                continue
            told.add(item.options)
        yield item


def _checked_record(
    record: Position | Game | Fault, source: str, number: int, settings: Settings
) -> Entry | Problem:
    if isinstance(record, Fault):
        return Problem(source, number, record.line, record.message)
    if isinstance(record, Position) and record.to_move is None:
        record = record._replace(to_move=settings.to_move)
    if options := _options_lacking(record, settings):
        advice = "; ".join(_LACKS[option] for option in options)
        return Problem(
            source, number, record.line, f"{advice}. This goes for every such record in the file", options
        )
    if isinstance(record, Position) and (option := _option_needed(record, settings)):
        raise Refused(f"{source}, record {number}, is a different question from this run's: {option}")
    try:
        return Entry(source, number, record, None if settings.n else read_n(record.n or ""))
    except Unreadable as error:
        return Problem(source, number, record.line, str(error))


def _completed(positions: Positions, settings: Settings) -> Positions | None:
    """With their sides filled in, if `_checked_record` would object to none of them."""
    to_move = positions.to_move
    if settings.to_move:
        to_move = np.where(to_move == UNSTATED, np.int8(SIDES.index(settings.to_move)), to_move)
    player = SIDES.index(settings.player) if settings.player else to_move
    sound = (to_move != UNSTATED) & ((positions.n != UNSTATED) | bool(settings.n))
    sound &= (positions.rules == UNSTATED) | (positions.rules == settings.passes)
    sound &= (positions.player == UNSTATED) | (positions.player == player)
    return positions._replace(to_move=to_move) if sound.all() else None


def _options_lacking(record: Position | Game, settings: Settings) -> tuple[str, ...]:
    lacking = {
        "--plies": isinstance(record, Game) and settings.plies is None,
        "--to-move": record.to_move is None,
        "-n": record.n is None and settings.n is None,
    }
    return tuple(option for option in lacking if lacking[option])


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
