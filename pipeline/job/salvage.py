"""Bring into the store what only the tables know, or what format 1 stored.

Here each witness's claims are sorted by hash. `admission` then checks and compares each bucket's.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pipeline.arrays import values
from pipeline.job.claims import claims_of_moves, claims_of_positions
from pipeline.job.recall import in_groups
from pipeline.job.workspace import TaskContext
from pipeline.output.block_file import packed
from pipeline.output.format_1 import COMPLETE, read_old_store
from pipeline.output.parts import Damaged, Part, read_part
from pipeline.storage import StoragePath


class Testimony(NamedTuple):
    witness: str  # positions, moves, or one of format 1's stores: complete or journal
    files: list[str]
    rows: int
    damaged: bool


class Rules(NamedTuple):
    """Format 1 left these out of `moves`. They are the same for a whole run."""

    rules: str = "strict"
    player: str | None = None  # None: the side to move


def rules_of(positions: Sequence[Part]) -> Rules:
    found = Rules()
    try:
        for rows in (rows for part in positions for rows in read_part(part, ["to_move", "player", "rules"])):
            waiting = rows.filter(pc.not_equal(rows["to_move"], rows["player"]))["player"]
            found = Rules(rows["rules"][0].as_py(), waiting[0].as_py() if len(waiting) else None)
            if found.player:
                break
    except Damaged:
        pass
    return found


def testify(workspace: TaskContext, number: int, source: Part | StoragePath, rules: Rules) -> Testimony:
    witness = (
        source.table if isinstance(source, Part) else "complete" if source.name == COMPLETE else "journal"
    )
    files, count = list[str](), 0
    try:
        for rows in in_groups(_claims(source, rules), workspace.sizes.chunk):
            files.append(f"{number}-{len(files)}")
            count += len(rows)
            ordered = rows.take(np.argsort(values(rows, "hash")))
            workspace.file("claims", files[-1]).write(packed(ordered, "hash"), durable=False)
    except Damaged:
        return Testimony(witness, files, count, True)
    return Testimony(witness, files, count, False)


def _claims(source: Part | StoragePath, rules: Rules) -> Iterator[pa.Table]:
    if isinstance(source, StoragePath):
        yield from read_old_store(source)
        return
    for rows in read_part(source):
        if "rules" not in rows.column_names:
            rows = rows.append_column("rules", pa.repeat(pa.scalar(rules.rules, pa.string()), len(rows)))
            rows = rows.append_column(
                "player", pa.repeat(rules.player, len(rows)) if rules.player else rows["to_move"]
            )
        yield claims_of_positions(rows) if source.table == "positions" else claims_of_moves(rows)
