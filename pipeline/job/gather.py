"""Stage 4. For one bucket: merge its segments into one, and deal its answers out to the chunks that asked."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pipeline.arrays import with_columns
from pipeline.job.match import known_of
from pipeline.job.workspace import ASKED, TaskContext
from pipeline.output.answers import merged
from pipeline.output.block_file import SortedBlockFile, packed
from pipeline.output.keys import distinct
from pipeline.output.segments import Segment, add_segment, read_segments
from pipeline.storage import StoragePath


class Gathered(NamedTuple):
    segment: str | None  # it holds all that is known in this bucket
    damaged: list[StoragePath]


def gather_bucket(
    workspace: TaskContext, number: int, bucket: range, segments: Sequence[Segment]
) -> Gathered:
    asked = SortedBlockFile(workspace.file("asked", number), ASKED).read_whole()
    is_merged = len(segments) == 1 and segments[0].lies_within(bucket)
    stored, damaged = read_segments(() if is_merged and not len(asked) else segments, bucket)
    stored = merged(stored)
    segment = segments[0].place.name if is_merged and not damaged else add_segment(workspace.answers, stored)

    is_first = np.zeros(len(asked), bool)
    is_first[distinct(asked).firsts] = True
    places = {name: asked[name].combine_chunks() for name in ("slot", "chunk")}
    answered = with_columns(known_of(asked, stored), **places, is_first=is_first)
    workspace.file("answered", number).write(packed(answered, "chunk"), durable=False)
    return Gathered(segment, damaged)
