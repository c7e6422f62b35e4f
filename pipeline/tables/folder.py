"""The output folder: whose it is, who may write it, and what its tables are made of."""

import contextlib
import re
import secrets
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..files import DirEntry, InUse, Lock, StoragePath, at_once
from ..files.disk import DRAFT
from ..kinds import KINDS
from ..kinds.kind import Kind
from ..store.schema import FORMAT_VERSION
from ..support.arrays import joined
from ..support.errors import Damaged, Refused
from .checked_json import Unsound
from .manifest import read_manifest
from .part_names import ONLY_PART, PART_NAME
from .parts import Part, examine_part, read_part
from .schema import SCHEMAS, as_frame, schema_in
from .upgrade import RunRules, rules_of, upgraded

# This file is not Parquet, so pandas fails and names it while a table has both old and new parts.
BEING_REPLACED = "being-replaced.parquet"
_PRIVATE = "_work"
_LOCK = "discmax.lock"
_SCRATCH_OF_A_RUN = re.compile(r"run-[0-9a-f]{16}")


@dataclass(frozen=True)
class TableFiles:
    """What is in one table's folder."""

    parts: list[Part]  # the files with one of our names
    strays: list[StoragePath]  # any others that pandas would read
    being_replaced: bool


def is_result_folder(place: StoragePath, entries: Sequence[DirEntry] | None = None) -> bool:
    """Say whether discmax wrote this folder. Pass its `entries` if they are at hand."""
    try:
        names = {entry.name for entry in (place.entries() if entries is None else entries)}
        folder = Folder(place)
        if _PRIVATE in names and (folder.lock.examine() or _has_manifest(folder)):
            return True
        return "runs" in names and examine_part(place / "runs" / ONLY_PART, "runs").is_readable
    except OSError:
        return False
    except Refused:  # a newer format
        return True


def _has_manifest(folder: "Folder") -> bool:
    try:
        return read_manifest(folder.manifest) is not None
    except Unsound:
        return False


def refuse_inside_a_table(place: StoragePath, is_for_files: bool = False) -> None:
    inner = place.real() / "any" if is_for_files else place.real()
    while (inner := inner.parent) != inner.parent:
        if inner.name in SCHEMAS and is_result_folder(inner.parent):
            raise Refused(f"{place} would make the table {inner.name} unreadable; choose another folder")


def check_output_folder(place: StoragePath) -> None:
    """Refuse a folder that cannot take output other than tables, such as boards or proofs."""
    place.check_access()
    refuse_inside_a_table(place, is_for_files=True)
    if (entry := place.examine()) and entry.kind != "folder":
        raise Refused(f"cannot use {place} as the output folder: it is a file")


def not_ours(place: StoragePath) -> Refused:
    cause = "was changed after discmax wrote it" if PART_NAME.fullmatch(place.name) else "is not discmax's"
    return Refused(f"{place} {cause}. Move it out of the table's folder, and run the job again")


class Folder:
    def __init__(self, place: StoragePath) -> None:
        self.place = place
        self.private = place / _PRIVATE
        self.lock = self.private / _LOCK
        self.manifest = self.private / "manifest.json"
        self.answers = self.private / "answers"
        self.checkpoints = self.private / "checkpoints"
        self.index = self.private / "index"
        self.request = self.private / "request.json"
        self.scratch = self.private / "scratch"
        # Each run has its own, since the tasks of a killed run may go on writing for a moment.
        self.own_scratch = self.scratch / f"run-{secrets.token_hex(8)}"

    @classmethod
    def with_results(cls, path: Any) -> "Folder":
        """Return the folder at `path` for reading, and refuse one that discmax did not write."""
        folder = cls(StoragePath.of(path))
        folder.place.check_access()
        if not is_result_folder(folder.place):
            raise Refused(f"{path} is not a folder of discmax's results")
        return folder

    def check_may_write(self) -> None:
        refuse_inside_a_table(self.place)
        # Each node that unpacks a job's working directory first deletes what is there.
        if "/runtime_resources/working_dir_files/" in self.place.path:
            raise Refused(
                f"{self.place} is inside Ray's copy of --working-dir, which Ray deletes; "
                "give OUT as an absolute path, or in S3"
            )
        entries = self.place.entries()
        holds_anything = any(_holds_anything(self.place, entry) for entry in entries)
        if holds_anything and not is_result_folder(self.place, entries):
            raise Refused(f"{self.place} is not empty, and discmax did not write it; choose another folder")

    @contextlib.contextmanager
    def locked(self) -> Iterator[Lock]:
        """Hold the folder's lock, so that no other run writes there, and tidy up afterwards."""
        with contextlib.ExitStack() as stack:
            try:
                self.check_may_write()
                for new in reversed(_missing_folders(self.place)):
                    stack.callback(new.delete_if_empty)
                # This runs after the lock is closed, or NFS would keep the folder.
                stack.callback(self.private.delete_if_empty)
                had_a_lock = bool(self.lock.examine())
                lock = stack.enter_context(self.lock.lock(guarding=self.place))
            except OSError as error:
                raise Refused(f"cannot use {self.place} as the output folder: {error.strerror}") from error
            except InUse as error:
                raise Refused(
                    " ".join([f"{self.place} is in use by another discmax run.", *error.args])
                ) from None
            stack.callback(self._tidy, lock, had_a_lock)
            self._delete_leftovers()
            yield lock

    def _delete_leftovers(self) -> None:
        """Delete the scratch folders and the drafts that a killed run left behind."""
        for entry in self.scratch.entries():
            if _SCRATCH_OF_A_RUN.fullmatch(entry.name):
                (self.scratch / entry.name).delete_tree()
        if self.place.in_s3:
            return
        folders = [
            self.place,
            self.private,
            self.answers,
            self.checkpoints,
            self.index,
            *(self.place / name for name in SCHEMAS),
        ]
        for folder in folders:
            drafts = [entry.name for entry in folder.entries() if DRAFT.fullmatch(entry.name)]
            for name in drafts:
                (folder / name).delete_tree()
            folder.delete_files(drafts)

    def _tidy(self, lock: Lock, had_a_lock: bool) -> None:
        lock.check()
        self.own_scratch.delete_tree()
        self.scratch.delete_if_empty()
        nothing_came_of_it = sum(_holds_anything(self.private, each) for each in self.private.entries()) == 1
        if nothing_came_of_it and (not had_a_lock or len(self.place.entries()) == 1):
            lock.remove()

    def table(self, name: str) -> TableFiles:
        place = self.place / name
        if (entry := place.examine()) and entry.kind != "folder":
            return TableFiles([], [place], False)
        ours, strays, being_replaced = [], [], False
        for entry in _visible(place):
            if entry.kind == "file" and PART_NAME.fullmatch(entry.name):
                ours.append(place / entry.name)
            elif entry.name == BEING_REPLACED:
                being_replaced = True
            elif entry.kind != "folder" or _visible(place / entry.name):
                strays.append(place / entry.name)
        parts = at_once(lambda part: _examine_if_there(part, name), ours, place)
        return TableFiles([part for part in parts if part], strays, being_replaced or None in parts)

    def tables(self) -> dict[str, TableFiles]:
        return {name: self.table(name) for name in SCHEMAS}

    def batches(
        self, name: str, columns: Sequence[str] | None = None, only: Callable[[Part], bool] | None = None
    ) -> Iterator[pa.Table]:
        """Yield the rows of a table in order, from all its parts or `only` some."""
        table = self.table(name)
        replaced = Refused(
            f"{self.place / name} is being replaced. If no run is under way, run the job again"
        )
        if table.being_replaced:
            raise replaced
        for part in table.parts:
            if not part.is_readable:
                raise Damaged(part.place) if part.state == "damaged" else not_ours(part.place)
            try:
                if only is None or only(part):
                    yield from self.read(part, columns)
            except FileNotFoundError:
                raise replaced from None

    def read(self, part: Part, columns: Sequence[str] | None = None) -> Iterator[pa.Table]:
        """Yield the rows of one part, with today's columns whatever its format. Kept ones must be named."""
        columns, stored = columns or SCHEMAS[part.table].names, schema_in(part.version, part.table).names
        is_stored = part.version == FORMAT_VERSION or set(columns) <= set(stored)
        for rows in read_part(part, columns if is_stored else None):
            yield rows if is_stored else self.upgraded(rows, part.table).select(columns)

    def kept_columns(self, name: str) -> list[str]:
        """Return the names of the columns that `--keep` has added to a table."""
        parts = [part for part in self.table(name).parts if part.is_readable]
        first_rows = next((rows for part in parts for rows in read_part(part)), None)
        return first_rows.column_names[len(SCHEMAS[name]) :] if first_rows else []

    def etags(self) -> dict[str, str]:
        """Return the ETag of each part and segment, by its folder's name and its own. A disk has none."""
        folders = [self.answers, self.index, *(self.place / name for name in SCHEMAS if name != "runs")]
        if not self.place.in_s3:
            return {}
        return {f"{each.name}/{entry.name}": entry.etag for each in folders for entry in each.entries()}

    def upgraded(self, rows: pa.Table, table: str) -> pa.Table:
        return upgraded(rows, table, lambda: self.run_rules)

    @cached_property
    def run_rules(self) -> RunRules:
        return rules_of([part for part in self.table("positions").parts if part.is_readable])

    @property
    def kind(self) -> Kind | None:
        """The kind of the questions in the tables, or None if there are no rows."""
        return next((KINDS[rows["kind"][0].as_py()] for rows in self.batches("positions", ["kind"])), None)

    def moves_of(self, boards: Sequence[str]) -> pd.DataFrame:
        """Return the rows of `moves` for these boards."""
        schema, wanted = SCHEMAS["moves"], set(boards)

        def wanted_in(rows: pa.Table) -> pa.Array:
            """Arrow would hash all the wanted boards again for each batch, and they may be many."""
            return pa.array(wanted.intersection(rows["board"].unique().to_pylist()), pa.string())

        def has_any(part: Part) -> bool:
            return any(len(wanted_in(rows)) for rows in self.read(part, ["board"]))

        batches = self.batches("moves", only=has_any)
        found = (rows.filter(pc.is_in(rows["board"], wanted_in(rows))) for rows in batches)
        return as_frame(joined([rows for rows in found if len(rows)], schema), "moves")


def _holds_anything(folder: StoragePath, entry: DirEntry) -> bool:
    """Say whether the entry counts as content.

    A run that was killed at its very start leaves an empty private folder, and some S3 stores go on listing
    folders that have been emptied.
    """
    if entry.kind != "folder" or not (folder.in_s3 or entry.name == _PRIVATE):
        return True
    return any(_holds_anything(folder / entry.name, each) for each in (folder / entry.name).entries())


def _missing_folders(place: StoragePath) -> list[StoragePath]:
    """Return the folder and those above it, as far as they do not exist."""
    missing = []
    while place != place.parent and not place.in_s3 and not place.examine():
        missing.append(place)
        place = place.parent
    return missing


def _visible(folder: StoragePath) -> list[DirEntry]:
    return [entry for entry in folder.entries() if not entry.name.startswith((".", "_"))]


def _examine_if_there(place: StoragePath, table: str) -> Part | None:
    try:
        return examine_part(place, table)
    except FileNotFoundError:
        return None
