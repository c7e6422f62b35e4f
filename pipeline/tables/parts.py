"""The Parquet files of a table, and the seal by which each shows that it is as discmax wrote it.

The seal stands just before the footer, where Parquet readers never look. A program that saves the file anew
drops it, and damage breaks its checksum, so the two can be told apart with no other file's help.
"""

import re
import struct
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from ..files import StoragePath
from ..store.block_file import CHECKSUM_BYTES, checksum
from ..store.schema import FORMAT_VERSION, check_version
from ..support.errors import Damaged
from .schema import SCHEMAS, VERSION_KEY, schema_in

BATCH_ROWS = 32_768

# An earlier release takes a part whose mark it knows for its own, so each format has another.
_MARK = b"discmax seal %d\n"
_ANY_MARK = re.compile(rb"discmax seal ([0-9])\n")
_SEAL = struct.Struct(f"<15sQ{CHECKSUM_BYTES}s15s")  # the rows and the checksum, between two marks
_MAGIC = b"PAR1"
_ENDING = 8  # the footer's length, and the magic
_FIRST_READ = 65_536
_WITH_STATISTICS = {"record", "ply", "n", "max_discs"}
UNSOUND = (pa.ArrowException, OSError, ValueError, KeyError)  # all that Arrow raises about a bad file


class Part(NamedTuple):
    place: StoragePath
    state: Literal["sealed", "unsealed", "damaged", "foreign"]  # Format 1 has no seals.
    version: int = FORMAT_VERSION
    rows: int = 0
    checksum: str = ""  # what the seal says; reading the part tests it

    @property
    def table(self) -> str:
        return self.place.parent.name

    @property
    def is_readable(self) -> bool:
        return self.state in ("sealed", "unsealed")


def write_part(
    place: StoragePath, table: str, row_groups: Iterable[pa.Table], notes: Mapping[bytes, bytes] | None = None
) -> Part:
    """Write and seal a part.

    There must be at least one row group, if only an empty one. A text column may come as a dictionary.
    `notes` are added to the table's usual metadata, or replace some of it.
    """
    sink, writer, rows = pa.BufferOutputStream(), None, 0
    for group in row_groups:
        writer = writer or pq.ParquetWriter(
            sink,
            group.schema,
            compression="zstd",
            data_page_version="1.0",  # Most readers can read this version.
            store_schema=False,  # Otherwise a dictionary column would be read back as a dictionary.
            write_statistics=sorted(_WITH_STATISTICS.intersection(group.column_names)),
            dictionary_pagesize_limit=2**23,
            write_batch_size=BATCH_ROWS,
        )
        writer.write_table(group)
        rows += len(group)
    assert writer
    writer.add_key_value_metadata({**SCHEMAS[table].metadata, **(notes or {})})
    writer.close()
    data = memoryview(sink.getvalue())
    body, footer = data[: -_footer_size(data)], data[-_footer_size(data) :]
    mark, digest = _MARK % FORMAT_VERSION, _checksum(rows, body, footer)
    place.write(b"".join([body, _SEAL.pack(mark, rows, digest, mark), footer]))
    return Part(place, "sealed", FORMAT_VERSION, rows, digest.hex())


def _footer_size(data: bytes | memoryview) -> int:
    return int.from_bytes(data[-_ENDING : -len(_MAGIC)], "little") + _ENDING


def _checksum(rows: int, body: memoryview, footer: memoryview) -> bytes:
    return checksum(body, footer, str(rows).encode())


class _Seal(NamedTuple):
    version: int
    rows: int
    checksum: bytes


def _seal_in(tail: bytes) -> _Seal | None:
    data = tail[-_footer_size(tail) - _SEAL.size : -_footer_size(tail)]
    if len(data) < _SEAL.size:
        return None
    first_mark, rows, stored, last_mark = _SEAL.unpack(data)
    mark = _ANY_MARK.fullmatch(first_mark)
    return _Seal(int(mark[1]), rows, stored) if mark and first_mark == last_mark else None


def examine_part(place: StoragePath, table: str) -> Part:
    """Find out whose a file with one of our names is, as a rule from its end alone. Refuse a newer format."""
    tail = place.read(-_FIRST_READ)
    if _FIRST_READ < (needed := _footer_size(tail) + _SEAL.size) < 2**26:
        tail = place.read(-needed)
    try:
        file = pq.ParquetFile(pa.BufferReader(tail))
        schema, version = file.schema_arrow, int((file.metadata.metadata or {}).get(VERSION_KEY, 0))
    except UNSOUND:
        start = place.read(0, len(_MAGIC)).rstrip(b"\0")
        was_ours = _ANY_MARK.search(tail) or _MAGIC.startswith(start) or tail.endswith(_MAGIC)
        return Part(place, "damaged" if was_ours else "foreign")
    seal = _seal_in(tail)
    check_version(place, max(version, seal.version if seal else 0))
    if seal:
        return Part(place, "sealed", seal.version, seal.rows, seal.checksum.hex())
    if _ANY_MARK.search(tail):
        return Part(place, "damaged")
    groups = file.metadata.num_row_groups
    as_we_wrote = not groups or file.metadata.row_group(0).column(0).compression == "ZSTD"
    if version == 1 and as_we_wrote and schema.equals(schema_in(1, table)):
        return Part(place, "unsealed", 1, file.metadata.num_rows)
    return Part(place, "foreign")


def _checked_bytes(place: StoragePath) -> bytes:
    data = place.read()
    view, footer, seal = memoryview(data), _footer_size(data), _seal_in(data)
    if not seal or seal.checksum != _checksum(seal.rows, view[: -footer - _SEAL.size], view[-footer:]):
        raise Damaged(place)
    return data


def is_intact(part: Part) -> bool:
    try:
        return part.state == "unsealed" or bool(_checked_bytes(part.place))
    except Damaged:
        return False


def read_part(part: Part, columns: Sequence[str] | None = None) -> Iterator[pa.Table]:
    """Yield a part's rows. Raise Damaged before the first, or in format 1 wherever the damage shows."""
    with (
        pa.BufferReader(_checked_bytes(part.place)) if part.state == "sealed" else part.place.open() as source
    ):
        try:
            file = pq.ParquetFile(source, buffer_size=2**20, pre_buffer=False)
            for batch in file.iter_batches(BATCH_ROWS, columns=columns, use_threads=False):
                if part.state == "unsealed":
                    batch.validate(full=True)
                yield pa.Table.from_batches([batch])
        except UNSOUND as error:
            if getattr(error, "errno", None):
                raise
            raise Damaged(part.place) from error
