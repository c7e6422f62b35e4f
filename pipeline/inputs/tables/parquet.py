"""A table in Parquet, read by row group and by the columns that matter. Its size has no limit."""

import contextlib
import io
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice, zip_longest
from typing import BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ...files import StoragePath
from ...options.reading_choices import Choices
from ..batch import Batch
from ..document import MAX_LINE_LENGTH, Document
from ..records import Empty, ParseError, excerpt
from ..symbols.digits import PLANES, BadSquare, discs_in, is_boards
from .arrays import board_column, flattened
from .cells import as_json, cell_text
from .columns import SAMPLE_ROWS, find_layout
from .layout import Layout
from .rows import TableReader

NAME = "Parquet"

_BATCH_ROWS = 65_536
_BATCH_BYTES = 2**24
_SAMPLED_LENGTH = 400
_TEXT_TYPES = (pa.string(), pa.large_string(), pa.binary(), pa.large_binary())
_SHARED_PREFIXES = "DELTA_BYTE_ARRAY"
_DELTAS = {_SHARED_PREFIXES, "DELTA_LENGTH_BYTE_ARRAY"}
# This stands for a cell that was not sampled, since a column that seemed blank would be watched.
_UNREAD = "?"
# A column may be one page, which is unpacked whole. So in one row group it may exceed only one of these.
_MOST_COLUMN_BYTES, _MOST_BYTES_PER_CELL = 128 * 2**20, 512


@contextlib.contextmanager
def _opened(stream: BinaryIO) -> Iterator[pq.ParquetFile]:
    """Open the file, and turn the errors that damage causes into a ParseError.

    Text is read as dictionaries, since a few bytes of Parquet can repeat a long value without end.
    Arrow cannot do that for the delta encodings, for which `_batches` bounds the memory instead.
    """
    try:
        metadata = pq.read_metadata(stream)
        in_deltas = {chunk.path_in_schema for chunk in _chunks(metadata) if _DELTAS & {*chunk.encodings}}
        texts = [
            column.path
            for column in metadata.schema
            if column.physical_type == "BYTE_ARRAY" and column.path not in in_deltas
        ]
        yield pq.ParquetFile(
            stream, metadata=metadata, read_dictionary=texts, buffer_size=2**20, pre_buffer=False
        )
    except (pa.ArrowException, OSError, UnicodeDecodeError, OverflowError) as error:
        if getattr(error, "errno", None):
            raise
        raise ParseError(f"this is not a sound Parquet file: {str(error)[:200]}") from error


def _chunks(
    metadata: pq.FileMetaData, groups: Iterable[int] | None = None
) -> Iterator[pq.ColumnChunkMetaData]:
    """Yield each column's part of each of these row groups, or of all."""
    for group in map(metadata.row_group, range(metadata.num_row_groups) if groups is None else groups):
        yield from map(group.column, range(metadata.num_columns))


def _batches(
    file: pq.ParquetFile, group: int, names: Sequence[str], most_rows: int = _BATCH_ROWS
) -> Iterator[pa.Table]:
    """Yield these columns of a row group, in parts that fit in memory."""
    # In this encoding each value may repeat the one before, which may be as long as the whole column.
    longest = sum(
        chunk.total_uncompressed_size
        for chunk in _chunks(file.metadata, [group])
        if _SHARED_PREFIXES in chunk.encodings
        and any(f"{chunk.path_in_schema}.".startswith(f"{name}.") for name in names)
    )
    rows_at_once = min(max(_MOST_COLUMN_BYTES // max(longest, 1), 1), most_rows)
    waiting, rows, size = [], 0, 0
    for batch in file.iter_batches(rows_at_once, [group], names, use_threads=False):
        waiting.append(batch)
        rows, size = rows + len(batch), size + batch.get_total_buffer_size()
        if rows >= most_rows or size >= _BATCH_BYTES:
            yield pa.Table.from_batches(waiting)
            waiting, rows, size = [], 0, 0
    if waiting:
        yield pa.Table.from_batches(waiting)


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
    paths = {
        chunk.path_in_schema
        for chunk in _chunks(file.metadata, groups)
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


def read(document: Document) -> Iterator[Batch]:
    # Parquet is read from its end, to which a packed file cannot seek.
    is_in_memory = document.is_packed or document.is_small
    with io.BytesIO(document.data) if is_in_memory else document.open() as stream:
        yield from read_stream(stream, document)


def read_stream(stream: BinaryIO, document: Document) -> Iterator[Batch]:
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
        reader = TableReader(layout, document)
        for group in groups:
            for batch in _batches(file, group, [*names.values()]):
                for cells in _in_slices({at: _column(batch, name) for at, name in names.items()}, layout):
                    yield from reader.read(cells).until_the_doubt()


def _column(batch: pa.Table, name: str) -> pa.Array:
    rows = flattened(batch)
    if rows.column_names.count(name) > 1:
        raise ParseError(f"two columns are named {excerpt(name)}")
    return rows[name].chunk(0) if rows[name].num_chunks == 1 else rows[name].combine_chunks()


def _sample(file: pq.ParquetFile, field: pa.Field) -> list[str]:
    """Return the start of a column's first cells, or none if its type rules out a board, game or side."""
    if _is_a_list(field.type) or _is_flat(field.type):
        batches = (
            each
            for group in range(file.num_row_groups)
            for each in _batches(file, group, [field.name], SAMPLE_ROWS)
        )
        with contextlib.suppress(OverflowError, ValueError):  # Such values are no board, game or side.
            cells = (cell for batch in batches for cell in _as_bytes(_column(batch, field.name)))
            return [cell_text(cell.as_py())[:_SAMPLED_LENGTH] for cell in islice(cells, SAMPLE_ROWS)]
    return []


def _as_bytes(column: pa.Array) -> pa.Array:
    """Return a column of text as bytes, so that text which is not UTF-8 does not spoil the file."""
    if pa.types.is_dictionary(column.type) and pa.types.is_string(column.type.value_type):
        return pa.DictionaryArray.from_arrays(column.indices, column.dictionary.cast(pa.binary()))
    return column.cast(pa.large_binary()) if column.type in (pa.string(), pa.large_string()) else column


def _in_slices(columns: Mapping[int, pa.Array], layout: Layout) -> Iterator[dict[int, list[str]]]:
    """Yield the columns as trimmed text, in slices that are small enough however long the cells are."""
    only_kept = set(layout.kept.values()) - set(layout.roles.values())
    coded = {at: pc.dictionary_encode(_flat(each, at in only_kept)) for at, each in columns.items()}
    texts = {at: _texts(column.dictionary) for at, column in coded.items()}
    # Any other column is only watched, so its start is enough.
    for at in texts.keys() - layout.roles.values() - only_kept:
        texts[at] = pc.utf8_slice_codeunits(texts[at], 0, _SAMPLED_LENGTH)
    longest = max(pc.max(pc.binary_length(each)).as_py() or 1 for each in texts.values())
    if longest > MAX_LINE_LENGTH:
        raise ParseError(f"a cell is longer than {MAX_LINE_LENGTH:,} characters")
    step = _BATCH_BYTES // longest
    for start in range(0, len(next(iter(coded.values()))), step):
        yield {
            at: texts[at]
            .take(column.indices[start : start + step])
            .fill_null(pa.scalar(""))
            .to_numpy(zero_copy_only=False)
            .tolist()
            for at, column in coded.items()
        }


def _flat(column: pa.Array, is_kept: bool) -> pa.Array:
    if _is_flat(column.type):
        return _as_bytes(column)
    if is_kept and pa.types.is_nested(column.type):
        return pa.array([None if each is None else as_json(each) for each in column.to_pylist()], pa.string())
    return _texts(column)


def _is_a_list(column_type: pa.DataType) -> bool:
    return isinstance(column_type, pa.ListType | pa.LargeListType | pa.FixedSizeListType)


def _is_flat(column_type: pa.DataType) -> bool:
    if column_type in _TEXT_TYPES:
        return True
    tests = pa.types.is_dictionary, pa.types.is_integer, pa.types.is_boolean, pa.types.is_floating
    return any(test(column_type) for test in tests)


def _texts(values: pa.Array) -> pa.Array:
    """Return the values as trimmed text."""
    if (boards := _boards_in_lists(values)) is not None:
        return boards
    if pa.types.is_integer(values.type) or values.type in _TEXT_TYPES:
        with contextlib.suppress(pa.ArrowInvalid):
            return pc.utf8_trim_whitespace(values.cast(pa.string()))
    try:
        return pa.array(map(cell_text, values.to_pylist()), pa.string())
    except (OverflowError, ValueError):  # Python has no such value, as with a date in the year 10,000.
        return values.cast(pa.string())


def _boards_in_lists(lists: pa.Array) -> pa.Array | None:
    """Return what `cell_text` makes of each list, if all are boards of single digits, or all are planes."""
    numbers, shape = lists, [len(lists)]
    while _is_a_list(numbers.type):
        lengths = pc.list_value_length(numbers).unique().to_pylist()
        if len(lengths) != 1 or not lengths[0]:
            return None
        numbers, shape = numbers.flatten(), [*shape, *lengths]
    if not is_boards(tuple(shape)) or numbers.null_count:
        return None
    array = numbers.to_numpy(zero_copy_only=False).reshape(shape)
    if array.shape[1:] == PLANES and array.dtype.kind in "biuf":
        with contextlib.suppress(BadSquare):
            return board_column(*discs_in(array, ()))
    elif array.dtype.kind in "iuf" and ((array >= 0) & (array <= 9) & (array == array.round())).all():
        return pa.array((array.astype(np.uint8) + ord("0")).reshape(-1, 64).view("S64").ravel()).cast(
            pa.string()
        )
    return None
