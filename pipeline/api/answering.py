"""Answer questions that are in memory: in this process if that is quicker, and otherwise by a run."""

import contextlib
import math
import time
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pyarrow as pa

from ...solver.questions.columns import Flags, Keys, facts_of, new_questions
from ...solver.questions.search import slices
from ..compute.pool import check_workers_fit, cluster_to_join
from ..compute.when_ray import needs_ray
from ..files import temporary_folder
from ..job import context
from ..job.pacing import paced
from ..job.request import Request
from ..job.run import run_job
from ..job.scheduler import SLICE
from ..options.parsers import PathLike
from ..options.settings import Settings
from ..store.answers import answer_table, keys_in, known_of, merged
from ..store.keys import distinct, key_table, look_up
from ..store.schema import ANSWER
from ..store.segments import by_bucket, current, read_segments, segments_in
from ..store.shuffle import buckets
from ..support.arrays import joined, values
from ..support.compiling import announcing_compilation
from ..support.errors import Failed, Refused
from ..support.interrupts import listening
from ..support.progress import Progress
from ..tables.folder import Folder, is_result_folder
from ..tables.run_log import read_runs
from .run import attending, checked_request

_SECONDS_OF_A_CHEAP_QUESTION = 50e-6  # A run would spend a good part of that on its files.
_SECONDS_TO_HAND_OVER_CHEAP_QUESTIONS = 57.0  # With Ray's own start, that makes a minute.
_TIME_LIMIT_WORTH_A_RESTART = 20.0
_ROWS_AT_ONCE = 32_768


def answers_to(
    keys: Keys,
    settings: Settings,
    workers: int | None = None,
    out: PathLike | None = None,
    quiet: bool = False,
) -> Iterator[tuple[pa.Table, Flags]]:
    """Yield batches that have, in order, each question's answer, and whether it is the first to ask that."""
    asked = key_table(keys._asdict())
    numbers, firsts = distinct(asked)
    turn_of_row = np.argsort(settings.kind.search.GROUPING.order(keys))
    order = np.argsort(turn_of_row[firsts])
    numbers, firsts = np.argsort(order)[numbers], firsts[order]
    if out is None:
        answers = _found_without_a_folder(asked.take(firsts), settings, workers, quiet)
    else:
        answers = _found_by_a_run(_request_into(out, keys, settings, workers, quiet), asked.take(firsts))
    is_first = firsts[numbers] == np.arange(len(numbers))
    for start in range(0, len(numbers), _ROWS_AT_ONCE):
        yield answers.take(numbers[start : start + _ROWS_AT_ONCE]), is_first[start : start + _ROWS_AT_ONCE]


def _found_without_a_folder(
    asked: pa.Table, settings: Settings, workers: int | None, quiet: bool
) -> pa.Table:
    """Search in this process, and leave what is worth starting Ray for to a run in a temporary folder."""
    address, found = cluster_to_join(None), []
    check_workers_fit(workers, address)
    if not needs_ray(workers, address):
        with listening(), announcing_compilation(quiet):
            settings.kind.search.prepare(settings, int(values(asked, "n").max()))
            with contextlib.closing(Progress(quiet)) as progress:
                found = list(_searched_here(asked, settings, progress))
    if len(left := asked[sum(map(len, found)) :]):
        with temporary_folder("discmax-") as scratch:
            request = Request([], scratch.path, Folder(scratch), settings, workers, address, quiet=quiet)
            found.append(_found_by_a_run(replace(request, keys=keys_in(left), is_temporary=True), left))
    return joined(found, ANSWER)


def _searched_here(asked: pa.Table, settings: Settings, progress: Progress) -> Iterator[pa.Table]:
    """Yield the answers to the first of the questions, and stop once the rest needs Ray."""
    searcher, time_limit = settings.kind.search.own_searcher(), settings.time_limit or math.inf
    started = time.monotonic()
    for span in paced(len(asked)):
        rows = asked[span]
        posed = new_questions(keys_in(rows), time_limit)
        for standing in slices(posed, settings.goal, searcher, SLICE):
            questions, split = standing.questions, standing.split
            done = span.start + int(standing.concluded.sum())
            progress.show("Searching", done, len(asked), "question")
            # A run starts the question in hand afresh, which must not double a short time limit.
            in_hand = split.seconds if split and time_limit > _TIME_LIMIT_WORTH_A_RESTART else 0
            if done < len(asked) and _rest_needs_ray(time.monotonic() - started, done, len(asked), in_hand):
                finished = standing.first_open
                yield answer_table(rows[:finished], facts_of(questions[:finished]))
                return
        yield answer_table(rows, facts_of(questions))


def _rest_needs_ray(seconds: float, done: int, total: int, seconds_in_hand: float) -> bool:
    """Say whether the rest is worth Ray. The question in hand is taken to be half done."""
    each = seconds / (done + 1)
    is_cheap = each < _SECONDS_OF_A_CHEAP_QUESTION and not seconds_in_hand
    return needs_ray(
        workers=None,
        address=None,
        seconds_so_far=seconds,
        seconds_left=max(each * (total - done - 1), seconds_in_hand),
        seconds_to_hand_over=_SECONDS_TO_HAND_OVER_CHEAP_QUESTIONS if is_cheap else 0,
    )


def _request_into(out: PathLike, keys: Keys, settings: Settings, workers: int | None, quiet: bool) -> Request:
    """Return the request for a run into `out`. Its tables replace the last call's, whose answers stay."""
    request = checked_request(
        {"inputs": [], "out": out, "workers": workers, "overwrite": True, "quiet": quiet}, settings
    )
    if is_result_folder(request.folder.place) and any(run["inputs"] for run in read_runs(request.folder)):
        raise Refused(f"{request.out} holds the results of a run on files; choose another folder")
    return replace(request, keys=keys)


def _found_by_a_run(request: Request, asked: pa.Table) -> pa.Table:
    with attending(request.out) as interrupts:
        if errors := run_job(request, interrupts).first_errors:
            raise Failed(f"a question has no answer: {errors[0].message}")
    segments, found = current(segments_in(request.folder.answers)), []
    ranges = buckets(sum(segment.rows for segment in segments), context.SIZES.bucket)
    for bucket, own in zip(ranges, by_bucket(segments, ranges), strict=True):
        stored, damaged = read_segments(own, bucket)
        if damaged:
            raise Failed(f"{damaged[0]} was damaged during the run. Make the same call again")
        wanted = asked.filter(_is_within(values(asked, "hash"), bucket))
        found.append(known_of(wanted, merged(stored)))
    answers = joined(found, ANSWER)
    return answers.take(look_up(asked, answers))


def _is_within(hashes: np.ndarray, bucket: range) -> Flags:
    return (hashes >= bucket.start) & (hashes <= min(bucket.stop, 2**64) - 1)
