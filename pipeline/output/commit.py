"""Put new parts in the place of old ones, so that a reader gets the old table, the new one, or an error."""

from collections.abc import Mapping, Sequence

from pipeline.output.folder import BEING_REPLACED, Folder, TableFiles, not_ours
from pipeline.output.manifest import Manifest, write_manifest
from pipeline.output.parts import ONLY_PART, examine_part
from pipeline.storage import Lock, StoragePath, at_once

_NOTICE = b"discmax is replacing the parts of this table. If no run is under way, run the job again.\n"


def refuse_changed_parts(tables: Mapping[str, TableFiles]) -> None:
    for part in (part for table in tables.values() for part in table.parts):
        if part.state == "foreign":
            raise not_ours(part.place)


def commit(
    folder: Folder, lock: Lock, new_parts: Mapping[str, Sequence[StoragePath]], segments: Sequence[str]
) -> None:
    """`new_parts` are whole and durable, and so are the `segments` that hold their answers."""
    tables = {name: folder.table(name) for name in new_parts}
    refuse_changed_parts(tables)
    checksums = {name: _checksums(parts, name) for name, parts in new_parts.items()}
    for name, parts in new_parts.items():
        lock.check()
        _replace(folder.place / name, tables[name], parts)
    write_manifest(folder.manifest, Manifest(checksums, sorted(segments)))


def _checksums(parts: Sequence[StoragePath], table: str) -> dict[str, str]:
    examined = at_once(lambda place: examine_part(place, table), parts, parts[0])
    return {part.place.name: part.checksum for part in examined}


def _replace(place: StoragePath, old: TableFiles, parts: Sequence[StoragePath]) -> None:
    new_names = {part.name for part in parts}
    going = sorted({part.place.name for part in old.parts} - new_names)
    if new_names == {ONLY_PART} and not going and not old.being_replaced:
        parts[0].move_to(place / ONLY_PART)
        return
    notice = parts[0].parent / BEING_REPLACED
    notice.write(_NOTICE)
    notice.move_to(place / BEING_REPLACED)
    # A long listing that began before the notice may meet new parts. It then has this one too, and fails.
    place.delete_files(going[:1] if len(going) > 1 else [])
    at_once(lambda part: part.move_to(place / part.name), parts, place)
    place.delete_files(going)
    place.delete_files([BEING_REPLACED])
