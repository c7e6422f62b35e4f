"""What the output folder holds when a run begins."""

from dataclasses import dataclass, field

from pipeline.output.audit import discrepancies
from pipeline.output.folder import Folder, not_ours
from pipeline.output.format_1 import old_stores
from pipeline.output.parts import Damaged, Part
from pipeline.output.run_log import Run, read_runs
from pipeline.storage import StoragePath


@dataclass(frozen=True)
class Stock:
    folder: Folder
    parts: list[Part] = field(default_factory=list)  # the readable ones, of all tables but `runs`
    runs: list[Run] = field(default_factory=list)
    old_stores: list[StoragePath] = field(default_factory=list)  # of format 1
    warnings: list[str] = field(default_factory=list)  # which the run will mend

    def parts_of(self, *tables: str) -> list[Part]:
        return [part for part in self.parts if part.table in tables]

    @property
    def rows(self) -> int:
        return sum(part.rows for part in self.parts_of("positions"))


def take_stock(folder: Folder) -> Stock:
    """Refuses a folder in which the run would have to replace something that is not discmax's."""
    tables = folder.tables()
    for table in tables.values():
        for place in (*(part.place for part in table.parts if part.state == "foreign"), *table.strays):
            raise not_ours(place)
    of_tables, of_store = discrepancies(folder, tables)
    try:
        runs = read_runs(folder)
    except Damaged as error:
        runs, of_tables = [], [*of_tables, f"{error.place} is damaged"]
    parts = [
        part for name, table in tables.items() for part in table.parts if part.is_readable and name != "runs"
    ]
    return Stock(folder, parts, runs, old_stores(folder), of_tables + of_store)
