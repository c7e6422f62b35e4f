"""Stage 3, on a worker: search a lot of questions for a while, and store what is found."""

import secrets
import time
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pipeline.arrays import joined, values, with_columns
from pipeline.job.scheduler import SLICE, RowRange, Searched
from pipeline.job.workspace import TO_SEARCH, TaskContext
from pipeline.output.answers import answer_table, questions_in
from pipeline.output.block_file import SortedBlockFile, packed
from pipeline.output.schema import ANSWER
from pipeline.output.segments import add_segment
from solver.cooperative.searcher import Task, own_searcher
from solver.cooperative.split_search import SplitSearch
from solver.questions.columns import facts_of
from solver.questions.records import Goal, Questions, conclude

_FIRST_BATCH, _SMALLEST_BATCH, _LARGEST_BATCH = 256, 16, 4096
_ROWS_AT_ONCE = 65_536


def search_subtrees(task: Task) -> Task:
    return own_searcher().run(task)


class Batch(NamedTuple):
    """Some questions after their search."""

    questions: Questions
    checkpoints: dict[int, bytes]  # by index
    split: SplitSearch | None = None  # of the one question that is left in pieces
    in_hand: int = 0  # its index


def search_range(workspace: TaskContext, lot: RowRange, seconds: float) -> Searched:
    own_searcher()  # a worker's first task loads the compiled search
    started = time.monotonic()
    deadline, goal = started + seconds, workspace.settings.goal
    found, done, unfinished, split = list[pa.Table](), 0, None, None
    for rows in paced(_windows(workspace, lot)):
        questions, checkpoints, split, in_hand = search_batch(rows, goal, deadline)
        concluded = conclude(questions, goal)
        # Those after the last that was touched can stay where they are.
        touched = np.flatnonzero(questions["nodes"] != values(rows, "nodes"))
        taken = len(rows) if concluded.all() else 1 + max(in_hand, *checkpoints, int(touched.max(initial=0)))
        found.append(answer_table(rows[:taken], facts_of(questions[:taken]), checkpoints))
        done += int(concluded[:taken].sum())
        left = ~concluded[:taken]
        left[in_hand] &= split is None
        if left.any():
            unfinished = _set_aside(
                workspace, with_columns(found[-1], until=values(rows, "until")[:taken]).filter(left)
            )
        if not concluded.all() or time.monotonic() >= deadline:
            break
    answers = joined(found, ANSWER)
    add_segment(workspace.answers, answers)
    return Searched(len(answers), done, time.monotonic() - started, unfinished, split)


def _windows(workspace: TaskContext, lot: RowRange) -> Iterator[pa.Table]:
    pack = SortedBlockFile(workspace.file("search", lot.file), TO_SEARCH)
    for start in range(0, len(lot.rows), _ROWS_AT_ONCE):
        yield pack.read_whole(lot.rows[start : start + _ROWS_AT_ONCE]).combine_chunks()


def paced(tables: Iterable[pa.Table], first: int = _FIRST_BATCH) -> Iterator[pa.Table]:
    """Batches sized by how long the caller took over the last, so that each takes about half a slice."""
    size = first
    for rows in tables:
        while len(rows):
            # A question that an earlier run left in pieces goes alone.
            begun = np.flatnonzero(pc.binary_length(rows["remainder"][:size]).to_numpy())
            cut = max(int(begun[0]), 1) if len(begun) else size
            batch, rows, started = rows[:cut], rows[cut:], time.monotonic()
            yield batch
            pace = len(batch) / (time.monotonic() - started)
            size = int(np.clip(pace * SLICE / 2, _SMALLEST_BATCH, _LARGEST_BATCH))


def search_batch(rows: pa.Table, goal: Goal, deadline: float, most_seconds: float = np.inf) -> Batch:
    """Until all are concluded or time is up. `most_seconds` is for each question."""
    questions = questions_in(rows, np.minimum(values(rows, "until") - values(rows, "seconds"), most_seconds))
    searcher, checkpoints, at = own_searcher(), {}, 0
    left = rows["remainder"][0].as_py()
    split = SplitSearch.resumed(questions, left, goal) if left else None
    while True:
        if not split:
            result = searcher.run(Task(questions, goal, SLICE))
            questions = result.questions
            if result.subtrees is not None:
                at = int(result.subtrees["question"][0])
                split = SplitSearch(questions[at : at + 1], result.subtrees, goal)
        if split:
            while not split.over and (seconds := deadline - time.monotonic()) > 0:
                split.search_here(searcher, seconds)
            questions[at], checkpoints[at] = split.question[0], split.checkpoint
            if not split.over:
                return Batch(questions, checkpoints, split, at)
        if time.monotonic() >= deadline or conclude(questions, goal).all():
            return Batch(questions, checkpoints)
        split = None


def _set_aside(workspace: TaskContext, rows: pa.Table) -> RowRange:
    lot = RowRange(secrets.token_hex(8), range(len(rows)))
    workspace.file("search", lot.file).write(packed(rows), durable=False)
    return lot
