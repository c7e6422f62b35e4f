"""Format 2, of release 0.2.0, had segments like today's.

Their names had no tag. They knew only one kind of question, and kept a checkpoint beside each answer.
"""

import re

import numpy as np
import pyarrow as pa

from ..files import StoragePath
from ..files.disk import DRAFT
from ..repair.extract import Workspace
from ..store.block_file import EVERYTHING
from ..store.schema import ANSWER
from ..store.segments import Segment, add_segment, segments_in
from ..tables.folder import Folder

_SCHEMA = pa.schema([*ANSWER.remove(ANSWER.get_field_index("kind")), ("remainder", pa.binary())])
# Its scratch folders had names that a user's may have too, so they are known by their files.
_SCRATCH = re.compile(r"[0-9a-f]{8}")
_IN_SCRATCH = re.compile(
    rf"(keys|rows|games|errors|old|asked|search|answered|claims|stream|moves|positions)-[-0-9a-f]+|{DRAFT.pattern}"
)


def _segments_of(folder: Folder) -> list[Segment]:
    return [segment for segment in segments_in(folder.answers) if segment.tag is None]


def migrate(folder: Folder, work: Workspace) -> list[StoragePath] | None:
    """Copy this format's segments into the store. Return the damaged ones, or None if it has no segments."""
    if not (segments := _segments_of(folder)):
        return None
    are_damaged = work.pool.map("migrate", _copy, [(segment, work.store) for segment in segments])
    return [segment.place for segment, is_damaged in zip(segments, are_damaged, strict=True) if is_damaged]


def _copy(segment: Segment, store: StoragePath) -> bool:
    """Copy the sound blocks into a new segment, and return whether there was any damage."""
    file = segment.open(_SCHEMA, whole=True)
    file.check_last_index()
    add_segment(store, pa.Table.from_batches(map(_upgraded, file.batches(EVERYTHING)), ANSWER))
    return file.damaged


def _upgraded(block: pa.RecordBatch) -> pa.RecordBatch:
    block = block.append_column("kind", pa.array(np.zeros(len(block), np.uint8))).select(ANSWER.names)
    return block.take(np.arange(len(block)))  # A copy lets go of the checkpoints' memory.


def delete_files(folder: Folder) -> None:
    folder.answers.delete_files(segment.place.name for segment in _segments_of(folder))
    for entry in folder.scratch.entries():
        place = folder.scratch / entry.name
        if _SCRATCH.fullmatch(entry.name) and all(
            _IN_SCRATCH.fullmatch(each.name) for each in place.entries()
        ):
            place.delete_tree()
