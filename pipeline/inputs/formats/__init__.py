"""Readers of input files.

A reader is a module with a `NAME` and `read(document)`, which yields records. One for a text format also has
`recognises(line)`, and passes whatever text it does not use through `annotations`. To add a format, write
such a module and list it below.
"""

from collections.abc import Iterator
from itertools import islice
from types import ModuleType

from pipeline.inputs.formats import (
    delimited,
    ggf,
    grid,
    json_table,
    oneline,
    pgn,
    puzzle,
    sgf,
    transcript,
    wthor,
)
from pipeline.inputs.formats.annotations import hint_in
from pipeline.inputs.formats.document import Document
from pipeline.inputs.formats.hints import notes_of, with_notes
from pipeline.inputs.formats.records import BadRecord, Empty, OfAnotherKind, ParseError, Record
from pipeline.inputs.formats.squares import explain_symbols

PARQUET_SUFFIXES = (".parquet", ".pq")

_UNMISTAKABLE = (pgn, ggf)  # one line decides
# The one that knows most lines reads the file. Each makes an error of a line that is another's.
_BY_MAJORITY = (puzzle, oneline, transcript, grid)
_LINES_TO_LOOK_AT = 400  # a title of 200, and enough after it
_CHARACTERS_TO_LOOK_AT = 4000
_LONGEST_LINE_TO_LOOK_AT = 100_000
_NOT_READ = dict.fromkeys((".xls", ".ods", ".xlsb"), "save it as .xlsx or CSV")
_NOT_READ |= dict.fromkeys((".7z", ".rar", ".tar", ".tgz"), "unpack it")


def read(document: Document) -> Iterator[Record]:
    if document.suffix in _NOT_READ:
        raise ParseError(f"{document.suffix} files are not read; {_NOT_READ[document.suffix]} first")
    empty = True
    for record in _read_by_kind(document):
        empty = False
        yield record
    if empty and document.row_groups is None:
        raise Empty("the file holds no board and no game")


def _read_by_kind(document: Document) -> Iterator[Record]:
    """The readers that need large libraries are imported here, so that `discmax solve` starts quickly."""
    if document.suffix in PARQUET_SUFFIXES:
        from pipeline.inputs.formats import parquet

        return _read_with(parquet, document)
    if document.suffix in (".xlsx", ".xlsm"):
        return _read_workbook(document)
    return (
        _read_with(wthor, document)
        if document.suffix in (".wtb", *wthor.NAME_LISTS)
        else _read_text(document)
    )


def _read_with(reader: ModuleType, document: Document, *arguments: object) -> Iterator[Record]:
    document.format = reader.NAME
    records: Iterator[Record] = reader.read(document, *arguments)
    return records


def _read_text(document: Document) -> Iterator[Record]:
    if document.is_json:
        return _read_with(json_table, document)
    lines = [
        (number, line[:_LONGEST_LINE_TO_LOOK_AT])
        for number, line in islice(document.lines(), _LINES_TO_LOOK_AT)
    ]
    if not lines:
        is_blank = not any(piece.strip() for _, piece in document.pieces())
        raise Empty("the file is empty" if is_blank else "the file has only comments")
    if sgf.recognises_start(next(document.pieces())[1][:_CHARACTERS_TO_LOOK_AT]):
        return _read_with(sgf, document)
    if reader := next((each for _, line in lines for each in _UNMISTAKABLE if each.recognises(line)), None):
        return _read_with(reader, document)
    if header := delimited.find_header(lines):
        return _read_with(delimited, document, *header)
    votes = {each: sum(each.recognises(line) for _, line in lines) for each in _BY_MAJORITY}
    if votes[reader := max(votes, key=votes.__getitem__)]:
        return _read_with(reader, document)
    if document.suffix == ".json":
        return _read_with(json_table, document)
    cause = explain_symbols([line for _, line in lines])
    if cause:
        raise ParseError(cause, lines[0][0])
    raise OfAnotherKind("found no board and no game in a format that discmax reads", lines[0][0])


def _read_workbook(document: Document) -> Iterator[Record]:
    from pipeline.inputs.formats import xlsx

    found, hints = [], []
    for sheet in xlsx.sheets(document):
        hints_in_title = hint_in(1, sheet.name, is_comment=True)
        try:
            found.append((sheet, _read_text(sheet), hints_in_title))
        except OfAnotherKind:  # a sheet of notes, which may speak of the others
            hints += [
                each for number, line in sheet.lines() for each in hint_in(number, line, is_comment=True)
            ]
    document.format = "Excel"
    for sheet, records, own in found:
        where = f"sheet {sheet.name!r}: " if len(found) > 1 else ""
        try:
            for record in with_notes(records, notes_of([*own, *hints])):
                yield (
                    BadRecord(record.line, where + record.message)
                    if isinstance(record, BadRecord)
                    else record
                )
        except ParseError as error:
            if len(found) == 1:
                raise
            yield BadRecord(error.line, f"{where}{error}")
        document.columns = document.columns or sheet.columns
