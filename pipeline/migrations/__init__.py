"""Bring the answers that earlier releases stored into today's store.

A run does this before it searches, and deletes the old files only once it has written new tables. So a
migration that is killed is simply made again. The old tables need none, since a run writes them anew.
"""

from typing import NamedTuple

from ..repair.extract import Workspace
from ..tables.folder import Folder
from ..tables.state import FolderState
from . import format_1, format_2


class Migration(NamedTuple):
    warnings: list[str]
    has_copied_the_tables: bool = False  # The store then needs no repair.
    had_only_tables: bool = False
    met_damage: bool = False


def migrate(folder: Folder, state: FolderState, work: Workspace) -> Migration | None:
    """Copy the answers of earlier formats into the store. Return None if the folder holds none."""
    damaged = format_2.migrate(folder, work)
    warnings = [f"{place} is damaged" for place in damaged or ()]
    if format_1.is_in(folder, state):
        warnings += format_1.migrate(folder, state, work)
        return Migration(warnings, has_copied_the_tables=True, had_only_tables=not format_1.stores_in(folder))
    return None if damaged is None else Migration(warnings, met_damage=bool(damaged))


def delete_old_files(folder: Folder) -> None:
    """Delete the files of earlier formats. Call this only after tables were written from today's store."""
    format_1.delete_files(folder)
    format_2.delete_files(folder)
