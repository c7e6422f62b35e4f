"""Check a folder's files, and read its tables as pandas would: from every part, whoever wrote it."""

from collections.abc import Iterator

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from ..files import StoragePath
from ..kinds import DEFAULT_KIND, KINDS
from ..kinds.kind import Kind
from ..store.segments import segments_in
from ..support.terminal import counted
from ..tables.folder import Folder
from ..tables.parts import BATCH_ROWS, UNSOUND, is_intact
from ..tables.schema import SCHEMAS, as_frame, schema_among
from ..tables.state import discrepancies, strays_in
from .findings import Findings


class Files:
    def __init__(self, folder: Folder, findings: Findings) -> None:
        self._folder, self._findings = folder, findings
        self._tables = folder.tables()
        self._unsound: set[StoragePath] = set()

    def _places(self, name: str) -> list[StoragePath]:
        return [*(part.place for part in self._tables[name].parts), *self._tables[name].strays]

    def check(self) -> bool:
        """Check the files, and say whether the rows are there to be checked."""
        folder, findings = self._folder, self._findings
        of_tables, of_store = discrepancies(folder, self._tables)
        of_tables += strays_in(self._tables)
        sealed = [part for table in self._tables.values() for part in table.parts if part.state == "sealed"]
        damaged = [part.place for part in sealed if not is_intact(part)]
        self._unsound.update(damaged)
        segments = [
            *segments_in(folder.answers),
            *segments_in(folder.checkpoints),
            *segments_in(folder.index),
        ]
        damaged += [each.place for each in segments if not each.open().is_intact()]
        has_store = bool(folder.private.entries())
        warnings = list(of_tables)
        if has_store:
            warnings += of_store
        warnings += [f"{each} is damaged" for each in damaged]
        for warning in warnings:
            findings.note_fault(warning)
        if sealed:
            findings.checked.append(f"the checksums of {counted(len(sealed) + len(segments), 'file')}")
        if not (has_store and sealed):
            findings.not_checked.append(
                "the stored answers: they are missing, or are too old to have checksums"
            )
        for name in SCHEMAS:
            if not self._places(name):
                findings.note_fault(f"{name}: the table has no part; running the job again writes it")
            for place in self._places(name):
                next(self._frames_of(name, place), None)
        is_whole = not self._unsound and all(self._places(name) for name in SCHEMAS)
        if is_whole := is_whole and not any(table.being_replaced for table in self._tables.values()):
            findings.checked.append(f"all {len(SCHEMAS)} tables open, and have their columns")
        return is_whole

    @property
    def kind(self) -> Kind:
        """The kind of the first row. A run has only one kind."""
        kinds = (kind for rows in self.frames("positions") for kind in rows.kind)
        return next((KINDS[kind] for kind in kinds if kind in KINDS), DEFAULT_KIND)

    def frames(self, name: str) -> Iterator[pd.DataFrame]:
        """Yield a table a batch at a time, with the types that its columns ought to have."""
        for place in self._places(name):
            yield from self._frames_of(name, place)

    def _frames_of(self, name: str, place: StoragePath) -> Iterator[pd.DataFrame]:
        if place in self._unsound:
            return
        try:
            with place.open() as stream:
                file = pq.ParquetFile(stream, buffer_size=2**20, pre_buffer=False)
                schema = schema_among(file.schema_arrow.names, name)
                for batch in file.iter_batches(BATCH_ROWS, use_threads=False):
                    rows = pa.Table.from_batches([batch]).select(schema.names).cast(schema)
                    rows.validate(full=True)
                    yield as_frame(self._folder.upgraded(rows, name), name)
        except UNSOUND as error:
            self._unsound.add(place)
            self._findings.note_fault(f"{name}: {place.name} is not a sound part of this table: {error}")
