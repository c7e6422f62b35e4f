"""Readers of input files.

A reader is a module with `read(document)`, which yields records. One for a text format also has
`recognises(line)`. To add a format, write such a module and list it below.
"""

from collections.abc import Iterator
from itertools import islice

from pipeline.inputs.formats import delimited, ggf, grid, oneline, pgn, puzzle, transcript, wthor
from pipeline.inputs.formats.document import Document
from pipeline.inputs.formats.records import Record, Unreadable

PARQUET_SUFFIXES = (".parquet", ".pq")

_UNMISTAKABLE = (pgn, ggf)  # one line decides
_BY_MAJORITY = (puzzle, oneline, transcript, grid)
_LINES_TO_LOOK_AT = 200
_PACKED = {".xlsx": "save it as CSV", ".xls": "save it as CSV", ".ods": "save it as CSV"}
_PACKED |= dict.fromkeys((".zip", ".gz", ".bz2", ".xz", ".7z", ".tar"), "unpack it")


def read(document: Document) -> Iterator[Record]:
    suffix = document.suffix
    if suffix in _PACKED:
        raise Unreadable(f"{suffix} files are not read; {_PACKED[suffix]} first")
    empty = True
    for record in _read_by_kind(document):
        empty = False
        yield record
    if empty and document.row_groups is None:
        raise Unreadable("the file holds no board and no game")


def _read_by_kind(document: Document) -> Iterator[Record]:
    if document.suffix in PARQUET_SUFFIXES:
        from pipeline.inputs.formats import parquet  # here, so that `discmax solve` starts quickly

        return parquet.read(document)
    return wthor.read(document) if document.suffix in (".wtb", *wthor.NAME_LISTS) else _read_text(document)


def _read_text(document: Document) -> Iterator[Record]:
    lines = list(islice(document.lines(), _LINES_TO_LOOK_AT))
    if not lines:
        raise Unreadable("the file is empty" if not document.text.strip() else "the file has only comments")
    reader = next((each for _, line in lines for each in _UNMISTAKABLE if each.recognises(line)), None)
    if not reader and (header := delimited.find_header(lines)):
        return delimited.read(document, *header)
    if not reader:
        votes = {each: sum(each.recognises(line) for _, line in lines) for each in _BY_MAJORITY}
        reader = max(votes, key=votes.__getitem__)
        if not votes[reader]:
            raise Unreadable("found no board and no game in a format that discmax reads", lines[0][0])
    records: Iterator[Record] = reader.read(document)
    return records
