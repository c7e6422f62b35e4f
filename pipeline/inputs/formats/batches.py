"""The rows of a table that is in memory as columns: as arrays where they are plain, and otherwise singly."""

from collections.abc import Iterator, Mapping

import pyarrow as pa

from pipeline.inputs.formats.bulk import read_columns, stretches
from pipeline.inputs.formats.cells import read_row
from pipeline.inputs.formats.records import Record, attempt


def read_batch(cells: Mapping[str, pa.Array]) -> Iterator[Record]:
    """The rows of a table that has no lines, from a column of trimmed text for each role."""

    def singly(span: slice) -> Iterator[Record]:
        for row in zip(*(column[span].to_pylist() for column in cells.values()), strict=True):
            yield attempt(None, read_row, None, dict(zip(cells, row, strict=True)))

    if "transcript" in cells:
        yield from singly(slice(None))
        return
    plain, positions = read_columns(cells)
    for span, is_run in stretches(plain):
        yield from [positions.cut(span)] if is_run else singly(span)
