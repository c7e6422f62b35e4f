"""Rows that wait on disk until they are published."""

import os
from collections.abc import Iterator
from typing import IO

import pyarrow as pa


class Spool:
    def __init__(self, file: IO[bytes], schema: pa.Schema) -> None:
        self._file = file
        self._schema = schema
        self._spans: list[tuple[int, int]] = []
        self.rows = 0

    def append(self, batch: pa.RecordBatch) -> None:
        if batch.num_rows:
            start = self._file.seek(0, os.SEEK_END)
            self._spans.append((start, self._file.write(batch.serialize())))
            self.rows += batch.num_rows

    def __iter__(self) -> Iterator[pa.RecordBatch]:
        for start, size in self._spans:
            self._file.seek(start)
            yield pa.ipc.read_record_batch(pa.py_buffer(self._file.read(size)), self._schema)
