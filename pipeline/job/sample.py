"""Draw a sample of the questions that wait for search, stratified by N and by empty squares."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ..support.arrays import joined, ranks, values, with_columns
from .context import Job, TaskContext
from .scheduler import RowRange
from .search_files import TO_SEARCH

_BANDS = 32  # for each N
_EMPTIES_PER_BAND = 3
_MOST_DRAWN = 200_000


class Sample(NamedTuple):
    rows: pa.Table  # in such an order that every prefix is a fair sample
    sizes: Counter[int]  # how many questions each stratum has in all


def strata(rows: pa.Table) -> NDArray[np.int64]:
    empties = np.bitwise_count(~(values(rows, "black") | values(rows, "white")))
    return np.asarray(values(rows, "n").astype(np.int64) * _BANDS + empties // _EMPTIES_PER_BAND, np.int64)


def n_of(stratum: int) -> int:
    return stratum // _BANDS


def band_of(stratum: int) -> int:
    return stratum % _BANDS


def name_of_band(band: int) -> str:
    return f"{band * _EMPTIES_PER_BAND}-{(band + 1) * _EMPTIES_PER_BAND - 1}"


def _draw_from(context: TaskContext, span: RowRange, share: float) -> Sample:
    """Draw that share of each stratum from one file.

    The first rows are a fair sample, since questions or games are in the order of a hash.
    """
    # The checkpoints are too large to send back to the driver.
    rows = TO_SEARCH.read(context.scratch, span.file).drop_columns("checkpoint")
    groups = strata(rows)
    sizes = np.bincount(groups)
    counts = Counter({group: size for group, size in enumerate(sizes.tolist()) if size})
    rows = rows.filter(ranks(groups) < share * sizes[groups])
    return Sample(with_columns(rows, checkpoint=pa.nulls(len(rows), pa.binary())), counts)


def draw(job: Job, ranges: Sequence[RowRange]) -> Sample:
    share = _MOST_DRAWN / max(sum(len(span.rows) for span in ranges), 1)
    draws = job.map("sample", _draw_from, [(span, share) for span in ranges if span.rows])
    rows = joined([each.rows for each in draws], TO_SEARCH.schema)
    sizes = sum((each.sizes for each in draws), Counter[int]())
    groups = strata(rows)
    # One question of each stratum comes first, by rising N. Then each gives in proportion to its size.
    place_in_stratum = ranks(groups) / np.array([sizes[group] for group in groups.tolist()])
    return Sample(rows.take(np.lexsort((groups, place_in_stratum))), sizes)
