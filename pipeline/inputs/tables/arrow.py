"""A table in one of Arrow's own two forms, as Feather and Hugging Face write them. It is read as Parquet."""

import io
from collections.abc import Iterator

import pyarrow as pa
import pyarrow.parquet as pq

from ..batch import Batch
from ..document import MAX_FILE_BYTES, Document, too_large
from ..records import ParseError
from . import parquet
from .arrays import without_views

NAME = "Arrow"


def read(document: Document) -> Iterator[Batch]:
    converted, size = io.BytesIO(), 0
    try:
        if document.start.startswith(b"ARROW1"):
            file = pa.ipc.open_file(document.data)
            batches = map(file.get_batch, range(file.num_record_batches))
        else:
            file = batches = pa.ipc.open_stream(document.data)
        with pq.ParquetWriter(
            converted, without_views(pa.Table.from_batches([], file.schema)).schema
        ) as writer:
            for batch in batches:
                if (size := size + batch.nbytes) > MAX_FILE_BYTES:
                    raise too_large(unpacked=True)
                batch.validate(full=True)
                writer.write_table(without_views(pa.Table.from_batches([batch])))
    except (pa.ArrowException, OSError) as error:
        raise ParseError(f"this is not a sound Arrow file: {str(error)[:200]}") from error
    return parquet.read_stream(converted, document)
