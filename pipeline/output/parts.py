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

from pipeline.errors import Refused
from pipeline.output.block_file import CHECKSUM_BYTES, checksum
from pipeline.output.schema import FORMAT_VERSION, SCHEMAS, VERSION_KEY, schema_in
from pipeline.storage import StoragePath

ONLY_PART = "part-00000.parquet"
PART_NAME = re.compile(r"part-(00000|[0-9a-f]{8}-[0-9]{6})\.parquet")
BATCH_ROWS = 32_768

_MARK = b"discmax seal 2\n"
_SEAL = struct.Struct(
    f"<{len(_MARK)}sQ{CHECKSUM_BYTES}s{len(_MARK)}s"
)  # rows and checksum, between two marks
_MAGIC = b"PAR1"
_ENDING = 8  # the footer's length, and the magic
_FIRST_READ = 65_536
_WITH_STATISTICS = {"record", "ply", "n", "max_discs"}
UNSOUND = (pa.ArrowException, OSError, ValueError, KeyError)  # all that Arrow raises about a bad file


class Part(NamedTuple):
    place: StoragePath
    state: Literal["sealed", "unsealed", "damaged", "foreign"]  # format 1 has no seals
    version: int = FORMAT_VERSION
    rows: int = 0
    checksum: str = ""  # what the seal says; reading the part tests it

    @property
    def table(self) -> str:
        return self.place.parent.name

    @property
    def is_readable(self) -> bool:
        return self.state in ("sealed", "unsealed")


class Damaged(Refused):
    def __init__(self, place: StoragePath) -> None:
        super().__init__(place)
        self.place = place

    def __str__(self) -> str:
        return f"{self.place} is damaged. Run the job again, and it is written anew"


def part_name(generation: str, number: int, parts: int) -> str:
    """A table of one part keeps its name, so that one rename replaces it."""
    return ONLY_PART if parts == 1 else f"part-{generation}-{number:06}.parquet"


def check_version(place: StoragePath, version: int) -> None:
    if version > FORMAT_VERSION:
        raise Refused(f"{place} has the newer format {version}; upgrade discmax to open it")


def write_part(
    place: StoragePath, table: str, row_groups: Iterable[pa.Table], notes: Mapping[bytes, bytes] | None = None
) -> None:
    """There is at least one row group, if only an empty one. A text column may come as a dictionary."""
    sink, writer, rows = pa.BufferOutputStream(), None, 0
    for group in row_groups:
        writer = writer or pq.ParquetWriter(
            sink,
            group.schema,
            compression="zstd",
            store_schema=False,  # or a dictionary would read back as one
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
    place.write(b"".join([body, _seal(rows, body, footer), footer]))


def _footer_size(data: bytes | memoryview) -> int:
    return int.from_bytes(data[-_ENDING : -len(_MAGIC)], "little") + _ENDING


def _seal(rows: int, body: memoryview, footer: memoryview) -> bytes:
    return _SEAL.pack(_MARK, rows, checksum(body, footer, str(rows).encode()), _MARK)


def _seal_in(tail: bytes) -> tuple[int, bytes] | None:
    seal = tail[-_footer_size(tail) - _SEAL.size : -_footer_size(tail)]
    return _SEAL.unpack(seal)[1:3] if len(seal) == _SEAL.size and seal.count(_MARK) == 2 else None


def examine_part(place: StoragePath, table: str) -> Part:
    """Whose a file with one of our names is. As a rule this reads only its end."""
    tail = place.read(-_FIRST_READ)
    if _FIRST_READ < (needed := _footer_size(tail) + _SEAL.size) < 2**26:
        tail = place.read(-needed)
    if seal := _seal_in(tail):
        return Part(place, "sealed", FORMAT_VERSION, seal[0], seal[1].hex())
    if _MARK in tail:
        return Part(place, "damaged")
    try:
        file = pq.ParquetFile(pa.BufferReader(tail))
        schema, version = file.schema_arrow, int((file.metadata.metadata or {}).get(VERSION_KEY, 0))
    except UNSOUND:
        start = place.read(0, len(_MAGIC)).rstrip(b"\0")
        return Part(place, "damaged" if _MAGIC.startswith(start) or tail.endswith(_MAGIC) else "foreign")
    check_version(place, version)
    groups = file.metadata.num_row_groups
    as_we_wrote = not groups or file.metadata.row_group(0).column(0).compression == "ZSTD"
    if version == 1 and as_we_wrote and schema.equals(schema_in(1, table)):
        return Part(place, "unsealed", 1, file.metadata.num_rows)
    return Part(place, "foreign")


def _checked_bytes(place: StoragePath) -> bytes:
    data = place.read()
    view, footer = memoryview(data), _footer_size(data)
    seal = _seal_in(data)
    if (
        not seal
        or _seal(seal[0], view[: -footer - _SEAL.size], view[-footer:]) not in data[-footer - _SEAL.size :]
    ):
        raise Damaged(place)
    return data


def is_intact(part: Part) -> bool:
    try:
        return part.state == "unsealed" or bool(_checked_bytes(part.place))
    except Damaged:
        return False


def read_part(part: Part, columns: Sequence[str] | None = None) -> Iterator[pa.Table]:
    """Raises Damaged before the first row, or in format 1 wherever that shows."""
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
