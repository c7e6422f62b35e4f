"""Fill the store up with all that the tables know, after damage to it."""

from ..support.terminal import counted
from ..tables.folder import Folder
from ..tables.state import FolderState
from .extract import Workspace, answers_of_part, extract
from .reconcile import store_what_the_tables_say


def repair_store(folder: Folder, state: FolderState, work: Workspace) -> list[str]:
    """Add segments to the store, and return warnings for the user."""
    parts = state.parts_of("positions", "moves")
    buckets, damaged = extract([answers_of_part(folder, part) for part in parts], work)
    doubted = work.pool.map("repair", store_what_the_tables_say, [(each, work.store) for each in buckets])
    return [*(f"{file.place} is damaged" for file in damaged), *about_doubts(folder, sum(doubted))]


def about_doubts(folder: Folder, questions: int) -> list[str]:
    if not questions:
        return []
    return [f"What {folder.place} stored about {counted(questions, 'question')} is damaged"]
