"""Write the tables anew from the input and the store, and tidy the store."""

import secrets
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import pyarrow as pa

from pipeline.inputs.reading import ErrorRow
from pipeline.job.gather import gather_bucket
from pipeline.job.read import Chunk
from pipeline.job.stages import Stages
from pipeline.job.survey import Survey
from pipeline.job.write import TABLES, write_parts
from pipeline.output.commit import commit
from pipeline.output.folder import Folder
from pipeline.output.format_1 import delete_old_stores
from pipeline.output.parts import part_name
from pipeline.output.segments import by_bucket, segments_in
from pipeline.storage import Lock, StoragePath


class Published(NamedTuple):
    counts: Counter[str]  # the rows of `positions` with each status, and of `errors`
    given_up: list[ErrorRow]
    damaged: list[StoragePath]


class Drafts(NamedTuple):
    """All that is needed to replace the tables, written and not yet in place."""

    parts: dict[str, list[StoragePath]]
    segments: list[str]
    superseded: list[str]  # segments
    published: Published


def draft(stages: Stages, survey: Survey, given_up: pa.Table) -> Drafts:
    workspace, buckets = stages.workspace, survey.buckets
    segments = segments_in(workspace.answers)
    calls = list(zip(range(len(buckets)), buckets, by_bucket(segments, buckets), strict=True))
    gathered = stages.map("gather", gather_bucket, calls)

    generation, groups = secrets.token_hex(4), list(_grouped(survey.reading.chunks, workspace.sizes.chunk))

    def targets(number: int) -> dict[str, StoragePath]:
        name = part_name(generation, number, len(groups))
        return {table: workspace.file(table, generation) / name for table in TABLES}

    writes = [(targets(number), *group, len(buckets), given_up) for number, group in enumerate(groups)]
    written = stages.map("write", write_parts, writes)
    kept = {each.segment for each in gathered if each.segment}
    return Drafts(
        {table: [each.parts[table] for each in written if table in each.parts] for table in TABLES},
        sorted(kept),
        [segment.place.name for segment in segments if segment.place.name not in kept],
        Published(
            sum((each.counts for each in written), Counter[str]()),
            [error_row for each in written for error_row in each.given_up],
            [place for each in gathered for place in each.damaged],
        ),
    )


def install(folder: Folder, lock: Lock, drafts: Drafts) -> None:
    commit(folder, lock, drafts.parts, drafts.segments)
    lock.check()
    folder.answers.delete_files(drafts.superseded)
    delete_old_stores(folder)


def _grouped(chunks: Sequence[Chunk], rows: int) -> Iterator[tuple[int, Sequence[Chunk]]]:
    """The chunks of each part, with the number of the first. There is always a part."""
    start = weight = 0
    for at, chunk in enumerate(chunks):
        if at > start and weight + chunk.weight > rows:
            yield start, chunks[start:at]
            start, weight = at, 0
        weight += chunk.weight
    yield start, chunks[start:]
