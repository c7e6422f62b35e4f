"""All that comes before the search: what the input asks, and how much of that the folder knows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from pipeline.inputs.formats.document import MAX_FILE_BYTES
from pipeline.inputs.portions import likely_rows, portions_of
from pipeline.inputs.sources import Source
from pipeline.job.admission import admit
from pipeline.job.match import Gone, Matched, match_bucket
from pipeline.job.read import Reading, read_unit
from pipeline.job.recall import recall_part
from pipeline.job.salvage import Rules, rules_of, testify
from pipeline.job.scheduler import RowRange
from pipeline.job.stages import Stages
from pipeline.job.stock import Stock
from pipeline.output.keys import buckets
from pipeline.output.segments import Segment, by_bucket, segments_in
from pipeline.terminal import counted


@dataclass(frozen=True)
class Survey:
    reading: Reading
    old_rows: int
    old_sources: set[str]
    buckets: list[range]
    matches: list[Matched]  # by bucket
    gone: Gone
    warnings: list[str]

    @property
    def questions(self) -> int:
        return sum(match.questions for match in self.matches)

    @property
    def to_search(self) -> list[RowRange]:
        return [match.to_search for match in self.matches]


def stored_segments(stages: Stages, stock: Stock) -> list[Segment]:
    folders = {stock.folder.answers, stages.workspace.answers}
    return [segment for folder in folders for segment in segments_in(folder)]


def survey(stages: Stages, stock: Stock, sources: Sequence[Source]) -> Survey:
    segments = stored_segments(stages, stock)
    stored = sum(segment.rows for segment in segments)
    stages.expect(max(likely_rows(sources, stages.workspace.settings), stock.rows))
    reading = _read(stages, sources)
    recalled = stages.map("recall", recall_part, list(enumerate(stock.parts)))
    ranges = buckets(max(reading.rows, stock.rows, stored), stages.workspace.sizes.bucket)
    matches = _match(stages, reading, [name for each in recalled for name in each.files], ranges, segments)
    gone = Gone()
    for match in matches:
        gone.add(match.gone)
    damaged = [part.place for part, each in zip(stock.parts, recalled, strict=True) if each.damaged]
    damaged += [place for match in matches for place in match.damaged]
    return Survey(
        reading,
        sum(each.rows for each in recalled),
        {source for each in recalled for source in each.sources},
        ranges,
        [match._replace(gone=Gone()) for match in matches],
        gone,
        [*stock.warnings, *(f"{place} is damaged" for place in damaged)],
    )


def _read(stages: Stages, sources: Sequence[Source]) -> Reading:
    workspace = stages.workspace
    sources = [
        _copied(stages, at, source) if source.is_stream else source for at, source in enumerate(sources)
    ]
    units, rows = portions_of(sources, workspace.settings, workspace.sizes.chunk), 0

    def count(unit: Reading) -> None:
        nonlocal rows
        rows += unit.rows
        stages.expect(rows)

    reading = Reading()
    for unit in stages.map("read", read_unit, list(enumerate(units)), count):
        reading.add(unit)
    return reading


def _copied(stages: Stages, number: int, source: Source) -> Source:
    """To where any task can read it, as often as need be."""
    copy = stages.workspace.file("stream", number)
    try:
        with source.open() as stream:
            data = stream.read(MAX_FILE_BYTES + 1)
    except OSError:
        return source  # reading it will give the error its row
    copy.write(data, durable=False)
    return source._replace(place=copy, size=len(data), is_stream=False)


def _match(
    stages: Stages, reading: Reading, old_files: list[str], ranges: list[range], segments: list[Segment]
) -> list[Matched]:
    chunks = [chunk.name for chunk in reading.chunks]
    calls = [
        (number, bucket, chunks, old_files, own)
        for number, (bucket, own) in enumerate(zip(ranges, by_bucket(segments, ranges), strict=True))
    ]
    return stages.map("match", match_bucket, calls)


def with_all_salvaged(stages: Stages, stock: Stock, found: Survey) -> Survey:
    """Let the store know all that the folder does, so that no row can give way to a weaker one."""
    if not (stock.old_stores or any(match.store_lags for match in found.matches)):
        return found
    parts, warnings = stock.parts_of("positions", "moves"), list(found.warnings)
    sealed = all(part.state == "sealed" for part in stock.parts_of("positions"))
    rules = (
        rules_of(stock.parts_of("positions")) if any(part.state != "sealed" for part in parts) else Rules()
    )
    if any(run["rules"] != rules.rules for run in stock.runs[-1:]):  # and it may have written `moves` alone
        parts = [part for part in parts if part.table != "moves" or part.state == "sealed"]
    witnesses = [*parts, *stock.old_stores]
    testimonies = stages.map("salvage", testify, [(at, each, rules) for at, each in enumerate(witnesses)])
    for witness, testimony in zip(witnesses, testimonies, strict=True):
        if testimony.damaged and testimony.witness != "journal":  # whose end any crash may have torn
            warnings.append(f"{getattr(witness, 'place', witness)} is damaged")
    ranges = buckets(sum(each.rows for each in testimonies), stages.workspace.sizes.bucket)
    if doubted := sum(stages.map("salvage", admit, [(bucket, testimonies, sealed) for bucket in ranges])):
        warnings.append(f"What {stock.folder.place} stored about {counted(doubted, 'question')} is damaged")
    if not stock.old_stores:
        warnings.append(f"{stock.folder.answers} lacked answers that the tables have; they are restored")
    matches = _match(stages, found.reading, [], found.buckets, stored_segments(stages, stock))
    return replace(found, matches=matches, warnings=warnings)
