"""Find the format of an input file, and pass the file to that format's reader.

A reader is a module in `text/`, `games/` or `tables/` with a `NAME` and `read(document)`, which yields
batches. One for a text format also has `recognises(line)`, and passes whatever text it does not use through
`annotations/remarks.py`. To add a format, write such a module and list it below.
"""

from collections.abc import Iterator
from functools import partial
from importlib import import_module
from types import ModuleType

from ..options.table import SYMBOLS
from ..support.wording import worded
from .annotations.notes import notes_of, with_notes
from .annotations.remarks import hint_in
from .batch import Batch, Statement, batch_of
from .document import Document, has_content
from .games import ggf, pgn, sgf, wthor
from .records import BadRecord, Doubt, Empty, OfAnotherKind, ParseError, excerpt
from .symbols.alphabet import alphabet_of, refuse_unknown_symbols
from .symbols.digits import judged
from .symbols.squares import NAME_THE_SYMBOLS
from .tables import delimited, json_table
from .tables.columns import NAME_THE_COLUMN
from .tables.header import find_chosen_header, find_header
from .text import contest, grid, oneline, transcript

PARQUET_SUFFIXES, PARQUET_START = (".parquet", ".pq"), b"PAR1"

_BY_START = {PARQUET_START: "parquet", b"ARROW1": "arrow", b"\xff" * 4: "arrow", b"\x93NUMPY": "npy"}
_EDAX_BOOK = b"XADEKOOB"

# One line that such a reader recognises decides the format.
_UNMISTAKABLE = (pgn, ggf)
# Of these, the one that recognises most lines reads the file. It makes an error of any other's line.
_BY_MAJORITY = (contest, oneline, transcript, grid)
_CHARACTERS_TO_LOOK_AT = 4000
_NOT_READ = dict.fromkeys((".xls", ".ods", ".xlsb"), "save it as .xlsx or CSV first")
_NOT_READ |= dict.fromkeys((".7z", ".rar", ".tar", ".tgz", ".npz"), "unpack it first")
_NOT_READ[".pzz"] = "they hold WTHOR's solitaires. Write those as boards, one to a line"


def read(document: Document) -> Iterator[Batch]:
    empty = True
    for batch in judged(_read_by_format(document)):
        if batch.size:
            empty = False
            yield batch
    if empty and document.row_groups is None:
        raise Empty("the file holds no board and no game")


def _read_by_format(document: Document) -> Iterator[Batch]:
    """Choose a reader by the file's first bytes or its suffix, and return its records.

    Readers that need large libraries are imported only when needed, so that `discmax solve` starts quickly.
    """
    suffix = document.suffix
    if suffix in _NOT_READ:
        raise ParseError(f"{suffix} files are not read; {_NOT_READ[suffix]}")
    if document.start.startswith(_EDAX_BOOK):
        raise ParseError("this is an Edax book; write its positions as text with Edax's `book export` first")
    by_start = next((name for start, name in _BY_START.items() if document.start.startswith(start)), None)
    if binary := by_start or (suffix in PARQUET_SUFFIXES and "parquet"):
        return _read_with(import_module(f".tables.{binary}", __package__), document)
    if suffix in (".xlsx", ".xlsm"):
        return _read_workbook(document)
    if suffix in (".wtb", *wthor.NAME_LISTS):
        return _read_with(wthor, document)
    return _read_text(document)


def _read_with(reader: ModuleType, document: Document, *arguments: object) -> Iterator[Batch]:
    document.format = reader.NAME
    return document.rounding.passing(reader.read(document, *arguments))


def _read_text(document: Document) -> Iterator[Batch]:
    document.encoding = document.encoding or sgf.encoding_of(document.start)
    if document.is_json:
        return _read_with(json_table, document)
    if not (lines := document.first_lines):
        is_blank = not any(piece.strip() for _, piece in document.pieces())
        raise Empty("the file is empty" if is_blank else "the file has only comments")
    # This spares the commonest files the tests below, which take longer than reading one board.
    has_choices = document.choices.columns or document.choices.symbols
    if not has_choices and all(oneline.is_plain(line) for _, line in lines):
        return _read_with(oneline, document)
    if sgf.recognises_start(next(document.pieces())[1][:_CHARACTERS_TO_LOOK_AT]):
        return _read_with(sgf, document)
    if reader := next((each for _, line in lines for each in _UNMISTAKABLE if each.recognises(line)), None):
        return _read_with(reader, document)
    names = [name for name in document.choices.columns.values() if name]
    if header := find_chosen_header(lines, names) or find_header(lines):
        return _read_with(delimited, document, *header)
    return _read_loose_boards(document)


def _respelt(document: Document) -> Iterator[str]:
    """Yield the lines with the user's symbols replaced by ours.

    A board in any other symbols raises Doubt, since some of them could be taken for ours.
    """
    alphabet = alphabet_of(document.choices.symbols)
    readers = (contest,) if alphabet.are_numbers else (contest, oneline, grid)
    for number, line in document.raw_lines():
        respelt = alphabet.respelt(line, may_be_contest=True)
        has_discs = not respelt and alphabet.has_discs(line)
        if has_discs and has_content(line.strip()) and any(each.recognises(line.strip()) for each in readers):
            raise Doubt(
                worded("this line has other symbols than those of {}, or too few", SYMBOLS.name),
                SYMBOLS,
                number,
            )
        yield (respelt or alphabet.respelt_remark(line)) + "\n"


def _read_loose_boards(whole: Document) -> Iterator[Batch]:
    """Read the boards or games of a text that is no table and has no marks of a format."""
    document = (
        Document.of_lines(whole.name, _respelt(whole), whole.choices) if whole.choices.symbols else whole
    )
    refuse_unknown_symbols(lines := document.first_lines)
    grid.refuse_blank_squares(lines)
    votes = {}
    for reader in _BY_MAJORITY:
        votes[reader] = sum(reader.recognises(line) for _, line in lines)
        if votes[reader] == len(lines):
            break
    if votes[reader := max(votes, key=votes.__getitem__)]:
        document.fields = whole.fields
        batches = _read_with(reader, document)
        whole.format = document.format
        return batches
    if document.suffix == ".json":
        return _read_with(json_table, whole)
    raise OfAnotherKind(
        worded(
            "found no board and no game in a format that discmax reads; the file begins {}. "
            "For a table pass {}; for boards in other symbols, {}",
            excerpt(lines[0][1]),
            NAME_THE_COLUMN,
            NAME_THE_SYMBOLS,
        ),
        lines[0][0],
    )


def _with_its_sheet_named(where: str, statement: Statement) -> Statement:
    return Statement(error=worded("{}{}", where, statement.error)) if statement.error else statement


def _read_workbook(document: Document) -> Iterator[Batch]:
    from .tables import xlsx

    found, hints = [], []
    for sheet in xlsx.sheets(document):
        sheet.fields = document.fields
        hints_in_title = hint_in(1, sheet.name, is_comment=True)
        try:
            found.append((sheet, _read_text(sheet), hints_in_title))
        except OfAnotherKind:  # This is a sheet of notes, which may speak of the others.
            hints += [
                each for number, line in sheet.lines() for each in hint_in(number, line, is_comment=True)
            ]
    document.format = "Excel"
    for sheet, batches, own in found:
        where = f"sheet {sheet.name!r}: " if len(found) > 1 else ""
        try:
            for batch in with_notes(batches, notes_of([*own, *hints])):
                yield batch.restated(partial(_with_its_sheet_named, where))
        except ParseError as error:
            if len(found) == 1:
                raise
            yield batch_of([BadRecord(error.line, worded("{}{}", where, str(error)))])
        document.columns = document.columns or sheet.columns
