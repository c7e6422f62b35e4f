"""What the tasks of one run share: the settings, and the files through which each stage feeds the next."""

from dataclasses import dataclass

import pyarrow as pa

from pipeline.arrays import extended
from pipeline.output.schema import ANSWER, KEY, SCHEMAS
from pipeline.settings import Settings
from pipeline.storage import StoragePath

# A chunk is some consecutive rows of the input, and a slot one of its distinct questions.
ASKING_ROW = pa.schema(
    [
        *(SCHEMAS["positions"].field(name) for name in ("source", "record", "ply", "label", "played")),
        ("slot", pa.int32()),
    ]
)
CHUNK_KEY = extended(KEY, slot=pa.int32())
OLD_KEY = extended(KEY, source=pa.string(), ply=pa.int64(), rows=pa.int64(), nodes=pa.int64())
ASKED = extended(CHUNK_KEY, chunk=pa.int32())
TO_SEARCH = extended(ANSWER, until=pa.float64())  # the `seconds` at which its time runs out
ANSWERED = extended(ANSWER, slot=pa.int32(), chunk=pa.int32(), is_first=pa.bool_())


@dataclass(frozen=True)
class Sizes:
    """In rows. They bound a task's memory."""

    chunk: int = 2**18  # also of a table's part
    bucket: int = 2**18
    small_job: int = 500_000  # which reads and writes in this process


@dataclass(frozen=True)
class TaskContext:
    settings: Settings
    scratch: StoragePath
    answers: StoragePath  # where new segments go
    sizes: Sizes

    def file(self, kind: str, name: object) -> StoragePath:
        return self.scratch / f"{kind}-{name}"
