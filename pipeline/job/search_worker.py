"""The search, as a worker sees it: search some questions for a while, and store what is found."""

import secrets
import time
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...solver.questions.columns import facts_of
from ...solver.questions.records import Questions, conclude
from ...solver.questions.search import SplitSearch
from ..kinds import search_of
from ..options.settings import Settings
from ..store.answers import answer_table, questions_in
from ..store.checkpoints import add_checkpoints, checkpoint_rows
from ..store.segments import add_segment
from ..support.arrays import joined, values, with_columns
from ..tables.schema import ANSWER, CHECKPOINT
from .context import TaskContext
from .lookup import TO_SEARCH
from .scheduler import SLICE, RangeResult, RowRange

_FIRST_BATCH, _SMALLEST_BATCH, _LARGEST_BATCH = 256, 16, 4096


def search_unit(context: TaskContext, task: object) -> object:
    return search_of(context.settings.kind).own_searcher().run(task)


class Batch(NamedTuple):
    """Some questions after their search."""

    questions: Questions
    checkpoints: dict[int, bytes]  # by index
    split: SplitSearch | None = None  # of the one question that is left half searched
    split_at: int = 0  # its index


def search_range(context: TaskContext, span: RowRange, seconds: float) -> RangeResult:
    settings = context.settings
    search_of(settings.kind).prepare(settings, context.most_turns)  # before the clock starts
    started = time.monotonic()
    deadline = started + seconds
    found, saved, done, unfinished, split = list[pa.Table](), list[pa.Table](), 0, None, None
    for rows in paced(TO_SEARCH.read(context.scratch, span.file, span.rows).combine_chunks()):
        questions, checkpoints, split, split_at = search_batch(rows, settings, deadline)
        concluded = conclude(questions, settings.goal)
        # Those after the last that was touched can stay where they are.
        touched = np.flatnonzero(questions["nodes"] != values(rows, "nodes"))
        taken = len(rows) if concluded.all() else 1 + max(split_at, *checkpoints, int(touched.max(initial=0)))
        found.append(answer_table(rows[:taken], facts_of(questions[:taken])))
        saved += [checkpoint_rows(found[-1], checkpoints)] if checkpoints else []
        done += int(concluded[:taken].sum())
        is_left = ~concluded[:taken]
        if split:  # which goes back by itself
            is_left[split_at] = False
        if is_left.any():
            wanted = {name: values(rows, name)[:taken] for name in ("until", "also_prove")}
            unfinished = _set_aside(context, with_columns(found[-1], **wanted).filter(is_left))
        if not concluded.all() or time.monotonic() >= deadline:
            break
    answers = joined(found, ANSWER)
    add_checkpoints(context.checkpoints, joined(saved, CHECKPOINT))
    add_segment(context.store, answers)
    return RangeResult(len(answers), done, time.monotonic() - started, unfinished, split)


def paced(rows: pa.Table, first: int = _FIRST_BATCH) -> Iterator[pa.Table]:
    """Batches sized by how long the caller took over the last, so that each takes about half a slice."""
    size = first
    while len(rows):
        # A question that has a checkpoint goes alone.
        saved = rows["checkpoint"][:size] if "checkpoint" in rows.column_names else pa.nulls(0)
        begun = np.flatnonzero(pc.is_valid(saved))
        cut = max(int(begun[0]), 1) if len(begun) else size
        batch, rows, started = rows[:cut], rows[cut:], time.monotonic()
        yield batch
        pace = len(batch) / (time.monotonic() - started)
        size = int(np.clip(pace * SLICE / 2, _SMALLEST_BATCH, _LARGEST_BATCH))


def search_batch(rows: pa.Table, settings: Settings, deadline: float, most_seconds: float = np.inf) -> Batch:
    """Until all are concluded or time is up. `most_seconds` is for each question."""
    questions = questions_in(rows, np.minimum(values(rows, "until") - values(rows, "seconds"), most_seconds))
    questions["also_prove"] = values(rows, "also_prove")
    searcher, goal, checkpoints, at = search_of(settings.kind).own_searcher(), settings.goal, {}, 0
    saved = rows["checkpoint"][0].as_py()
    split = searcher.resume(questions, saved, goal) if saved else None
    while True:
        if not split:
            questions, split, at = searcher.start(questions, goal, SLICE)
        if split:
            while not split.over and (seconds := deadline - time.monotonic()) > 0:
                split.search_here(searcher, seconds)
            questions[at], checkpoints[at] = split.question[0], split.checkpoint
            if not split.over:
                return Batch(questions, checkpoints, split, at)
        if time.monotonic() >= deadline or conclude(questions, goal).all():
            return Batch(questions, checkpoints)
        split = None


def _set_aside(context: TaskContext, rows: pa.Table) -> RowRange:
    span = RowRange(secrets.token_hex(8), range(len(rows)))
    TO_SEARCH.write(
        context.scratch, span.file, with_columns(rows, checkpoint=pa.nulls(len(rows), pa.binary()))
    )
    return span
