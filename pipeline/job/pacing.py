"""Cut questions into batches that each take about half a slice of time."""

import time
from bisect import bisect_left
from collections.abc import Iterator, Sequence

from .scheduler import SLICE

_LARGEST_BATCH = 4096


def paced(count: int, first: int = 256, smallest: int = 16, alone: Sequence[int] = ()) -> Iterator[slice]:
    """Yield spans of `count` questions, each sized by how long the caller took over the one before.

    Each question whose index is in `alone`, which is sorted, gets a span of its own.
    """
    start, size = 0, first
    while start < count:
        stop = min(start + size, count)
        if (at := bisect_left(alone, start)) < len(alone):
            stop = min(stop, max(alone[at], start + 1))
        started = time.monotonic()
        yield slice(start, stop)
        pace = (stop - start) / (time.monotonic() - started)
        start, size = stop, min(max(int(pace * SLICE / 2), smallest), _LARGEST_BATCH)
