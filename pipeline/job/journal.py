"""What is known about each question, kept under OUT/_work so that no later run searches it again.

A run appends to a journal file of its own. When it finishes, one file replaces them all. Each is an Arrow
stream of solver.questions.KNOWLEDGE, and reading them in any order gives the same result.
"""

import itertools
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import BinaryIO

import numpy as np
import pyarrow as pa

from pipeline.compute.ledger import Numbers
from pipeline.job.ingest import Inventory
from pipeline.store.folder import Folder, check_version, replacing
from pipeline.store.schema import FORMAT_VERSION, VERSION_KEY
from solver.questions import KNOWLEDGE, QUESTION, Questions

_FIELDS = KNOWLEDGE.names or ()
_SCHEMA = pa.schema(
    [
        *(
            (
                name,
                pa.binary(KNOWLEDGE[name].itemsize)
                if KNOWLEDGE[name].shape
                else pa.from_numpy_dtype(KNOWLEDGE[name]),
            )
            for name in _FIELDS
        ),
        # Where the question was first asked, for telling a user what a run would drop.
        ("source", pa.string()),
        ("ply", pa.int64()),
    ],
    {VERSION_KEY: str(FORMAT_VERSION)},
)
_OPTIONS = pa.ipc.IpcWriteOptions(compression="zstd", use_threads=False)


def complete_file(folder: Folder) -> Path:
    return folder.private / "answers.arrows"


def _journal_files(folder: Folder) -> list[Path]:
    return sorted(folder.private.glob("journal-*.arrows"))


def _encode(inventory: Inventory, numbers: Numbers, questions: Questions) -> pa.RecordBatch:
    columns = [
        pa.Array.from_buffers(field.type, len(values), [None, pa.py_buffer(values)])
        if values.ndim > 1
        else values
        for field in map(_SCHEMA.field, _FIELDS)
        for values in [np.ascontiguousarray(questions[field.name])]
    ]
    return pa.record_batch([*columns, *inventory.first_asked(numbers)], _SCHEMA)


def _decode(batch: pa.RecordBatch) -> Questions:
    questions = np.zeros(batch.num_rows, QUESTION)
    for name in _FIELDS:
        if KNOWLEDGE[name].shape:
            questions[name] = np.frombuffer(batch[name].buffers()[1], KNOWLEDGE[name], batch.num_rows)
        else:
            questions[name] = batch[name].to_numpy(zero_copy_only=False)
    return questions


def stored_answers(folder: Folder) -> Iterator[tuple[Questions, pa.RecordBatch]]:
    """The questions, and the batch that has their `source` and `ply`."""
    for path in [complete_file(folder), *_journal_files(folder)]:
        for batch in _whole_batches(path):
            check_version(folder.path, int(batch.schema.metadata[VERSION_KEY]))
            yield _decode(batch), batch


def _whole_batches(path: Path) -> Iterator[pa.RecordBatch]:
    if not path.exists():
        return
    with path.open("rb") as stream:
        try:
            yield from pa.ipc.open_stream(stream)
        except (pa.ArrowInvalid, OSError) as error:  # a crash can leave the last batch half written
            if getattr(error, "errno", None):
                raise


class Journal:
    def __init__(self, folder: Folder, inventory: Inventory) -> None:
        self._folder, self._inventory = folder, inventory
        self._unsaved: list[tuple[Numbers, Questions]] = []
        self._file: BinaryIO | None = None

    def note(self, numbers: Numbers, questions: Questions) -> None:
        if len(numbers):
            self._unsaved.append((numbers, questions))

    def save(self) -> None:
        if not self._unsaved:
            return
        numbers, questions = (np.concatenate(arrays) for arrays in zip(*self._unsaved, strict=True))
        self._unsaved = []
        if self._file is None:
            paths = (self._folder.private / f"journal-{number}.arrows" for number in itertools.count(1))
            self._file = next(path for path in paths if not path.exists()).open("xb")
            self._writer = pa.ipc.new_stream(self._file, _SCHEMA, options=_OPTIONS)
        self._writer.write_batch(_encode(self._inventory, numbers, questions))
        self._file.flush()
        os.fsync(self._file.fileno())

    def close(self) -> None:
        if self._file:
            self._file.close()

    def replace_all(self, chunks: Iterable[tuple[Numbers, Questions]]) -> None:
        """From now on, only these questions are stored."""
        with (
            replacing(complete_file(self._folder)) as stream,
            pa.ipc.new_stream(stream, _SCHEMA, options=_OPTIONS) as writer,
        ):
            for numbers, questions in chunks:
                writer.write_batch(_encode(self._inventory, numbers, questions))
        for path in _journal_files(self._folder):
            path.unlink()
