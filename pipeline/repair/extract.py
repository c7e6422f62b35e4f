"""Take the answers out of some files, unchecked, and sort them into buckets by their hashes."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

import pyarrow as pa

from ..compute.pool import WorkerPool
from ..files import StoragePath
from ..store.answers import merged
from ..store.schema import ANSWER
from ..store.shuffle import ScratchFiles, Spilled, buckets
from ..tables.folder import Folder
from ..tables.parse_rows import answers_in_moves, answers_in_positions
from ..tables.parts import Part


class Workspace(NamedTuple):
    """Where a repair or a migration does its work."""

    pool: WorkerPool
    scratch: StoragePath
    store: StoragePath  # New segments go here.
    most_rows: int  # A task holds about this many rows.


class AnswerFile(NamedTuple):
    place: StoragePath
    origin: str  # The answers of files with the same origin, such as one table's parts, stay together.
    read: Callable[[], Iterator[pa.Table]]


class Bucket(NamedTuple):
    """The extracted answers whose hashes lie in one range."""

    scratch: StoragePath
    hashes: range
    files: Mapping[str, Sequence[object]]  # the names of scratch files, by origin

    def read(self, origin: str) -> pa.Table:
        return _scratch_files(origin).read_all(self.scratch, self.files.get(origin, ()), self.hashes)


def answers_of_part(folder: Folder, part: Part) -> AnswerFile:
    return AnswerFile(part.place, part.table, partial(_read_part, folder, part))


def _read_part(folder: Folder, part: Part) -> Iterator[pa.Table]:
    return map(answers_in_positions if part.table == "positions" else answers_in_moves, folder.read(part))


def _scratch_files(origin: str) -> ScratchFiles:
    return ScratchFiles(f"extracted-{origin}", ANSWER, "hash")


def _extract_one(file: AnswerFile, scratch: StoragePath, number: int, most_rows: int) -> Spilled:
    return _scratch_files(file.origin).spill(scratch, number, file.read(), most_rows, fold=merged)


def extract(files: Sequence[AnswerFile], work: Workspace) -> tuple[list[Bucket], list[AnswerFile]]:
    """Return the buckets, and the files that broke off before their ends."""
    calls = [(file, work.scratch, number, work.most_rows) for number, file in enumerate(files)]
    found = list(zip(files, work.pool.map("repair", _extract_one, calls), strict=True))
    ranges = buckets(sum(spilled.rows for _, spilled in found), work.most_rows)
    gathered = {}
    for origin in {file.origin for file in files}:
        names = [name for file, spilled in found if file.origin == origin for name in spilled.files]
        gathered[origin] = _scratch_files(origin).gathered(
            work.scratch, names, ranges, partial(work.pool.map, "merge")
        )
    in_buckets = [
        Bucket(work.scratch, hashes, {origin: names[at] for origin, names in gathered.items()})
        for at, hashes in enumerate(ranges)
    ]
    return in_buckets, [file for file, spilled in found if spilled.damaged]
