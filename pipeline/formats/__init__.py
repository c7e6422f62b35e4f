"""Readers of input files. Each is a module with `read(document)`, which yields records."""

from collections.abc import Iterator
from itertools import islice

from pipeline.formats import oneline, puzzle
from pipeline.formats.records import Document, Record, Unreadable

# The first line that one of these recognises decides what a text file is.
_BY_CONTENT = (puzzle, oneline)
_LINES_TO_LOOK_AT = 200


def read(document: Document) -> Iterator[Record]:
    lines = list(islice(document.lines(), _LINES_TO_LOOK_AT))
    if not lines:
        raise Unreadable("the file is empty" if not document.text.strip() else "the file has only comments")
    for _, line in lines:
        for reader in _BY_CONTENT:
            if reader.recognises(line):
                records: Iterator[Record] = reader.read(document)
                return records
    raise Unreadable("found no board in a format that discmax reads", lines[0][0])
