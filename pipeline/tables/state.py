"""What an output folder holds, and where that is not what its manifest says."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from ..store.segments import segments_in
from ..support.errors import Damaged
from .checked_json import Unsound
from .folder import Folder, TableFiles, not_ours
from .manifest import Manifest, read_manifest
from .part_names import ONLY_PART
from .parts import Part
from .request_file import read_request
from .run_log import Run, read_runs


@dataclass(frozen=True)
class FolderState:
    """What an output folder holds when a run begins."""

    parts: list[Part]  # the readable ones, of all tables but `runs`
    runs: list[Run]
    warnings: list[str]  # about damage, which the run will mend
    # The manifest shows that the tables were written from this store, which therefore knows all that they do.
    store_backs_the_tables: bool
    manifest: Manifest | None  # if it is sound

    def parts_of(self, *tables: str) -> list[Part]:
        return [part for part in self.parts if part.table in tables]

    @property
    def rows(self) -> int:
        return sum(part.rows for part in self.parts_of("positions"))


def inspect_folder(folder: Folder) -> FolderState:
    """Return the folder's state. Refuse it if a run would have to replace a file that is not discmax's."""
    tables = folder.tables()
    for table in tables.values():
        foreign = [part.place for part in table.parts if part.state == "foreign"] + table.strays
        if foreign:
            raise not_ours(foreign[0])
    return state_of(folder, tables)


def state_of(folder: Folder, tables: Mapping[str, TableFiles]) -> FolderState:
    of_tables, of_store = discrepancies(folder, tables)
    try:
        runs = read_runs(folder)
    except Damaged as error:
        runs, of_tables = [], [*of_tables, f"{error.place} is damaged"]
    parts = [
        part for name, table in tables.items() for part in table.parts if part.is_readable and name != "runs"
    ]
    try:
        manifest = read_manifest(folder.manifest)
    except Unsound:
        manifest = None
    is_backed = _store_backs_the_tables(folder, parts, manifest or Manifest({}, []))
    return FolderState(parts, runs, of_tables + of_store, is_backed, manifest)


def _store_backs_the_tables(folder: Folder, parts: list[Part], manifest: Manifest) -> bool:
    present = {segment.place.name for segment in segments_in(folder.answers)}
    is_listed = (manifest.tables.get(part.table, {}).get(part.place.name) == part.checksum for part in parts)
    return not parts or (all(is_listed) and present.issuperset(manifest.segments))


def discrepancies(folder: Folder, tables: Mapping[str, TableFiles]) -> tuple[list[str], list[str]]:
    """Return what is wrong with the tables, and what with the store, as far as names and seals show it."""
    of_tables, of_store = [], []
    try:
        manifest = read_manifest(folder.manifest)
    except Unsound:
        manifest = None
        of_store.append(f"{folder.manifest} is damaged")
    try:
        read_request(folder)
    except Unsound:
        of_store.append(f"{folder.request} is damaged")
    for name, table in tables.items():
        of_tables += [_describe(part) for part in table.parts if not part.is_readable]
        if table.being_replaced:
            of_tables.append(f"{folder.place / name} was left half replaced")
        elif manifest and name in manifest.tables:
            of_tables += _unlisted(folder, name, table, manifest)
    if manifest:
        if not tables["runs"].parts:  # The manifest does not list `runs`, which changes too often.
            of_tables.append(f"{folder.place / 'runs' / ONLY_PART} is missing")
        index = [name for volume in manifest.volumes for name in volume.index_segments]
        for place, listed in ((folder.answers, manifest.segments), (folder.index, index)):
            present = {segment.place.name for segment in segments_in(place)}
            of_store += [f"{place / name} is missing" for name in listed if name not in present]
    elif not folder.manifest.examine() and any(part.state == "sealed" for part in tables["moves"].parts):
        # `moves` is put in place first, so a sealed part of it shows that there should be a manifest.
        of_store.append(f"{folder.manifest} is missing")
    return of_tables, of_store


def strays_in(tables: Mapping[str, TableFiles]) -> list[str]:
    return [
        f"{stray} is not discmax's, and pandas reads it with its table"
        for table in tables.values()
        for stray in table.strays
    ]


def _describe(part: Part) -> str:
    return f"{part.place} {'is damaged' if part.state == 'damaged' else 'was changed after discmax wrote it'}"


def _unlisted(folder: Folder, name: str, table: TableFiles, manifest: Manifest) -> Iterator[str]:
    listed, present = manifest.tables[name], {part.place.name for part in table.parts}
    if any(part.is_readable and listed.get(part.place.name) != part.checksum for part in table.parts):
        yield f"{folder.place / name} is not as the manifest lists it, so the tables may be out of step"
    else:
        yield from (f"{folder.place / name / part} is missing" for part in listed if part not in present)
