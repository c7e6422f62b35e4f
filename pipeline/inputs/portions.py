"""Cut the input into portions, one for each task: a file, many small files, or some Parquet row groups."""

from collections.abc import Iterator, Sequence

from ..options.settings import Settings
from .archives import LIKELY_RATIO, is_compressed
from .document import MAX_FILE_BYTES
from .formats import PARQUET_SUFFIXES
from .sources import Source
from .tables import parquet

_BYTES_PER_RECORD = 64  # about an OBF line, or a WTHOR game
_RECORDS_PER_OPENING = 16  # Opening a file costs about as much as reading so many records.
_WORTH_SPLITTING = 2**22  # bytes of Parquet


def _likely_size(source: Source) -> int:
    if source.size > MAX_FILE_BYTES and not source.name.lower().endswith(PARQUET_SUFFIXES):
        return 0  # The file will be refused.
    return source.size * (LIKELY_RATIO if is_compressed(source.name) else 1)


def likely_rows(sources: Sequence[Source], settings: Settings) -> int:
    """Guess the number of rows from the files' sizes, taking every record for a position."""
    return sum(map(_likely_size, sources)) // _BYTES_PER_RECORD * settings.rows_per_position


def portions_of(sources: Sequence[Source], settings: Settings, rows: int) -> list[list[Source]]:
    """Return portions in input order, each of about `rows` rows if files can be cut or grouped to that."""
    most = max(rows // settings.rows_per_game, 1)
    portions: list[list[Source]] = []
    room = 0
    for source, records in (piece for whole in sources for piece in _pieces(whole, most, settings)):
        # A piece of a file goes alone, so that a rerun can read that file without its neighbours.
        if records > room or source.row_groups:
            portions.append([])
            room = 0 if source.row_groups else most
        portions[-1].append(source)
        room -= records
    return portions


def _pieces(source: Source, most: int, settings: Settings) -> Iterator[tuple[Source, int]]:
    """Yield the source, or runs of its row groups, each with its number of records, known or guessed."""
    is_large = source.size > _WORTH_SPLITTING and not source.member
    if not is_large or not (sizes := parquet.row_group_sizes(source.place, settings.choices)):
        yield source, _likely_size(source) // _BYTES_PER_RECORD + _RECORDS_PER_OPENING
        return
    start, first_record, records = 0, 1, 0
    for stop, size in enumerate(sizes, 1):
        records += size
        if stop == len(sizes) or records + sizes[stop] > most:
            yield source._replace(row_groups=range(start, stop), first_record=first_record), records + 1
            start, first_record, records = stop, first_record + records, 0
