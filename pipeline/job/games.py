"""Bring each game's questions together again after the lookup, which has scattered them by their hashes."""

from collections.abc import Sequence
from itertools import count

from ..store.shuffle import buckets
from .context import Job, TaskContext
from .scheduler import RowRange
from .search_files import TO_GROUP, TO_SEARCH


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
