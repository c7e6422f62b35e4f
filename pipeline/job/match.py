"""Stage 2. For one bucket: remove repeats, look the questions up in the store, and list those to search."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from pipeline.arrays import joined, values, with_columns
from pipeline.job.scheduler import RowRange
from pipeline.job.workspace import CHUNK_KEY, OLD_KEY, TaskContext
from pipeline.output.answers import answer_table, facts_in, merged
from pipeline.output.block_file import packed, read_each
from pipeline.output.keys import distinct, look_up
from pipeline.output.schema import ANSWER
from pipeline.output.segments import Segment, read_segments
from pipeline.storage import StoragePath
from solver.questions.columns import Facts


@dataclass
class Gone:
    """The rows of the old tables whose questions are no longer asked."""

    rows: int = 0
    sources: set[str] = field(default_factory=set)
    n: set[int] = field(default_factory=set)
    plies: set[int] = field(default_factory=set)

    def add(self, other: "Gone") -> None:
        self.rows += other.rows
        self.sources |= other.sources
        self.n |= other.n
        self.plies |= other.plies


class Matched(NamedTuple):
    questions: int
    to_search: RowRange
    gone: Gone
    damaged: list[StoragePath]
    store_lags: bool  # the old tables know something that the store does not


def known_of(keys: pa.Table, stored: pa.Table) -> pa.Table:
    """For each key, its row of `stored`, or else one that knows nothing."""
    found = look_up(keys, stored)
    if not (missing := found < 0).any():
        return stored.take(found)
    blank = answer_table(keys.filter(missing), Facts.blank(int(missing.sum())))
    if missing.all():
        return blank
    found[missing] = len(stored) + np.arange(len(blank))
    return joined([stored, blank], ANSWER).take(found)


def match_bucket(
    workspace: TaskContext,
    number: int,
    bucket: range,
    chunks: Sequence[str],
    old_files: Sequence[str],
    segments: Sequence[Segment],
) -> Matched:
    asked, sizes = read_each([workspace.file("keys", name) for name in chunks], CHUNK_KEY, "hash", bucket)
    old, _ = read_each([workspace.file("old", name) for name in old_files], OLD_KEY, "hash", bucket)
    stored, damaged = read_segments(segments if len(asked) or len(old) else (), bucket)
    stored = merged(stored)
    asked = with_columns(asked, chunk=np.arange(len(chunks), dtype=np.int32).repeat(sizes))
    workspace.file("asked", number).write(packed(asked, block_rows=len(asked) + 1), durable=False)

    known = known_of(asked.take(distinct(asked).firsts), stored)
    settings = workspace.settings
    unsolved = known.filter(~facts_in(known).meet(settings.goal))
    until = values(unsolved, "seconds") + (settings.time_limit or np.inf)
    if len(unsolved):
        workspace.file("search", number).write(packed(with_columns(unsolved, until=until)), durable=False)
    to_search = RowRange(str(number), range(len(unsolved)))
    return Matched(len(known), to_search, _gone(old, known), damaged, _store_lags(old, stored))


def _gone(old: pa.Table, asked: pa.Table) -> Gone:
    if not len(old):
        return Gone()
    gone = old.filter(look_up(old, asked) < 0)
    sources, n, plies = (set(gone[name].unique().drop_null().to_pylist()) for name in ("source", "n", "ply"))
    return Gone(int(values(gone, "rows").sum()), sources, n, plies)


def _store_lags(old: pa.Table, stored: pa.Table) -> bool:
    """Whatever is learnt about a question adds to its nodes."""
    if not len(old):
        return False
    found = look_up(old, stored)
    return bool((found < 0).any() or (values(stored, "nodes")[found] < values(old, "nodes")).any())
