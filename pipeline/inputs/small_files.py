"""Read small OBF files as one text, since preparing to read a file takes far longer than reading a board.

A line as Edax writes it means the same whatever stands around it. Any other file is read by itself.
"""

from collections.abc import Iterable, Iterator
from itertools import islice

from ..options.reading_choices import Choices
from .batch import Batch, joined
from .document import Document
from .sources import Source
from .text import oneline

_FILES_AT_ONCE, _LARGEST_FILE = 1024, 2000


def read_together(sources: Iterable[Source], choices: Choices) -> Iterator[tuple[Source, Batch | None]]:
    """Yield each source with its records, or with None if it is still to be read."""
    remaining, is_usual = iter(sources), choices == Choices(keep=choices.keep)
    while group := list(islice(remaining, _FILES_AT_ONCE)):
        texts = [_plain_lines(source) if is_usual else [] for source in group]
        if not any(texts):
            yield from ((source, None) for source in group)
            continue
        document = Document.of_lines("", (f"{line}\n" for lines in texts for line in lines))
        batch, start = joined(list(oneline.read(document))), 0
        batch.rows["line"] = [number for lines in texts for number in range(1, len(lines) + 1)]
        for source, lines in zip(group, texts, strict=True):
            yield source, batch.take(slice(start, start + len(lines))) if lines else None
            start += len(lines)


def _plain_lines(source: Source) -> list[str]:
    """Return the lines of a small OBF file, if they are all as Edax writes them."""
    is_small = 0 < source.size <= _LARGEST_FILE and source.member is None and not source.is_stream
    if not is_small or not source.name.endswith(".obf"):
        return []
    try:
        data = source.place.read(0, _LARGEST_FILE + 1)
    except OSError:
        return []  # Reading it by itself will give the error its row.
    lines = [line.decode("latin-1") for line in data.splitlines()]
    return lines if len(data) <= _LARGEST_FILE and all(map(oneline.is_plain, lines)) else []
