"""Stage 1, for the tables that are there already: which questions their rows ask."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from pipeline.arrays import values
from pipeline.job.claims import asked_by
from pipeline.job.workspace import OLD_KEY, TaskContext
from pipeline.output.block_file import packed
from pipeline.output.parts import Damaged, Part, is_intact, read_part
from pipeline.output.schema import KEY

_COLUMNS = ["source", "ply", "board", "to_move", "player", "n", "rules", "nodes"]


class Recalled(NamedTuple):
    files: list[str]
    rows: int
    sources: set[str]
    damaged: bool


def in_groups(batches: Iterable[pa.Table], rows: int) -> Iterator[pa.Table]:
    """Tables of about `rows` rows. If `batches` break off, so do these, after the last sound row."""
    waiting: list[pa.Table] = []
    try:
        for batch in batches:
            waiting.append(batch)
            if sum(map(len, waiting)) >= rows:
                yield pa.concat_tables(waiting)
                waiting = []
    except Damaged:
        yield from [pa.concat_tables(waiting)] if waiting else []
        raise
    yield from [pa.concat_tables(waiting)] if waiting else []


def recall_part(workspace: TaskContext, number: int, part: Part) -> Recalled:
    """A part of another table than `positions` is only checked."""
    if part.table != "positions":
        return Recalled([], 0, set(), not is_intact(part))
    files, count, sources = list[str](), 0, set[str]()
    try:
        for rows in in_groups(map(_with_keys, read_part(part, _COLUMNS)), workspace.sizes.chunk):
            files.append(f"{number}-{len(files)}")
            count += len(rows)
            sources.update(rows["source"].unique().drop_null().to_pylist())
            workspace.file("old", files[-1]).write(packed(_counted(rows), "hash"), durable=False)
    except Damaged:
        return Recalled(files, count, sources, True)
    return Recalled(files, count, sources, False)


def _with_keys(rows: pa.Table) -> pa.Table:
    rows, keys = asked_by(rows)
    columns = {name: keys[name] for name in KEY.names} | {name: rows[name] for name in ("source", "ply")}
    return pa.table(columns | {"rows": np.ones(len(rows), int), "nodes": rows["nodes"].fill_null(0)}, OLD_KEY)


def _counted(rows: pa.Table) -> pa.Table:
    """Sorted by hash. Repeats are folded, so that one common question cannot swell its bucket."""
    hashes = np.sort(values(rows, "hash"))
    if (hashes[1:] == hashes[:-1]).any():
        groups = rows.group_by([*KEY.names, "source", "ply"], use_threads=False)
        rows = groups.aggregate([("rows", "sum"), ("nodes", "max")]).rename_columns(OLD_KEY.names)
    return rows.take(np.argsort(values(rows, "hash")))
