"""The search, as a worker sees it: search some questions for a while, and store what is found."""

import secrets
import time
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...solver.questions.columns import facts_of
from ...solver.questions.search import Standing, slices
from ..options.settings import Settings
from ..store.answers import answer_table, questions_in
from ..store.checkpoints import add_checkpoints, checkpoint_rows
from ..store.schema import ANSWER, CHECKPOINT
from ..store.segments import add_segment
from ..support.arrays import joined, values, with_columns
from .context import TaskContext
from .pacing import paced
from .scheduler import SLICE, History, RangeResult, RowRange
from .search_files import TO_SEARCH


def search_unit(context: TaskContext, task: object) -> object:
    return context.settings.kind.search.own_searcher().run(task)


def search_range(context: TaskContext, span: RowRange, seconds: float) -> RangeResult:
    settings = context.settings
    settings.kind.search.prepare(settings, context.largest_n)  # before the clock starts
    asked = TO_SEARCH.read(context.scratch, span.file, span.rows).combine_chunks()
    # The clock leaves out reading and writing, or an outage of the storage would pass for a slow search.
    started = searched_until = time.monotonic()
    deadline = started + seconds
    found: list[pa.Table] = []
    saved: list[pa.Table] = []
    done = 0
    unfinished = split = None
    for rows in batches_of(asked):
        (questions, concluded, in_hand, split_at), checkpoints = search_batch(rows, settings, deadline)
        split = in_hand if in_hand and not in_hand.over else None
        # The questions after the last that was touched can stay in their file.
        touched = np.flatnonzero(questions["nodes"] != values(rows, "nodes"))
        taken = len(rows) if concluded.all() else 1 + max(split_at, *checkpoints, int(touched.max(initial=0)))
        found.append(answer_table(rows[:taken], facts_of(questions[:taken])))
        if checkpoints:
            saved.append(checkpoint_rows(found[-1], checkpoints))
        done += int(concluded[:taken].sum())
        searched_until = time.monotonic()
        is_left = ~concluded[:taken]
        if split:  # It goes back to the driver by itself.
            is_left[split_at] = False
        if is_left.any():
            wanted = {name: values(rows, name)[:taken] for name in ("until", "also_prove")}
            left = with_columns(found[-1], **wanted, checkpoint=pa.nulls(taken, pa.binary())).filter(is_left)
            unfinished = set_aside(context, left, span.history)
        if not concluded.all() or time.monotonic() >= deadline:
            break
    answers = joined(found, ANSWER)
    add_checkpoints(context.checkpoints, joined(saved, CHECKPOINT))
    add_segment(context.store, answers)
    return RangeResult(len(answers), done, searched_until - started, unfinished, split)


def batches_of(rows: pa.Table, first: int = 256) -> Iterator[pa.Table]:
    """Cut the rows into batches. A question with a checkpoint goes alone, since its search starts there."""
    with_checkpoints = np.flatnonzero(pc.is_valid(rows["checkpoint"])).tolist()
    return (rows[span] for span in paced(len(rows), first, alone=with_checkpoints))


def search_batch(
    rows: pa.Table, settings: Settings, deadline: float, most_seconds: float = np.inf
) -> tuple[Standing, dict[int, bytes]]:
    """Search until all are concluded or the deadline has passed. `most_seconds` is for each question.

    Return how the questions stand, and the checkpoints of the hard ones by their indices.
    """
    posed = questions_in(rows, np.minimum(values(rows, "until") - values(rows, "seconds"), most_seconds))
    posed["also_prove"] = values(rows, "also_prove")
    searcher = settings.kind.search.own_searcher()
    saved = rows["checkpoint"][0].as_py()
    checkpoints = {}
    for standing in slices(posed, settings.goal, searcher, SLICE, saved, deadline):
        split, is_time_up = standing.split, time.monotonic() >= deadline
        if split and (split.over or is_time_up):
            checkpoints[standing.split_at] = split.checkpoint
        if is_time_up:
            break
    return standing, checkpoints


def set_aside(context: TaskContext, rows: pa.Table, history: History) -> RowRange:
    """Write questions that need more search to a new scratch file."""
    span = RowRange(secrets.token_hex(8), range(len(rows)), history)
    TO_SEARCH.write(context.scratch, span.file, rows)
    return span
