"""What a run would cost, from the search of a sample."""

import math
import tempfile
import time
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from pipeline.arrays import joined, values
from pipeline.interrupts import Interrupts
from pipeline.job.guard import Guard
from pipeline.job.request import Request
from pipeline.job.sample import Sample, draw, strata
from pipeline.job.search_worker import paced, search_batch
from pipeline.job.stages import Stages
from pipeline.job.stock import take_stock
from pipeline.job.survey import survey, with_all_salvaged
from pipeline.output.answers import answers_of
from pipeline.output.block_file import packed
from pipeline.output.schema import ANSWER
from pipeline.storage import StoragePath
from pipeline.terminal import counted
from solver.cooperative.searcher import own_searcher
from solver.questions.records import solved

SECONDS_OF_SEARCH = 20.0
_SECONDS_PER_QUESTION = 1.0, 4.0  # at most; the less, the more strata there are
# Search times have a long tail, so a sample more often shows too little than too much.
_ERRORS_BELOW, _ERRORS_ABOVE = 2.0, 3.0
_SLACK_BELOW, _SLACK_ABOVE = 1.2, 1.3  # for a machine whose speed varies, and workers that share its caches
# Disk space, in stored answers: of a question with its rows in `moves`, and of a row of `positions`.
_PER_QUESTION, _PER_ROW = 1.7, 0.8
_SCRATCH_PER_QUESTION = 4.0
_BYTES_PER_ANSWER = 60  # where the sample is too small to tell


@dataclass(frozen=True)
class Estimate:
    positions: int
    questions: int
    new_questions: int
    errors: int
    sampled: int
    cut_short: int  # of those sampled, the ones that we stopped before the run would have
    is_floor: bool
    low: float  # CPU seconds of search
    high: float
    stored_bytes: int
    peak_bytes: int

    def lines(self) -> list[str]:
        lines = [
            f"Rows: {self.positions}",
            f"Distinct questions: {self.questions}",
            f"New questions: {self.new_questions}",
            f"CPU seconds: {_plain(self.low)} to {_plain(self.high)}",
            f"Disk: about {_size(self.stored_bytes)} at the end, and {_size(self.peak_bytes)} during the run",
        ]
        if self.sampled:
            lines.append(f"The time is that of the search, judged by {counted(self.sampled, 'question')}.")
        if self.is_floor:
            lines.append(
                f"The range is a floor: the sample gave up on {counted(self.cut_short, 'hard question')}, "
                "which may take far longer. --time-limit caps what each can cost."
            )
        if self.errors:
            lines.append(f"The input has {counted(self.errors, 'error')}, which a run would list.")
        return lines


def _plain(seconds: float) -> str:
    return np.format_float_positional(seconds, 3, fractional=False, trim="-")


def _size(size: int) -> str:
    return f"{size / 1e9:,.1f} GB" if size >= 1e9 else f"{math.ceil(size / 1e6)} MB"


def estimated(request: Request, interrupts: Interrupts) -> Estimate:
    """All that it writes goes to a temporary folder."""
    request.folder.check_may_write()
    with (
        tempfile.TemporaryDirectory(prefix="discmax-estimate-") as temporary,
        request.stages(StoragePath(temporary), StoragePath(temporary) / "answers", interrupts) as stages,
    ):
        stock = take_stock(request.folder)
        found = survey(stages, stock, request.sources.files)
        Guard(stock, request.sources.files, found, request.settings).check(request.overwrite)
        found = with_all_salvaged(stages, stock, found)
        sample = draw(stages, found.to_search)
        stages.pool.dismiss()
        timings, answers = _time_sample(stages, sample)
    low, high = _range_of_seconds(timings, sample)
    answer_bytes = len(packed(answers)) / len(answers) if len(answers) >= 100 else _BYTES_PER_ANSWER
    stored = answer_bytes * (_PER_QUESTION * found.questions + _PER_ROW * found.reading.rows)
    return Estimate(
        positions=found.reading.rows,
        questions=found.questions,
        new_questions=sample.sizes.total(),
        errors=sum(chunk.errors for chunk in found.reading.chunks),
        sampled=len(timings),
        cut_short=int(timings.cut_short.sum()),
        is_floor=bool(timings.cut_short.any() or timings.stratum.nunique() < len(sample.sizes)),
        low=low,
        high=high,
        stored_bytes=int(stored),
        peak_bytes=int(
            stored * (1 + bool(stock.rows)) + answer_bytes * _SCRATCH_PER_QUESTION * found.questions
        ),
    )


def _time_sample(stages: Stages, sample: Sample) -> tuple[pd.DataFrame, pa.Table]:
    """The stratum and the seconds of each question that was searched, and the answers."""
    own_searcher()
    goal, deadline = stages.workspace.settings.goal, time.monotonic() + SECONDS_OF_SEARCH
    most = np.clip(4 * SECONDS_OF_SEARCH / max(len(sample.sizes), 1), *_SECONDS_PER_QUESTION)
    timings = [pd.DataFrame({"stratum": np.zeros(0, int), "seconds": 0.0, "cut_short": False})]
    answers, done = [], 0
    for rows in paced([sample.rows], first=1):
        stages.check()
        stages.progress.show("Searching a sample", done, len(sample.rows), "question")
        allowed = values(rows, "until") - values(rows, "seconds")
        questions = search_batch(rows, goal, deadline, most).questions
        unsolved = ~solved(questions, goal)
        cut_short = unsolved & (questions["time_left"] <= 0) & (allowed > most)
        ended = ~unsolved | (questions["time_left"] <= 0)
        seconds = questions["seconds"] - values(rows, "seconds")
        timings.append(
            pd.DataFrame({"stratum": strata(rows), "seconds": seconds, "cut_short": cut_short})[ended]
        )
        answers.append(answers_of(questions[ended]))
        done += len(rows)
        if time.monotonic() >= deadline:
            break
    return pd.concat(timings), joined(answers, ANSWER)


def _range_of_seconds(timings: pd.DataFrame, sample: Sample) -> tuple[float, float]:
    found = timings.groupby("stratum").seconds.agg(["mean", "std", "size"])
    if not found["mean"].any():
        return 0, 0
    sizes = pd.Series(sample.sizes).sort_index()
    # Of a stratum that time did not reach, we know no more than of the sampled one before it.
    found = found.reindex(sizes.index).assign(mean=lambda rows: rows["mean"].ffill().bfill())
    drawn, spread = found["size"].fillna(1), found["std"].fillna(2 * found["mean"])
    total = float((sizes * found["mean"]).sum())
    error = math.sqrt((sizes * (sizes - drawn) * spread**2 / drawn).sum()) / total
    return total / (_SLACK_BELOW * math.exp(_ERRORS_BELOW * error)), total * _SLACK_ABOVE * math.exp(
        _ERRORS_ABOVE * error
    )
