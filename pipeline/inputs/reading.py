"""Read files, and number and check their records."""

import contextlib
import functools
import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ..options.keep import TEXT
from ..options.settings import Settings
from ..options.table import Option
from ..support.errors import Mistaken
from ..support.terminal import path_text
from ..support.wording import worded
from . import formats
from .annotations.notes import with_notes
from .batch import Batch, Statement, batch_of
from .checks import Mismatch, Verdict, verdict_on
from .document import Document
from .file_filter import Handling
from .kept_numbers import with_numbers
from .opening import Documents
from .partitions import details_in, notes_in, with_details
from .records import MAX_TEXT_LENGTH, TEXT_FIELDS, Doubt, Empty, OfAnotherKind, ParseError
from .small_files import read_together
from .sources import Source
from .tally import Tally
from .text import oneline

_PART_OF_MANY = re.compile(r"part[-.][0-9]")
_NO_RECORDS = batch_of([])
_READ_TOGETHER = Document("", io.BytesIO, format=oneline.NAME)  # This stands for such a file in the tally.


class ErrorRow(NamedTuple):
    """A row of the `errors` table."""

    source: str
    record: int | None  # None stands for the file as a whole.
    line: int | None
    message: str
    options: tuple[Option, ...] = ()  # These would mend it.

    def __str__(self) -> str:
        places = [f"{name} {at}" for name, at in (("record", self.record), ("line", self.line)) if at]
        return worded("{}: {}", ", ".join([self.source, *places]), self.message)


class Checked(NamedTuple):
    """Consecutive records of one source. Each has all that it needs to be asked about, or is an error."""

    source: str
    first_record: int
    batch: Batch
    errors: Sequence[ErrorRow] = ()
    characters: int = 0  # in its labels, names and kept values


class OtherQuestion(Mistaken):
    def __init__(self, source: str, record: int, mismatch: Mismatch) -> None:
        template = "{}, record {}, is a different question from this run's: {}, so {}"
        super().__init__(worded(template, source, record, *mismatch))
        self.record, self.mismatch = record, mismatch


def checked(batches: Iterable[Batch], settings: Settings) -> Iterator[Checked]:
    """Check records that come from no file."""
    return _Reader(settings, Tally()).checked("", 1, batches)


def read_sources(
    sources: Iterable[Source], settings: Settings, tally: Tally | None = None
) -> Iterator[Checked]:
    reader = _Reader(settings, tally or Tally())
    with contextlib.closing(Documents(settings.choices)) as documents:
        for source, batch in read_together(sources, settings.choices):
            yield from reader.read(source, documents, batch)


class _Reader:
    def __init__(self, settings: Settings, tally: Tally) -> None:
        self._tally, self._choices = tally, settings.choices
        self._kept_numbers = [kept for kept in settings.choices.keep if kept.type != TEXT]
        # This has the columns of text, each with the name by which an error calls it.
        self._texts = {name: name for name in TEXT_FIELDS}
        self._texts |= {kept.key: kept.name for kept in settings.choices.keep}
        # The files of a folder mostly state the same, so their verdicts are kept.
        self._verdict_on = functools.lru_cache(1024)(functools.partial(verdict_on, settings=settings))

    def read(self, source: Source, documents: Documents, batch: Batch | None) -> Iterator[Checked]:
        """`batch` has the source's records, if it was read together with other small files."""
        name, document, has_records = path_text(source.name), None, False
        try:
            if batch is None:
                document = documents.of(source)
                if source.handling is Handling.TRY and not document.may_be_json:
                    raise OfAnotherKind("this is not a table in JSON")
                batches = formats.read(document)
            else:
                document, batches = _READ_TOGETHER, iter([batch])
            folder = name.rpartition("/")[0]
            notes = notes_in(folder, tuple(self._choices.columns), self._choices.symbols)
            batches = with_notes(batches, notes, "its folder's name")
            if details := details_in(folder, self._choices, self._tally.fields):
                batches = (with_details(each, details) for each in batches)
            for each in self.checked(name, source.first_record, batches):
                has_records = True
                yield each
        except ParseError as error:
            if source.handling is Handling.TRY and _is_something_else(document, error):
                self._tally.skipped.add(name)
                return
            if isinstance(error, Empty) and _PART_OF_MANY.match(source.name.rpartition("/")[2]):
                return  # Spark and Dask write a part even for a share that has no rows.
            part = f" (in the rows from {source.first_record:,} on)" if source.row_groups else ""
            options = (error.option,) if isinstance(error, Doubt) else ()
            yield _failure(ErrorRow(name, None, error.line, worded("{}{}", str(error), part), options))
        except OSError as error:
            self._tally.unreadable += 1
            yield _failure(ErrorRow(name, None, None, f"cannot be read: {error.strerror}"))
        if document:
            self._tally.fields.add(document.fields)
        if document and has_records and source.first_record == 1:
            self._tally.count(document)

    def checked(self, name: str, first_record: int, batches: Iterable[Batch]) -> Iterator[Checked]:
        told: set[tuple[Option, ...]] = set()
        for batch in batches:
            batch, characters = _without_long_texts(batch, self._texts)
            for kept in self._kept_numbers:
                if kept.key in batch.details:
                    batch = with_numbers(batch, kept)
            verdicts = [self._verdict_on(statement) for statement in batch.statements]
            errors = []
            if any(each.statement.error or each.mismatch for each in verdicts):
                errors = list(_errors_in(name, first_record, batch, verdicts, told))
            if any(each.took_side or each.kept_side for each in verdicts):
                counts = np.bincount(batch.rows["statement"], minlength=len(verdicts)).tolist()
                for verdict, count in zip(verdicts, counts, strict=True):
                    self._tally.took_side += count if verdict.took_side else 0
                    self._tally.kept_side += count if verdict.kept_side else 0
            completed = Batch(batch.rows, [each.statement for each in verdicts], batch.details)
            yield Checked(name, first_record, completed, errors, characters)
            first_record += batch.size


def _is_something_else(document: Document | None, error: ParseError) -> bool:
    """Say whether a file that was only tried has turned out not to be meant as input."""
    if isinstance(error, OfAnotherKind):
        return True
    return document is not None and not (
        document.starts_as_json or isinstance(error, Doubt) or document.is_packed
    )


def _failure(error: ErrorRow) -> Checked:
    return Checked(error.source, 0, _NO_RECORDS, [error])


def _without_long_texts(batch: Batch, texts: Mapping[str, str]) -> tuple[Batch, int]:
    """Make an error of each record that has too long a text. Also return the characters that are left."""
    characters = 0
    for key, name in texts.items():
        if key not in batch.details:
            continue
        lengths = batch.lengths(key)
        if (too_long := lengths > MAX_TEXT_LENGTH).any():
            error = Statement(error=f"its {name} is longer than {MAX_TEXT_LENGTH:,} characters")
            batch = batch.restated_by(
                lambda own, is_long, error=error: error if is_long and not own.error else own, too_long
            )
            batch.details[key][too_long] = None  # That frees its memory.
        characters += int(lengths[~too_long].sum())
    return batch, characters


def _errors_in(
    name: str, first_record: int, batch: Batch, verdicts: Sequence[Verdict], told: set[tuple[Option, ...]]
) -> Iterator[ErrorRow]:
    """Raise OtherQuestion for a mismatch. `told` has the options that this file's errors have named."""
    numbers = batch.rows["statement"]
    faulty = np.flatnonzero(
        np.array([bool(each.statement.error or each.mismatch) for each in verdicts])[numbers]
    )
    for at, number, line in zip(
        faulty.tolist(), numbers[faulty].tolist(), batch.rows["line"][faulty].tolist(), strict=True
    ):
        verdict = verdicts[number]
        if verdict.mismatch:
            raise OtherQuestion(name, first_record + at, verdict.mismatch)
        # The same options mend every such record, so one error is enough.
        if verdict.options not in told:
            yield ErrorRow(
                name, first_record + at, line or None, verdict.statement.error or "", verdict.options
            )
        if verdict.options:
            told.add(verdict.options)
