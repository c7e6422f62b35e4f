"""Write the public tables from a run's inputs and the answers so far."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pipeline.job.ingest import Inventory
from pipeline.job.tables import move_rows, position_rows
from pipeline.store.folder import Folder
from pipeline.store.schema import SCHEMAS
from solver.questions import Goal, solved


def publish(folder: Folder, inventory: Inventory, given_up: Sequence[int]) -> Counter[str]:
    """Returns how many rows of `positions` have each status, and under "errors" that table's rows."""
    counts = Counter(errors=inventory.errors.rows)
    with folder.writing("moves", "games", "errors", "positions") as writers:
        for table, spool in (("games", inventory.games), ("errors", inventory.errors)):
            for batch in spool:
                writers[table].write_batch(batch)
        for asking in inventory.rows:
            numbers = asking["question"].to_numpy()
            questions = inventory.ledger.read(numbers)
            if (fatal := np.isin(numbers, given_up)).any():
                writers["errors"].write_batch(
                    _fatal_rows(asking.filter(fatal), questions["plies"][fatal].tolist())
                )
                counts["errors"] += int(fatal.sum())
            # A question that is merely not finished yet has no row: `bounded` means that time ran out.
            if not (concluded := solved(questions, Goal()) | questions["timed_out"]).all():
                asking, questions = asking.filter(concluded), questions[concluded]
            positions = position_rows(asking, questions, inventory.settings.goal)
            writers["positions"].write_batch(positions)
            writers["moves"].write_batch(
                move_rows(questions[asking["is_first"].to_numpy(zero_copy_only=False)])
            )
            counts.update(
                {row["values"]: row["counts"] for row in pc.value_counts(positions["status"]).to_pylist()}
            )
    return counts


def _fatal_rows(asking: pa.RecordBatch, plies: list[int]) -> pa.RecordBatch:
    rows = asking.to_pylist()
    for row, left in zip(rows, plies, strict=True):
        ply = "" if row["ply"] is None else f" at ply {row['ply']}"
        row["message"] = (
            f"N={(left + 1) // 2}{ply} killed its worker again and again; a rerun tries it once more"
        )
    return pa.RecordBatch.from_pylist(rows, SCHEMAS["errors"])
