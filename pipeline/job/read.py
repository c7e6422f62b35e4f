"""Read the files that are in no unchanged volume, and lay out the new volumes that their rows will fill."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from ..inputs.fields import listed
from ..inputs.portions import likely_rows, portions_of
from ..inputs.sources import Source, no_input_files
from ..options.table import KEEP
from ..support.errors import Mistaken
from ..support.wording import worded
from ..tables.manifest import Volume
from ..tables.part_names import rank_of, ranks_between
from .chunks import read_files, read_keys
from .context import Job
from .files import InputFiles
from .reading import Chunk, Reading
from .unchanged import Unchanged, gaps_between

_MOST_FIELDS_NAMED = 100


class NewVolume(NamedTuple):
    sources: range  # indices into the input files
    reading: Reading
    parts: dict[str, Sequence[Chunk]]  # the chunks of each part, by its rank


@dataclass(frozen=True)
class Input:
    files: InputFiles
    unchanged: Unchanged
    volumes: list[Volume | NewVolume]  # the unchanged and the new, in order
    reading: Reading  # of them all


class _Portion(NamedTuple):
    sources: range  # Pieces of one file have the same.
    reading: Reading


def read_input(job: Job, files: InputFiles, unchanged: Unchanged) -> Input:
    gaps = gaps_between(unchanged.volumes, len(files.sources))
    portions = _read_gaps(job, files.sources, gaps) if files.sources else [_read_from_memory(job)]
    volumes: list[Volume | NewVolume] = []
    reading, old = Reading(), list(unchanged.volumes.values())
    for before, after, of_the_gap in zip([None, *old], [*old, None], portions, strict=True):
        for volume in _new_volumes(of_the_gap, before, after, job.context.sizes.chunk):
            volumes.append(volume)
            reading.add(volume.reading)
        if after:
            volumes.append(after)
            reading.add(Reading.from_json(after.reading))
    if files.sources and len(reading.tally.skipped) == len(files.sources):
        raise no_input_files(job.request.inputs)
    _refuse_unknown_fields(job, reading)
    return Input(files, unchanged, volumes, reading)


def _read_from_memory(job: Job) -> list[_Portion]:
    keys, size = job.request.keys, job.context.sizes.chunk
    assert keys is not None
    job.expect(len(keys.n))
    calls = [(at, keys.take(slice(at, at + size))) for at in range(0, len(keys.n), size)]
    return [_Portion(range(0), each) for each in job.map("read", read_keys, calls) or [Reading()]]


def _read_gaps(job: Job, sources: Sequence[Source], gaps: Sequence[range]) -> list[list[_Portion]]:
    """Return the portions of each gap between the unchanged volumes."""
    settings, rows, errors = job.request.settings, 0, 0

    def count(readings: list[Reading]) -> None:
        nonlocal rows, errors
        rows += sum(each.rows for each in readings)
        errors += sum(each.errors for each in readings)
        job.counts["errors"] = max(job.counts["errors"], errors)
        job.expect(rows)

    by_gap = [portions_of(sources[gap.start : gap.stop], settings, job.context.sizes.chunk) for gap in gaps]
    portions = [portion for each in by_gap for portion in each]
    if len(portions) > 1:  # Ray cannot share out one portion, so its rows need not be guessed.
        job.expect(likely_rows([sources[at] for gap in gaps for at in gap], settings))
    readings = iter(job.map("read", read_files, enumerate(portions), count))
    return [
        list(map(_Portion, _spans(each, gap.start), readings)) for gap, each in zip(gaps, by_gap, strict=True)
    ]


def _spans(portions: Sequence[Sequence[Source]], start: int) -> Iterator[range]:
    """Yield the indices of each portion's sources."""
    for portion in portions:
        if (row_groups := portion[0].row_groups) and row_groups.start:  # This goes on with the same file.
            start -= 1
        yield range(start, start + len(portion))
        start += len(portion)


def _new_volumes(
    portions: Sequence[_Portion], before: Volume | None, after: Volume | None, most_rows: int
) -> list[NewVolume]:
    """Join small portions, and the pieces of a file. Their parts go between those of these two volumes."""
    joined: list[_Portion] = []
    for portion in portions:
        last = joined[-1] if joined else None
        is_a_piece = last and portion.sources.start < last.sources.stop
        if last and (is_a_piece or last.reading.weight + portion.reading.weight <= most_rows):
            last.reading.add(portion.reading)
            joined[-1] = last._replace(sources=range(last.sources.start, portion.sources.stop))
        else:
            joined.append(portion)
    if not joined:
        return []
    parts = [list(_grouped(each.reading.chunks, most_rows)) for each in joined]
    lowest, highest = (
        rank_of(before.parts[-1]) if before else None,
        rank_of(after.parts[0]) if after else None,
    )
    ranks = iter(ranks_between(lowest, highest, sum(map(len, parts))))
    return [
        NewVolume(each.sources, each.reading, dict(zip(islice(ranks, len(chunks)), chunks, strict=True)))
        for each, chunks in zip(joined, parts, strict=True)
    ]


def _grouped(chunks: Sequence[Chunk], rows: int) -> Iterator[Sequence[Chunk]]:
    """Yield the chunks of each part. There is always at least one part."""
    start = weight = 0
    for at, chunk in enumerate(chunks):
        if at > start and weight + chunk.weight > rows:
            yield chunks[start:at]
            start, weight = at, 0
        weight += chunk.weight
    yield chunks[start:]


def _refuse_unknown_fields(job: Job, reading: Reading) -> None:
    fields = reading.tally.fields
    for kept in job.request.settings.choices.keep:
        if kept.key not in fields.kept:
            known = f"They have {listed(sorted(fields.names), _MOST_FIELDS_NAMED)}"
            if not fields.names:
                known = "They have no columns, tags or properties"
            if reading.first_errors:
                known = worded("{}. The first error is {}", known, str(reading.first_errors[0]))
            raise Mistaken(worded("{} names {!r:.60}, which no input has. {}", KEEP.name, kept.name, known))
