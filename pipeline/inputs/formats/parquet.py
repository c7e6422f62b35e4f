"""A table in Parquet."""

from collections.abc import Iterator
from typing import Any

from pipeline.inputs.formats.columns import find_columns, read_row
from pipeline.inputs.formats.records import Document, Record, Unreadable, attempt

_SAMPLE = 50


def _text(value: Any) -> str:
    if isinstance(value, bytes):
        return value.decode("utf-8", "replace").strip()
    return "" if value is None else str(value).strip()


def read(document: Document) -> Iterator[Record]:
    import pyarrow as pa  # here, so that `discmax solve` starts quickly
    import pyarrow.parquet as pq

    columns = None
    try:
        for batch in pq.ParquetFile(pa.BufferReader(document.data)).iter_batches(8192):
            if columns is None:
                sample = zip(
                    *(map(_text, column[:_SAMPLE].to_pylist()) for column in batch.columns), strict=True
                )
                columns = find_columns(batch.schema.names, list(sample))
            for cells in zip(*(map(_text, batch[at].to_pylist()) for at in columns.values()), strict=True):
                yield attempt(None, read_row, None, dict(zip(columns, cells, strict=True)))
    except (pa.ArrowException, OSError, UnicodeDecodeError, OverflowError) as error:
        raise Unreadable(f"this is not a sound Parquet file: {str(error)[:200]}") from error
