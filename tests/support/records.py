"""What a file gives, record by record."""

from typing import NamedTuple

from discmax.pipeline.inputs.reading import read_sources
from discmax.solver.rules.notation import MOVE_NAMES, format_boards
from tests.support.running import source


class Found(NamedTuple):
    record: int
    line: int
    board: str
    to_move: str
    n: int | None
    label: str | None
    moves: str | None  # of a game


def records_in(path, settings):
    """Return a Found or an ErrorRow for each record, and the errors of the whole file."""
    items = []
    for checked in read_sources([source(path)], settings):
        batch, found = checked.batch, list(checked.errors)
        boards = format_boards(batch.rows["black"], batch.rows["white"])
        for at, row in enumerate(batch.rows):
            statement = batch.statements[row["statement"]]
            if statement.error:
                continue
            label = batch.details["label"][at] if "label" in batch.details else None
            moves = (
                "".join(MOVE_NAMES[move] for move in batch.details["moves"][at])
                if statement.is_game
                else None
            )
            n = int(statement.n) if statement.n else None
            place = checked.first_record + at, int(row["line"])
            found.append(Found(*place, boards[at].decode(), statement.to_move, n, label, moves))
        items += sorted(found, key=lambda item: item.record or 0)
    return items


def positions_in(path, settings):
    return [item for item in records_in(path, settings) if isinstance(item, Found)]
