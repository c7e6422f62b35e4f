"""Put new parts in the place of old ones, so that a reader gets the old table, the new one, or an error."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

from ..files import Lock, StoragePath, at_once
from ..store.shuffle import MapTasks
from ..support.errors import Failed
from .folder import BEING_REPLACED, Folder, TableFiles, not_ours
from .manifest import Manifest, write_manifest
from .parts import Part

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
    manifest: Manifest,
    map_tasks: MapTasks | None = None,
) -> None:
    """Move the new parts into place, and then write the manifest.

    `manifest` lists all but the new parts, and any old part that it leaves out is deleted. The new parts must
    be whole and durable, and so must its segments.
    """

    def for_each(function: Callable[..., Any], calls: list[tuple[Any, ...]]) -> list[Any]:
        if map_tasks and folder.place.in_s3 and len(calls) > _MOST_PARTS_MOVED_HERE:
            return map_tasks(function, calls)
        return at_once(lambda call: function(*call), calls, folder.place)

    tables = {name: folder.table(name) for name in new_parts}
    refuse_changed_parts(tables)
    staying = {name: manifest.tables.get(name, {}) for name in new_parts}
    for name, table in tables.items():
        if staying[name].items() - {(part.place.name, part.checksum) for part in table.parts}:
            raise Failed(f"{folder.place / name} was damaged during the run. Run the same command again")
    for name, parts in new_parts.items():
        lock.check()
        _replace(folder, name, tables[name], staying[name], [part.place for part in parts], for_each)
    checksums = {
        name: {**staying[name], **{part.place.name: part.checksum for part in parts}}
        for name, parts in new_parts.items()
    }
    write_manifest(
        folder.manifest, manifest._replace(tables=checksums, etags={**folder.etags(), **manifest.etags})
    )


def _replace(
    folder: Folder,
    table: str,
    old: TableFiles,
    staying: Collection[str],
    parts: Sequence[StoragePath],
    for_each: MapTasks,
) -> None:
    place = folder.place / table
    going = sorted({part.place.name for part in old.parts} - {*staying, *(part.name for part in parts)})
    if len(parts) + len(going) <= 1 and not old.being_replaced:  # One step needs no notice.
        for part in parts:
            part.move_to(place / part.name)
        place.delete_files(going)
        return
    (notice := folder.own_scratch / BEING_REPLACED).write(_NOTICE)
    notice.move_to(place / BEING_REPLACED)
    # A long listing that began before the notice may meet new parts. It has the first old part too, so
    # deleting that one now makes its reader fail.
    place.delete_files(going[:1] if len(going) > 1 else [])
    for_each(StoragePath.move_to, [(part, place / part.name) for part in parts])
    place.delete_files(going)
    place.delete_files([BEING_REPLACED])
