"""Fill the store up with all that the rest of the folder knows: after damage, and from format 1.

First each file's answers are extracted and sorted by hash. Then each bucket's are checked and merged.
"""

from collections.abc import Sequence
from functools import partial

from ..compute.pool import WorkerPool
from ..files import StoragePath
from ..store.shuffle import buckets
from ..support.terminal import counted
from ..tables.folder import Folder
from ..tables.state import FolderState
from .extract import EXTRACTED, Extract, Origin, extract
from .format_1 import delete_format_1_stores, format_1_stores
from .reconcile import reconcile

__all__ = ["delete_format_1_stores", "format_1_stores", "repair_store"]


def repair_store(
    folder: Folder,
    state: FolderState,
    pool: WorkerPool,
    scratch: StoragePath,
    store: StoragePath,
    most_rows: int,
) -> list[str]:
    """Adds segments to `store`, and returns warnings for the user. A task holds about `most_rows`."""
    parts, format_1_files = state.parts_of("positions", "moves"), format_1_stores(folder)
    sealed = all(part.state == "sealed" for part in state.parts_of("positions"))
    unsealed_moves = [part for part in state.parts_of("moves") if part.state != "sealed"]
    # A run under other rules may have got as far as `moves`, which in format 1 do not show their rules.
    if unsealed_moves and any(run["rules"] != folder.run_rules.rules for run in state.runs[-1:]):
        parts = [part for part in parts if part not in unsealed_moves]
    calls = [
        (folder, file, scratch, number, most_rows) for number, file in enumerate([*parts, *format_1_files])
    ]
    extracts = pool.map("repair", extract, calls)
    # Any crash may have torn the end of a journal.
    warnings = [f"{each.place} is damaged" for each in extracts if each.damaged and each.origin != "journal"]
    ranges = buckets(sum(each.rows for each in extracts), most_rows)
    whole = {each.origin for each in extracts} - {each.origin for each in extracts if each.damaged}
    files = _files_of_each(ranges, extracts, scratch, pool)
    calls_by_bucket = [(scratch, store, *each, whole, sealed) for each in zip(ranges, files, strict=True)]
    if doubted := sum(pool.map("repair", reconcile, calls_by_bucket)):
        warnings.append(f"What {folder.place} stored about {counted(doubted, 'question')} is damaged")
    if parts and not format_1_files:
        warnings.append(f"All that the tables know was added to {folder.answers}")
    return warnings


def _files_of_each(
    ranges: Sequence[range], extracts: Sequence[Extract], scratch: StoragePath, pool: WorkerPool
) -> list[dict[Origin, Sequence[object]]]:
    gathered = {}
    for origin, files in EXTRACTED.items():
        names = [name for each in extracts if each.origin == origin for name in each.files]
        gathered[origin] = files.gathered(scratch, names, ranges, partial(pool.map, "merge"))
    return [{origin: gathered[origin][at] for origin in gathered} for at in range(len(ranges))]
