"""A block file notices any damage, and gives the rows that are whole."""

from pathlib import Path

import pyarrow as pa

from discmax.pipeline.files import StoragePath
from discmax.pipeline.store.block_file import SortedBlockFile, encode_blocks


def test_every_bit_of_a_block_file_is_checked(here):
    rows = pa.table({"hash": pa.array(range(0, 60, 2), pa.uint64()), "text": list(map(str, range(30)))})
    whole, place = encode_blocks(rows, "hash", block_rows=10), StoragePath.of("file")
    for at in range(len(whole)):
        Path("file").write_bytes(whole[:at] + bytes([whole[at] ^ (1 << at % 8)]) + whole[at + 1 :])
        file = SortedBlockFile(place, rows.schema, "hash")
        file.check_last_index()
        found = file.read().to_pylist()
        assert file.damaged
        assert len(found) >= 20
        assert all(row in rows.to_pylist() for row in found)
    Path("file").write_bytes(whole)
    assert SortedBlockFile(place, rows.schema, "hash").read(range(17, 43))["hash"].to_pylist() == list(
        range(18, 43, 2)
    )
