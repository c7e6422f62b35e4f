"""Bring each game's questions together again after the lookup, which has scattered them by their hashes."""

from collections.abc import Sequence
from itertools import count

import numpy as np
import pyarrow as pa

from ...solver.questions.games import empties, game_numbers
from ..store.answers import keys_in
from ..store.keys import Hashes
from ..store.shuffle import buckets
from ..support.arrays import run_starts, values
from .context import Job, TaskContext
from .scheduler import RowRange
from .search_files import TO_GROUP, TO_SEARCH


def turns(keys: pa.Table) -> Hashes:
    """Return numbers that sort consecutive rows into their order of search.

    The games come in a random order, by a hash in the high bits. The lowest byte has the empty squares.
    """
    games = game_numbers(keys_in(keys))
    hashes = (
        np.bitwise_xor.reduceat(values(keys, "hash"), np.flatnonzero(run_starts(games)))
        if len(keys)
        else values(keys, "hash")
    )
    return np.asarray((hashes[games] >> 8 << 8) | empties(keys_in(keys)), np.uint64)


def grouped_by_game(job: Job, files: Sequence[int], questions: int) -> list[RowRange]:
    """Sort the questions in these files of TO_GROUP by their turns, into new files of TO_SEARCH."""
    if not questions:
        return []
    ranges = buckets(questions, job.context.sizes.bucket)
    return job.map("group", _group, zip(count(), ranges, job.gathered(TO_GROUP, files, ranges)))


def _group(context: TaskContext, number: int, turns: range, files: Sequence[object]) -> RowRange:
    rows = TO_GROUP.read_all(context.scratch, files, turns).sort_by("turn")
    TO_SEARCH.write(context.scratch, name := f"games-{number}", rows.drop_columns("turn"))
    return RowRange(name, range(len(rows)))
