"""Write the public tables from a run's inputs and the answers so far."""

from collections import Counter

import pyarrow.compute as pc

from pipeline.folder import Folder
from pipeline.ingest import Inventory
from pipeline.tables import move_rows, position_rows


def publish(folder: Folder, inventory: Inventory) -> Counter[str]:
    """Returns the number of rows in `positions` with each status."""
    statuses: Counter[str] = Counter()
    with folder.writing("moves", "games", "errors", "positions") as writers:
        for asking in inventory.rows:
            questions = inventory.ledger.read(asking["question"].to_numpy())
            positions = position_rows(asking, questions)
            writers["positions"].write_batch(positions)
            writers["moves"].write_batch(
                move_rows(questions[asking["is_first"].to_numpy(zero_copy_only=False)])
            )
            statuses.update(
                {row["values"]: row["counts"] for row in pc.value_counts(positions["status"]).to_pylist()}
            )
        for table, spool in (("games", inventory.games), ("errors", inventory.errors)):
            for batch in spool:
                writers[table].write_batch(batch)
    return statuses
