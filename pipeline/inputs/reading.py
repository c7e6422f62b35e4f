"""One file's records, checked against the settings."""

import contextlib
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from ...solver.rules.notation import SIDES
from ..files import StoragePath
from ..kinds import KINDS, number_of
from ..options.settings import Settings
from ..options.table import PASSES, PLAYER, PLIES, TO_MOVE, N, Option
from ..support.errors import Mistaken
from ..support.terminal import path_text
from ..support.wording import either, joined_by, worded
from . import formats
from .annotations.hints import with_notes
from .file_filter import Handling
from .opening import Documents
from .partitions import notes_in
from .records import (
    MAX_TEXT_LENGTH,
    TEXT_FIELDS,
    UNSTATED,
    BadRecord,
    Doubt,
    Empty,
    Game,
    OfAnotherKind,
    ParseError,
    Position,
    Positions,
    Record,
    read_n,
)
from .sources import Source
from .tally import Tally

_PART_OF_MANY = re.compile(r"part[-.][0-9]")
LACKS = {PLIES: "a game is not a position", TO_MOVE: "the side to move is not given", N: "N is not given"}
_EXAMPLES = {PLIES: " (20, all or last, say)"}


class ErrorRow(NamedTuple):
    """A row of the `errors` table."""

    source: str
    record: int | None  # None: the file as a whole
    line: int | None
    message: str
    options: tuple[Option, ...] = ()  # that would mend it

    def __str__(self) -> str:
        places = [f"{name} {at}" for name, at in (("record", self.record), ("line", self.line)) if at]
        return worded("{}: {}", ", ".join([self.source, *places]), self.message)


class CheckedRecord(NamedTuple):
    """A record that has all it needs to be asked about."""

    source: str
    record: int
    content: Position | Game
    n: int | None  # None where -n is given


class CheckedPositions(NamedTuple):
    """The same for consecutive positions."""

    source: str
    record: int  # the first
    content: Positions


class Mismatch(NamedTuple):
    """A record states a value for an option, and the run has another."""

    fact: str
    advice: str


class OtherQuestion(Mistaken):
    def __init__(self, source: str, record: int, mismatch: Mismatch) -> None:
        template = "{}, record {}, is a different question from this run's: {}, so {}"
        super().__init__(worded(template, source, record, *mismatch))
        self.record, self.mismatch = record, mismatch


def checked(
    records: Iterable[Record], settings: Settings
) -> Iterator[CheckedRecord | CheckedPositions | ErrorRow]:
    """Of records that come from no file."""
    return _File(Source("", StoragePath("")), settings, Tally()).checked(records)


def read_sources(
    sources: Iterable[Source], settings: Settings, tally: Tally | None = None
) -> Iterator[CheckedRecord | CheckedPositions | ErrorRow]:
    with contextlib.closing(Documents()) as documents:
        for source in sources:
            yield from _File(source, settings, tally or Tally()).read(documents)


class _File:
    def __init__(self, source: Source, settings: Settings, tally: Tally) -> None:
        self._source, self._settings, self._tally = source, settings, tally
        self._name, self._number = path_text(source.name), source.first_record
        self._told: set[tuple[Option, ...]] = set()

    def read(self, documents: Documents) -> Iterator[CheckedRecord | CheckedPositions | ErrorRow]:
        source, document = self._source, None
        try:
            document = documents.of(source)
            document.choices = self._settings.choices
            if source.handling is Handling.TRY and not document.may_be_json:
                raise OfAnotherKind("this is not a table in JSON")
            notes = notes_in(
                self._name.rpartition("/")[0], tuple(document.choices.columns), document.choices.symbols
            )
            yield from self.checked(with_notes(formats.read(document), notes, "its folder's name"))
        except ParseError as error:
            if source.handling is Handling.TRY and (
                isinstance(error, OfAnotherKind)
                or (
                    document
                    and not (document.starts_as_json or isinstance(error, Doubt) or document.is_packed)
                )
            ):
                self._tally.skipped.add(self._name)
                return
            if isinstance(error, Empty) and _PART_OF_MANY.match(source.name.rpartition("/")[2]):
                return  # Spark and Dask write a part even for a share that has no rows
            part = f" (in the rows from {source.first_record:,} on)" if source.row_groups else ""
            yield ErrorRow(
                self._name,
                None,
                error.line,
                worded("{}{}", str(error), part),
                (error.option,) if isinstance(error, Doubt) else (),
            )
        except OSError as error:
            yield ErrorRow(self._name, None, None, f"cannot be read: {error.strerror}")
        if document and document.format and source.first_record == 1 < self._number:
            self._tally.formats[document.format] += 1
            self._tally.columns.update(filter(None, [document.columns]))

    def checked(self, records: Iterable[Record]) -> Iterator[CheckedRecord | CheckedPositions | ErrorRow]:
        for record in records:
            if not isinstance(record, Positions):
                item = self._checked_record(record)
                self._number += 1
                # The same options mend every such record, so one error is enough.
                if not (isinstance(item, ErrorRow) and item.options in self._told):
                    self._told.update([item.options] if isinstance(item, ErrorRow) and item.options else [])
                    yield item
            elif complete := self._completed(record):
                yield CheckedPositions(self._name, self._number, complete)
                self._number += len(record.black)
            else:
                yield from self.checked(record.singly())

    def _checked_record(self, record: Position | Game | BadRecord) -> CheckedRecord | ErrorRow:
        settings, place = self._settings, (self._name, self._number, record.line)
        if isinstance(record, BadRecord):
            return ErrorRow(*place, record.message)
        for name in TEXT_FIELDS:
            if len(getattr(record, name, None) or "") > MAX_TEXT_LENGTH:
                return ErrorRow(*place, f"its {name} is longer than {MAX_TEXT_LENGTH:,} characters")
        own_side = record.to_move
        if isinstance(record, Position) and own_side is None:
            side = settings.to_move or record.usual_side
            if record.unsure and (side is None or side != record.unsure.side):
                return ErrorRow(*place, record.unsure.message)
            record = record._replace(to_move=side)
        if options := _options_lacking(record, settings):
            advice = joined_by(
                "; ",
                (
                    worded("{}: pass {}{}", LACKS[each], each.name, _EXAMPLES.get(each, ""))
                    for each in options
                ),
            )
            return ErrorRow(
                *place, worded("{}. This goes for every such record in the file", advice), options
            )
        if mismatch := _mismatch(record, settings):
            raise OtherQuestion(self._name, self._number, mismatch)
        try:
            n = None if settings.n else read_n(record.n or "")
        except ParseError as error:
            return ErrorRow(*place, str(error))
        if isinstance(record, Position) and settings.to_move:
            self._tally.took_side += own_side is None
            self._tally.kept_side += record.to_move != settings.to_move
        return CheckedRecord(self._name, self._number, record, n)

    def _completed(self, positions: Positions) -> Positions | None:
        """With their sides filled in, if `_checked_record` would object to none of them."""
        settings, to_move = self._settings, positions.to_move
        if settings.to_move:
            to_move = np.where(to_move == UNSTATED, np.int8(SIDES.index(settings.to_move)), to_move)
        player = SIDES.index(settings.player) if settings.player else to_move
        sound = (to_move != UNSTATED) & ((positions.n != UNSTATED) | bool(settings.n))
        sound &= (positions.rules == UNSTATED) | (positions.rules == settings.passes)
        sound &= (positions.kind == UNSTATED) | (positions.kind == number_of(settings.kind))
        sound &= (positions.player == UNSTATED) | (positions.player == player)
        if not sound.all():
            return None
        if settings.to_move:
            self._tally.took_side += int((positions.to_move == UNSTATED).sum())
            self._tally.kept_side += int((to_move != SIDES.index(settings.to_move)).sum())
        return positions._replace(to_move=to_move)


def _options_lacking(record: Position | Game, settings: Settings) -> tuple[Option, ...]:
    lacking = {
        PLIES: isinstance(record, Game) and settings.plies is None,
        TO_MOVE: record.to_move is None,
        N: record.n is None and settings.n is None,
    }
    return tuple(option for option in lacking if lacking[option])


def _mismatch(record: Position | Game, settings: Settings) -> Mismatch | None:
    kind = settings.kind
    if record.kind and record.kind != kind.name:
        return Mismatch(f"its kind is {record.kind}", _advice(KINDS[record.kind].as_given, kind.switch))
    if record.rules and record.rules != settings.rules:
        needed = PASSES.name if record.rules == "passes" else ""
        return Mismatch(
            f"its rules are {record.rules}", _advice(needed, kind.switch if kind.always_passes else PASSES)
        )
    mover = record.to_move if isinstance(record, Position) else None
    if record.player and record.player != (settings.player or mover):
        needed = "" if record.player == mover else PLAYER.given(record.player)
        return Mismatch(f"its player is {record.player}", _advice(needed, PLAYER))
    return None


def _advice(needed: str, given: Option | None) -> str:
    """If no option is needed, then the one that was given is in the way."""
    if given and not needed:
        return worded("leave out {}", either(given.flag, given.keyword))
    return worded("pass {}", needed)
