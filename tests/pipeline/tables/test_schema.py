"""Other programs can read the tables."""

from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import discmax
from discmax.pipeline.tables.schema import SCHEMAS
from tests.support.running import ROOT, table

pytestmark = pytest.mark.usefixtures("here")


def test_the_tables_have_their_types_and_the_pages_that_most_readers_read():
    discmax.run(ROOT / "docs" / "games.txt", "out", "1,30", plies="10,50")
    kinds = {pa.int64(): "i", pa.float64(): "f", pa.bool_(): "b", pa.string(): "O"}
    for name in ("positions", "moves", "games"):
        rows = table("out", name)
        assert [each.kind for each in rows.dtypes] == [kinds[each] for each in SCHEMAS[name].types]
    assert table("out").max_discs.dtype == pd.Int64Dtype()
    part = Path("out/positions/part-00000.parquet")
    start = pq.read_metadata(part).row_group(0).column(0).data_page_offset
    assert part.read_bytes()[start : start + 2] == b"\x15\x00"  # the page's type: DATA_PAGE, not DATA_PAGE_V2
