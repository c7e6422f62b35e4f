"""What a run would cost, from the search of a sample."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from ...solver.questions.records import solved
from ..files import temporary_folder
from ..options.table import TIME_LIMIT
from ..store.answers import answers_of
from ..store.block_file import encode_blocks
from ..store.checkpoints import CHECKPOINT_BLOCK_ROWS, checkpoint_rows
from ..store.schema import ANSWER, CHECKPOINT
from ..support.arrays import joined, values
from ..support.interrupts import Interrupts
from ..support.terminal import counted
from ..support.wording import for_the_caller
from ..tables.state import inspect_folder
from .context import Job, open_job
from .guard import refuse_accidental_drops, refuse_other_options
from .lookup import complete_the_store
from .plan import plan_job
from .request import Request
from .reuse import reuse_answers
from .sample import Sample, band_of, draw, n_of, name_of_band, strata
from .search_worker import batches_of, search_batch

SECONDS_OF_SEARCH = 20.0
_SECONDS_PER_QUESTION = 1.0, 4.0  # The more strata there are, the nearer the limit is to the first.
# Search times have a long tail, so a sample more often shows too little than too much.
_SIGMAS_BELOW, _SIGMAS_ABOVE = 2.0, 3.0
_SLACK_BELOW, _SLACK_ABOVE = 1.2, 1.3  # A machine's speed varies, and its workers share its caches.
# These are sizes on disk, in stored answers: of a question with its `moves`, and of a row of `positions`.
_PER_QUESTION, _PER_ROW = 2.0, 0.8
_SCRATCH_PER_QUESTION = 4.0
_BYTES_PER_ANSWER = 60  # where the sample is too small to tell


class Share(NamedTuple):
    """One group of the new questions, and what it would cost."""

    name: str  # such as 7 for an N, or 15-17 for empty squares
    questions: int
    seconds: float  # the likeliest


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
    by_n: tuple[Share, ...]  # empty if the kind of question has no N
    by_empties: tuple[Share, ...]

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
            cause = (
                f"gave up on {counted(self.cut_short, 'hard question')}"
                if self.cut_short
                else "did not reach some questions"
            )
            lines.append(
                f"The range is a floor: the sample {cause}, "
                "which may take far longer. "
                f"{for_the_caller(TIME_LIMIT.name)} caps what each can cost."
            )
        if self.errors:
            lines.append(f"The input has {counted(self.errors, 'error')}, which a run would list.")
        return [*lines, *_table("N", self.by_n), *_table("empty squares", self.by_empties)]


def _table(heading: str, shares: Sequence[Share]) -> list[str]:
    total = sum(share.seconds for share in shares) or 1
    rows = [
        f"{name:>13} {questions:>14,} {_plain(float(f'{seconds:.2g}')):>12} {seconds / total:>6.0%}"
        for name, questions, seconds in shares
    ]
    return ["", f"{heading:>13}  new questions  CPU seconds  share", *rows] if rows else []


def _plain(seconds: float) -> str:
    return np.format_float_positional(seconds, 3, fractional=False, trim="-")


def _size(size: int) -> str:
    return f"{size / 1e9:,.1f} GB" if size >= 1e9 else f"{math.ceil(size / 1e6)} MB"


def estimated(request: Request, interrupts: Interrupts) -> Estimate:
    """Estimate what the run would cost. All that this writes goes to a temporary folder."""
    request.folder.check_may_write()
    with (
        temporary_folder("discmax-estimate-") as temporary,
        open_job(request, interrupts, elsewhere=temporary) as job,
    ):
        state = inspect_folder(request.folder)
        refuse_other_options(request, state)
        plan = plan_job(job, state)
        refuse_accidental_drops(request, state, plan)
        plan = reuse_answers(job, complete_the_store(job, state, plan))
        sample = draw(job, plan.to_search.ranges)
        job.pool.stop_workers()
        timings, answers, checkpoints = _time_sample(job, sample)
    costs = _costs_by_stratum(timings, sample)
    low, high = _range_of_seconds(costs)
    answer_bytes = len(encode_blocks(answers)) / len(answers) if len(answers) >= 100 else _BYTES_PER_ANSWER
    stored = answer_bytes * (_PER_QUESTION * plan.questions + _PER_ROW * plan.reading.rows)
    # A question that runs out of time leaves a checkpoint.
    sampled_bytes = (
        len(encode_blocks(checkpoints, block_rows=CHECKPOINT_BLOCK_ROWS)) if len(checkpoints) else 0
    )
    saved = sampled_bytes / max(len(timings), 1) * sample.sizes.total()
    share_written = plan.reading.rows_read / max(plan.reading.rows, 1)
    peak = stored + share_written * answer_bytes * _SCRATCH_PER_QUESTION * plan.questions
    if state.rows:  # The old files stay until the new ones are written.
        peak += share_written * stored
    old_checkpoints = sum(entry.size for entry in request.folder.checkpoints.entries())
    return Estimate(
        positions=plan.reading.rows,
        questions=plan.questions,
        new_questions=sample.sizes.total(),
        errors=plan.reading.errors,
        sampled=len(timings),
        cut_short=int(timings.cut_short.sum()),
        is_floor=bool(timings.cut_short.any() or timings.stratum.nunique() < len(sample.sizes)),
        low=low,
        high=high,
        stored_bytes=int(stored + saved),
        peak_bytes=int(peak + 2 * (saved + old_checkpoints)),  # Checkpoints are copied before they go.
        by_n=_shares(costs, n_of, str) if request.settings.kind.has_n else (),
        by_empties=_shares(costs, band_of, name_of_band),
    )


def _time_sample(job: Job, sample: Sample) -> tuple[pd.DataFrame, pa.Table, pa.Table]:
    """Search the sample. Return each searched question's stratum and seconds, the answers and checkpoints."""
    settings = job.context.settings
    if len(sample.rows):
        settings.kind.search.prepare(settings, int(values(sample.rows, "n").max(initial=0)))
    goal, deadline = settings.goal, time.monotonic() + SECONDS_OF_SEARCH
    most = np.clip(4 * SECONDS_OF_SEARCH / max(len(sample.sizes), 1), *_SECONDS_PER_QUESTION)
    timings = [pd.DataFrame({"stratum": np.zeros(0, int), "seconds": 0.0, "cut_short": False})]
    answers, checkpoints = [], []
    for rows in batches_of(sample.rows, first=1):
        job.interrupts.check()
        seconds_spent = round(time.monotonic() - deadline + SECONDS_OF_SEARCH)
        job.progress.show("Searching a sample", seconds_spent, round(SECONDS_OF_SEARCH), "second")
        allowed = values(rows, "until") - values(rows, "seconds")
        standing, saved = search_batch(rows, settings, deadline, most)
        questions = standing.questions
        unsolved = ~solved(questions, goal)
        cut_short = unsolved & (questions["time_left"] <= 0) & (allowed > most)
        ended = ~unsolved | (questions["time_left"] <= 0)
        seconds = questions["seconds"] - values(rows, "seconds")
        timings.append(
            pd.DataFrame({"stratum": strata(rows), "seconds": seconds, "cut_short": cut_short})[ended]
        )
        answers.append(answers_of(questions[ended]))
        if settings.time_limit:
            checkpoints.append(checkpoint_rows(answers_of(questions), saved))
        if time.monotonic() >= deadline:
            break
    return pd.concat(timings), joined(answers, ANSWER), joined(checkpoints, CHECKPOINT)


def _costs_by_stratum(timings: pd.DataFrame, sample: Sample) -> pd.DataFrame:
    sizes = pd.Series(sample.sizes, dtype=int).sort_index()
    found = timings.groupby("stratum").seconds.agg(["mean", "std", "size"]).reindex(sizes.index)
    # A stratum that the search did not reach is taken to cost as much as the sampled one before it.
    mean = found["mean"].ffill().bfill().fillna(0)
    drawn, spread = found["size"].fillna(1), found["std"].fillna(2 * mean)
    variance = sizes * (sizes - drawn) * spread**2 / drawn
    return pd.DataFrame({"questions": sizes, "seconds": sizes * mean, "variance": variance})


def _range_of_seconds(costs: pd.DataFrame) -> tuple[float, float]:
    if not (total := float(costs.seconds.sum())):
        return 0, 0
    error = math.sqrt(costs.variance.sum()) / total
    low = total / (_SLACK_BELOW * math.exp(_SIGMAS_BELOW * error))
    return low, total * _SLACK_ABOVE * math.exp(_SIGMAS_ABOVE * error)


def _shares(
    costs: pd.DataFrame, group_of: Callable[[int], int], name_of: Callable[[int], str]
) -> tuple[Share, ...]:
    sums = costs.groupby(group_of).sum()
    return tuple(map(Share, map(name_of, sums.index), sums.questions.tolist(), sums.seconds.tolist()))
