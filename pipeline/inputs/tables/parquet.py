"""A table in Parquet, read by row group and by the columns that matter. Its size has no limit."""

import contextlib
import io
from collections.abc import Iterable, Iterator, Mapping
from itertools import zip_longest
from typing import BinaryIO

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ...files import StoragePath
from ...options.reading_choices import Choices
from ..document import MAX_LINE_LENGTH, Document
from ..records import Empty, ParseError, Record, excerpt
from .batches import flattened, read_batch
from .cells import cell_text
from .columns import SAMPLE_ROWS, find_layout
from .layout import Layout

NAME = "Parquet"

_BATCH_ROWS = 65_536
_BATCH_BYTES = 2**24
_SAMPLED_LENGTH = 400
# This stands for a cell that was not sampled, since a column that seemed blank would be watched.
_UNREAD = "?"
# A column may be one page, which is unpacked whole. So in one row group it may exceed only one of these.
_MOST_COLUMN_BYTES, _MOST_BYTES_PER_CELL = 128 * 2**20, 512


@contextlib.contextmanager
def _opened(stream: BinaryIO) -> Iterator[pq.ParquetFile]:
    """Open the file, and turn the errors that damage causes into a ParseError.

    Text is read as dictionaries, since a few bytes of Parquet can repeat a long value without end.
    """
    try:
        metadata = pq.read_metadata(stream)
        texts = [column.path for column in metadata.schema if column.physical_type == "BYTE_ARRAY"]
        yield pq.ParquetFile(
            stream, metadata=metadata, read_dictionary=texts, buffer_size=2**20, pre_buffer=False
        )
    except (pa.ArrowException, OSError, UnicodeDecodeError, OverflowError) as error:
        if getattr(error, "errno", None):
            raise
        raise ParseError(f"this is not a sound Parquet file: {str(error)[:200]}") from error


def row_group_sizes(place: StoragePath, choices: Choices) -> list[int]:
    """Return the number of rows in each group. The list is empty for an unsound file, which fails later."""
    try:
        with place.open() as stream, _opened(stream) as file:
            _layout(file, choices)
            return [file.metadata.row_group(at).num_rows for at in range(file.num_row_groups)]
    except (ParseError, OSError):
        return []


def _fields(file: pq.ParquetFile) -> list[pa.Field]:
    return list(flattened(pa.Table.from_batches([], file.schema_arrow)).schema)


def _oversized_columns(file: pq.ParquetFile, groups: Iterable[int]) -> set[str]:
    """Return the names of the columns that are too large to unpack in any of these row groups."""
    chunks = (
        file.metadata.row_group(group).column(at)
        for group in groups
        for at in range(file.metadata.num_columns)
    )
    paths = {
        chunk.path_in_schema
        for chunk in chunks
        if chunk.total_uncompressed_size > max(_MOST_COLUMN_BYTES, _MOST_BYTES_PER_CELL * chunk.num_values)
    }
    names = [field.name for field in _fields(file)] if paths else []
    return {name for name in names if any(f"{path}.".startswith(f"{name}.") for path in paths)}


def _layout(file: pq.ParquetFile, choices: Choices) -> Layout:
    if not file.metadata.num_rows:
        raise Empty("the file holds no board and no game")
    too_large, fields = _oversized_columns(file, range(min(file.num_row_groups, SAMPLE_ROWS))), _fields(file)
    samples = [[] if field.name in too_large else _sample(file, field) for field in fields]
    rows = list(zip_longest(*samples, fillvalue=_UNREAD)) or [(_UNREAD,) * len(fields)]
    return find_layout([field.name for field in fields], rows, choices)


def read(document: Document) -> Iterator[Record]:
    # Parquet is read from its end, to which a packed file cannot seek.
    is_in_memory = document.is_packed or document.is_small
    with io.BytesIO(document.data) if is_in_memory else document.open() as stream:
        yield from read_stream(stream, document)


def read_stream(stream: BinaryIO, document: Document) -> Iterator[Record]:
    with _opened(stream) as file:
        layout = _layout(file, document.choices)
        document.columns = str(layout)
        names = {at: layout.names[at] for at in layout.used}
        groups = document.row_groups or range(file.num_row_groups)
        if oversized := {*names.values()} & _oversized_columns(file, groups):
            name = min(oversized)
            raise ParseError(
                f"the column {excerpt(name)} unpacks to over {_MOST_COLUMN_BYTES >> 20} MiB in one row "
                f"group, at over {_MOST_BYTES_PER_CELL} bytes a cell; shorten them, or write smaller groups"
            )
        for group in groups:
            for batch in file.iter_batches(_BATCH_ROWS, [group], [*names.values()], use_threads=False):
                for cells in _in_slices({at: _column(batch, name) for at, name in names.items()}, layout):
                    yield from read_batch(layout, cells)


def _column(batch: pa.RecordBatch, name: str) -> pa.Array:
    rows = flattened(pa.Table.from_batches([batch]))
    if rows.column_names.count(name) > 1:
        raise ParseError(f"two columns are named {excerpt(name)}")
    return rows[name].chunk(0)


def _sample(file: pq.ParquetFile, field: pa.Field) -> list[str]:
    """Return the start of a column's first cells, or none if its type rules out a board, game or side."""
    if isinstance(field.type, pa.ListType | pa.LargeListType | pa.FixedSizeListType) or _is_flat(field.type):
        batch = next(file.iter_batches(SAMPLE_ROWS, columns=[field.name], use_threads=False))
        with contextlib.suppress(OverflowError, ValueError):  # Such values are no board, game or side.
            return [
                cell_text(cell.as_py())[:_SAMPLED_LENGTH] for cell in _as_bytes(_column(batch, field.name))
            ]
    return []


def _as_bytes(column: pa.Array) -> pa.Array:
    """Return a column of text as bytes, so that text which is not UTF-8 does not spoil the file."""
    if pa.types.is_dictionary(column.type) and pa.types.is_string(column.type.value_type):
        return pa.DictionaryArray.from_arrays(column.indices, column.dictionary.cast(pa.binary()))
    return column


def _in_slices(columns: Mapping[int, pa.Array], layout: Layout) -> Iterator[dict[int, pa.Array]]:
    """Yield the columns as trimmed text, in slices that are small enough however long the cells are."""
    coded = {
        at: pc.dictionary_encode(_as_bytes(each) if _is_flat(each.type) else _texts(each))
        for at, each in columns.items()
    }
    texts = {at: _texts(column.dictionary) for at, column in coded.items()}
    for at in texts.keys() - layout.roles.values():  # Such a column is only watched, so its start is enough.
        texts[at] = pc.utf8_slice_codeunits(texts[at], 0, _SAMPLED_LENGTH)
    longest = max(pc.max(pc.binary_length(each)).as_py() or 1 for each in texts.values())
    if longest > MAX_LINE_LENGTH:
        raise ParseError(f"a cell is longer than {MAX_LINE_LENGTH:,} characters")
    step = _BATCH_BYTES // longest
    for start in range(0, len(next(iter(coded.values()))), step):
        yield {
            at: texts[at].take(column.indices[start : start + step]).fill_null(pa.scalar(""))
            for at, column in coded.items()
        }


def _is_flat(column_type: pa.DataType) -> bool:
    tests = pa.types.is_dictionary, pa.types.is_integer, pa.types.is_boolean, pa.types.is_floating
    return any(test(column_type) for test in tests)


def _texts(values: pa.Array) -> pa.Array:
    """Return the values as trimmed text."""

    if pa.types.is_integer(values.type) or pa.types.is_binary(values.type) or pa.types.is_string(values.type):
        with contextlib.suppress(pa.ArrowInvalid):
            return pc.utf8_trim_whitespace(values.cast(pa.string()))
    try:
        return pa.array(map(cell_text, values.to_pylist()), pa.string())
    except (OverflowError, ValueError):  # Python has no such value, as with a date in the year 10,000.
        return values.cast(pa.string())
