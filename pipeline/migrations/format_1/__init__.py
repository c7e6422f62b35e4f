"""Format 1, of release 0.1.0, had no checksums, so its tables and its store must confirm each other."""

from functools import partial

from ...repair import about_doubts
from ...repair.extract import AnswerFile, Workspace, answers_of_part, extract
from ...tables.folder import Folder
from ...tables.parts import Part
from ...tables.state import FolderState
from .reconcile import reconcile
from .store import COMPLETE, delete_files, read_store, stores_in

__all__ = ["delete_files", "is_in", "migrate", "stores_in"]


def is_in(folder: Folder, state: FolderState) -> bool:
    return any(map(_is_unsealed, state.parts)) or bool(stores_in(folder))


def _is_unsealed(part: Part) -> bool:
    return part.state == "unsealed"


def migrate(folder: Folder, state: FolderState, work: Workspace) -> list[str]:
    """Add segments to the store, and return warnings for the user."""
    parts, stores = _parts_to_read(folder, state), stores_in(folder)
    files = [answers_of_part(folder, part) for part in parts]
    for place in stores:
        origin = "complete" if place.name == COMPLETE else "journal"
        files.append(AnswerFile(place, origin, partial(read_store, place)))
    buckets, damaged = extract(files, work)
    whole = {file.origin for file in files} - {file.origin for file in damaged}
    must_confirm = any(map(_is_unsealed, state.parts_of("positions")))
    doubted = work.pool.map(
        "migrate", reconcile, [(each, work.store, whole, must_confirm) for each in buckets]
    )
    # Any crash may have torn the end of a journal, so that is not worth a warning.
    warnings = [f"{file.place} is damaged" for file in damaged if file.origin != "journal"]
    return warnings + about_doubts(folder, sum(doubted))


def _parts_to_read(folder: Folder, state: FolderState) -> list[Part]:
    """Return the parts of `positions`, and those of `moves` that can be trusted.

    A killed run under other rules may have replaced `moves`, which in this format do not show the rules.
    """
    positions, moves = state.parts_of("positions"), state.parts_of("moves")
    if state.runs and any(map(_is_unsealed, moves)) and state.runs[-1]["rules"] != folder.run_rules.rules:
        moves = [part for part in moves if not _is_unsealed(part)]
    return [*positions, *moves]
