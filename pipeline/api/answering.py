"""Answer questions that are in memory: in this process if that is quicker, and otherwise by a run."""

import contextlib
import math
import time
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pyarrow as pa

from ...solver.questions.columns import Flags, Keys, facts_of, new_questions
from ...solver.questions.records import conclude
from ..compute.pool import check_workers_fit, cluster_to_join
from ..compute.session import caller_has_ray
from ..files import temporary_folder
from ..job import context, search
from ..job.request import Request
from ..job.run import run_job
from ..job.scheduler import SLICE
from ..job.search_worker import paced
from ..kinds import search_of
from ..options.parsers import PathLike
from ..options.settings import Settings
from ..store.answers import answer_table, keys_in, known_of, merged
from ..store.keys import distinct, key_table, look_up
from ..store.segments import by_bucket, read_segments, segments_in
from ..store.shuffle import buckets
from ..support.arrays import joined, values
from ..support.compiling import announcing_compilation
from ..support.errors import Failed, Refused
from ..support.interrupts import listening
from ..support.progress import Progress
from ..tables.folder import Folder, is_result_folder
from ..tables.run_log import read_runs
from ..tables.schema import ANSWER
from .run import attending, checked_request

_SECONDS_OF_A_CHEAP_QUESTION = 50e-6  # a run would spend a good part of that on its files
_CHEAP_SECONDS_WORTH_RAY = 60.0
_TIME_LIMIT_WORTH_A_RESTART = 20.0
_ROWS_AT_ONCE = 32_768


def answers_to(
    keys: Keys,
    settings: Settings,
    workers: int | None = None,
    out: PathLike | None = None,
    quiet: bool = False,
) -> Iterator[tuple[pa.Table, Flags]]:
    """In order and in batches: each question's answer, and whether it is the first to ask that."""
    asked = key_table(keys._asdict())
    numbers, firsts = distinct(asked)
    if out is None:
        answers = _found_for_now(asked.take(firsts), settings, workers, quiet)
    else:
        answers = _found_by_a_run(_request_into(out, keys, settings, workers, quiet), asked.take(firsts))
    is_first = firsts[numbers] == np.arange(len(numbers))
    for start in range(0, len(numbers), _ROWS_AT_ONCE):
        yield answers.take(numbers[start : start + _ROWS_AT_ONCE]), is_first[start : start + _ROWS_AT_ONCE]


def _found_for_now(asked: pa.Table, settings: Settings, workers: int | None, quiet: bool) -> pa.Table:
    address, found = cluster_to_join(None), []
    check_workers_fit(workers, address)
    if not (workers or address or caller_has_ray()):
        with listening(), announcing_compilation(quiet):
            search_of(settings.kind).prepare(settings, int(values(asked, "n").max()))
            with contextlib.closing(Progress(quiet)) as progress:
                found = list(_searched_here(asked, settings, progress))
    if len(left := asked[sum(map(len, found)) :]):
        with temporary_folder("discmax-") as scratch:
            request = Request([], scratch.path, Folder(scratch), settings, workers, address, quiet=quiet)
            found.append(_found_by_a_run(replace(request, keys=keys_in(left), is_temporary=True), left))
    return joined(found, ANSWER)


def _searched_here(asked: pa.Table, settings: Settings, progress: Progress) -> Iterator[pa.Table]:
    """The answers to the first of the questions. It stops once the rest is worth starting Ray for."""
    searcher, goal = search_of(settings.kind).own_searcher(), settings.goal
    started, done_before = time.monotonic(), 0
    for rows in paced(asked):
        questions = new_questions(keys_in(rows), settings.time_limit or math.inf)
        split, is_done = None, np.zeros(len(rows), bool)
        while not is_done.all():
            done = done_before + int(is_done.sum())
            progress.show("Searching", done, len(asked), "question")
            # A run starts the question in hand afresh, which must not double a short time limit.
            may_be_long = (settings.time_limit or math.inf) > _TIME_LIMIT_WORTH_A_RESTART
            in_hand = split.seconds if split and may_be_long else 0
            if _is_worth_ray(time.monotonic() - started, done, len(asked), in_hand):
                finished = int(is_done.argmin())
                yield answer_table(rows[:finished], facts_of(questions[:finished]))
                return
            if split and not split.over:
                split.search_here(searcher, SLICE)
            else:
                questions, split, at = searcher.start(questions, goal, SLICE)
            if split:
                questions[at] = split.question[0]
            is_done = conclude(questions, goal)
        done_before += len(rows)
        yield answer_table(rows, facts_of(questions))


def _is_worth_ray(seconds: float, done: int, total: int, seconds_of_the_one_in_hand: float) -> bool:
    if seconds < search.SECONDS_BEFORE_RAY:
        return False
    each = seconds / (done + 1)
    enough = _CHEAP_SECONDS_WORTH_RAY if each < _SECONDS_OF_A_CHEAP_QUESTION else search.SECONDS_WORTH_RAY
    return each * (total - done - 1) > enough or seconds_of_the_one_in_hand > search.SECONDS_WORTH_RAY


def _request_into(out: PathLike, keys: Keys, settings: Settings, workers: int | None, quiet: bool) -> Request:
    """The tables show the last call. The answers of earlier ones stay stored."""
    request = checked_request([], out, settings, workers, None, overwrite=True, quiet=quiet)
    if is_result_folder(request.folder.place) and any(run["inputs"] for run in read_runs(request.folder)):
        raise Refused(f"{request.out} holds the results of a run on files; choose another folder")
    return replace(request, keys=keys)


def _found_by_a_run(request: Request, asked: pa.Table) -> pa.Table:
    with attending(request.out) as interrupts:
        for error in run_job(request, interrupts).first_errors:
            raise Failed(f"a question has no answer: {error.message}")
    segments, found = segments_in(request.folder.answers), []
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
