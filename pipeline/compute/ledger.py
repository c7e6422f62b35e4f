"""Every distinct question of a run, by number, in a scratch file: memory does not grow with the answers."""

from collections.abc import Iterator
from typing import IO

import numpy as np
from numpy.typing import NDArray

from solver.questions import QUESTION, Questions, merge

Numbers = NDArray[np.int64]

NOT_ASKED = -1
CHUNK = 32_768
_KEY = np.dtype([(name, QUESTION[name]) for name in ("mine", "theirs", "plies", "passes", "player")])


def _keys(questions: Questions) -> list[bytes]:
    keys: list[bytes] = questions[list(_KEY.names or ())].astype(_KEY).view(f"V{_KEY.itemsize}").tolist()
    return keys


class Ledger:
    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._numbers: dict[bytes, int] = {}

    def __len__(self) -> int:
        return len(self._numbers)

    def add(self, questions: Questions) -> tuple[Numbers, NDArray[np.bool_]]:
        """Each question's number, and whether this is the first time it was asked."""
        known, size_before = self._numbers, len(self)
        numbers = np.array([known.setdefault(key, len(known)) for key in _keys(questions)], np.int64)
        is_new = np.diff(np.maximum.accumulate(np.append(size_before - 1, numbers))) > 0
        self.write(numbers[is_new], questions[is_new])
        return numbers, is_new

    def find(self, questions: Questions) -> Numbers:
        return np.array([self._numbers.get(key, NOT_ASKED) for key in _keys(questions)], np.int64)

    def merge(self, numbers: Numbers, news: Questions) -> None:
        """Add what is known about these questions. One may come several times."""
        while len(numbers):
            distinct, firsts = np.unique(numbers, return_index=True)
            questions = self.read(distinct)
            merge(questions, news[firsts])
            self.write(distinct, questions)
            numbers, news = np.delete(numbers, firsts), np.delete(news, firsts)

    def read(self, numbers: Numbers) -> Questions:
        data = bytearray(len(numbers) * QUESTION.itemsize)
        for span in self._seek_to_each_run(numbers):
            data[span] = self._file.read(span.stop - span.start)
        return np.frombuffer(data, QUESTION)

    def write(self, numbers: Numbers, questions: Questions) -> None:
        data = np.ascontiguousarray(questions).view(np.uint8).data
        for span in self._seek_to_each_run(numbers):
            self._file.write(data[span])

    def chunks(self) -> Iterator[tuple[Numbers, Questions]]:
        for start in range(0, len(self), CHUNK):
            numbers = np.arange(start, min(start + CHUNK, len(self)))
            yield numbers, self.read(numbers)

    def _seek_to_each_run(self, numbers: Numbers) -> Iterator[slice]:
        """Consecutive numbers are read or written in one go. Yields their span of the bytes in memory."""
        starts = np.flatnonzero(np.diff(numbers, prepend=-2) != 1).tolist()
        for start, stop in zip(starts, [*starts[1:], len(numbers)], strict=False):
            self._file.seek(int(numbers[start]) * QUESTION.itemsize)
            yield slice(start * QUESTION.itemsize, stop * QUESTION.itemsize)
