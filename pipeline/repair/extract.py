"""The answers that one file states, unchecked, and sorted by hash."""

from typing import Literal, NamedTuple, get_args

from ..files import StoragePath
from ..store.answers import merged
from ..store.shuffle import ScratchFiles
from ..tables.folder import Folder
from ..tables.parse_rows import answers_in_moves, answers_in_positions
from ..tables.parts import Part
from ..tables.schema import ANSWER
from .format_1 import COMPLETE, read_old_store

Origin = Literal["positions", "moves", "complete", "journal"]  # two tables, and format 1's two sorts of store
EXTRACTED = {origin: ScratchFiles(f"extracted-{origin}", ANSWER, "hash") for origin in get_args(Origin)}


class Extract(NamedTuple):
    place: StoragePath
    origin: Origin
    files: list[str]
    rows: int
    damaged: bool


def extract(
    folder: Folder, file: Part | StoragePath, scratch: StoragePath, number: int, most_rows: int
) -> Extract:
    origin: Origin
    if isinstance(file, StoragePath):
        place, origin, answers = (
            file,
            "complete" if file.name == COMPLETE else "journal",
            read_old_store(file),
        )
    elif file.table == "positions":
        place, origin, answers = file.place, "positions", map(answers_in_positions, folder.read(file))
    else:
        place, origin, answers = file.place, "moves", map(answers_in_moves, folder.read(file))
    return Extract(place, origin, *EXTRACTED[origin].spill(scratch, number, answers, most_rows, fold=merged))
