"""Count the rows whose `loss` is still missing, because time ran out for the move played."""

import pyarrow as pa
import pyarrow.compute as pc

from ..support.terminal import counted

LOSS_COLUMNS = ["margin", "played", "loss"]


def count_without_loss(positions: pa.Table) -> int:
    is_due = pc.and_(positions["margin"].is_valid(), positions["played"].is_valid())
    return int(pc.sum(pc.and_(is_due, positions["loss"].is_null()), min_count=0).as_py())


def about_missing_losses(rows: int) -> list[str]:
    if not rows:
        return []
    return [
        f"No loss yet in {counted(rows, 'exact row')}: time ran out for the move played. "
        "`discmax resume` goes on."
    ]
