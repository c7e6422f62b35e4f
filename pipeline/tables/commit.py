"""Put new parts in the place of old ones, so that a reader gets the old table, the new one, or an error."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from ..files import Lock, StoragePath, at_once
from ..store.shuffle import MapTasks
from .folder import BEING_REPLACED, Folder, TableFiles, not_ours
from .manifest import Manifest, write_manifest
from .parts import ONLY_PART, Part

_MOST_PARTS_MOVED_HERE = 256  # In S3 each move is a request, so the workers move any more than these.
_NOTICE = b"discmax is replacing the parts of this table. If no run is under way, run the job again.\n"


def refuse_changed_parts(tables: Mapping[str, TableFiles]) -> None:
    for part in (part for table in tables.values() for part in table.parts):
        if part.state == "foreign":
            raise not_ours(part.place)


def commit(
    folder: Folder,
    lock: Lock,
    new_parts: Mapping[str, Sequence[Part]],
    segments: Sequence[str],
    map_tasks: MapTasks | None = None,
) -> None:
    """Move the new parts into place, and then write the manifest.

    `new_parts` must be whole and durable, and so must the `segments` that hold their answers.
    """

    def for_each(function: Callable[..., Any], calls: list[tuple[Any, ...]]) -> list[Any]:
        if map_tasks and folder.place.in_s3 and len(calls) > _MOST_PARTS_MOVED_HERE:
            return map_tasks(function, calls)
        return at_once(lambda call: function(*call), calls, folder.place)

    tables = {name: folder.table(name) for name in new_parts}
    refuse_changed_parts(tables)
    for name, parts in new_parts.items():
        lock.check()
        _replace(folder.place / name, tables[name], [part.place for part in parts], for_each)
    checksums = {
        name: {part.place.name: part.checksum for part in parts} for name, parts in new_parts.items()
    }
    write_manifest(folder.manifest, Manifest(checksums, sorted(segments)))


def _replace(place: StoragePath, old: TableFiles, parts: Sequence[StoragePath], for_each: MapTasks) -> None:
    new_names = {part.name for part in parts}
    going = sorted({part.place.name for part in old.parts} - new_names)
    if new_names == {ONLY_PART} and not going and not old.being_replaced:
        parts[0].move_to(place / ONLY_PART)
        return
    notice = parts[0].parent / BEING_REPLACED
    notice.write(_NOTICE)
    notice.move_to(place / BEING_REPLACED)
    # A long listing that began before the notice may meet new parts. It has the first old part too, so
    # deleting that one now makes its reader fail.
    place.delete_files(going[:1] if len(going) > 1 else [])
    for_each(StoragePath.move_to, [(part, place / part.name) for part in parts])
    place.delete_files(going)
    place.delete_files([BEING_REPLACED])
