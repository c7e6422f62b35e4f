"""Find the volumes that a run can leave as they are, so that it costs only what is new.

A *volume* is some consecutive input files, with the parts that hold their rows. The manifest lists those
whose rows are all final, with a digest of what they were made from.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from ..store.segments import Segment, current, segments_in
from ..support.terminal import path_text
from ..tables.folder import Folder
from ..tables.manifest import Manifest, Volume, write_manifest
from ..tables.part_names import LONGEST_NAME, ONLY_PART
from ..tables.parts import Part, is_intact
from ..tables.state import FolderState
from .context import Job
from .files import InputFiles

# A volume or a segment with less than this share of a task's rows is written again with what is new.
# Otherwise a file a day would leave hundreds of tiny ones.
_SMALL_SHARE = 1 / 8


@dataclass(frozen=True)
class Unchanged:
    """The stored files that this run does not write again. All have been checked for damage."""

    volumes: Mapping[int, Volume] = field(default_factory=dict)  # by the index of the first source, in order
    parts: Sequence[Part] = ()
    index: Sequence[Segment] = ()
    segments: Sequence[Segment] = ()  # of the store
    etags: Mapping[str, str] = field(default_factory=dict)

    @property
    def counts(self) -> Counter[str]:
        return sum((Counter(volume.counts) for volume in self.volumes.values()), Counter[str]())

    @property
    def rows(self) -> int:
        return sum(part.rows for part in self.parts if part.table == "positions")

    def other_parts(self, state: FolderState) -> list[Part]:
        own = set(self.parts)
        return [part for part in state.parts if part not in own]

    def other_segments(self, segments: Sequence[Segment]) -> list[Segment]:
        own = set(self.segments)
        return [segment for segment in segments if segment not in own]


def find_unchanged(job: Job, state: FolderState, files: InputFiles) -> Unchanged:
    """After any damage, or a kill while the tables were replaced, nothing counts as unchanged."""
    manifest, folder, sizes = state.manifest, job.request.folder, job.context.sizes
    if not manifest or state.warnings or not state.store_backs_the_tables:
        return Unchanged()
    volumes = _without_small_neighbours(
        _matching(manifest.volumes, files), len(files.sources), _SMALL_SHARE * sizes.chunk
    )
    part_names = {name for volume in volumes.values() for name in volume.parts}
    parts = [part for part in state.parts if part.place.name in part_names]
    has_new_files = sum(volume.sources for volume in volumes.values()) < len(files.sources)
    # Every table needs a part, if only an empty one. A removed file may have had a table's only part.
    lacks_a_table = not has_new_files and manifest.tables.keys() - {part.table for part in parts}
    if not volumes or lacks_a_table or max(map(len, part_names)) > LONGEST_NAME:
        return Unchanged()
    index_names = {name for volume in volumes.values() for name in volume.index_segments}
    index = [each for each in segments_in(folder.index) if each.place.name in index_names]
    listed = set(manifest.segments)
    segments = [
        each
        for each in current(segments_in(folder.answers))
        if each.place.name in listed and each.rows >= _SMALL_SHARE * sizes.bucket
    ]
    etags = _check(job, [*parts, *index, *segments], manifest)
    return Unchanged() if etags is None else Unchanged(volumes, parts, index, segments, etags)


def _check(job: Job, stored: Sequence[Part | Segment], manifest: Manifest) -> dict[str, str] | None:
    """Return the files' ETags, if they have any. If one is damaged, name it and return None."""
    etags = job.request.folder.etags()

    def name_of(file: Part | Segment) -> str:
        return f"{file.place.parent.name}/{file.place.name}"

    def is_sound(file: Part | Segment) -> bool:
        if (etag := etags.get(name_of(file))) and etag == manifest.etags.get(name_of(file)):
            return True
        try:
            return is_intact(file) if isinstance(file, Part) else file.is_intact()
        except FileNotFoundError:
            return False

    are_sound = job.map_here("compare", is_sound, stored, in_threads=True)
    job.warn([f"{file.place} is damaged" for file, sound in zip(stored, are_sound, strict=True) if not sound])
    if not all(are_sound):
        return None
    return {name: etags[name] for name in map(name_of, stored) if name in etags}


def _matching(volumes: Sequence[Volume], files: InputFiles) -> dict[int, Volume]:
    """Return the volumes whose files are the same, with none between them, and still in the same order."""
    places = {path_text(source.name): at for at, source in enumerate(files.sources)}
    found, first_free = {}, 0
    for volume in volumes:
        start = places.get(volume.first_source, -1)
        if start > 0 and ONLY_PART in volume.parts:  # No other name sorts before that one.
            continue
        if start >= first_free and files.digest(range(start, start + volume.sources)) == volume.digest:
            found[start], first_free = volume, start + volume.sources
    return found


def gaps_between(volumes: Mapping[int, Volume], sources: int) -> list[range]:
    """Return the indices of the sources before each volume, and after the last. A range may be empty."""
    starts = [0, *(start + volume.sources for start, volume in volumes.items())]
    return list(map(range, starts, [*volumes, sources]))


def _without_small_neighbours(volumes: dict[int, Volume], sources: int, small: float) -> dict[int, Volume]:
    """Leave out one small volume beside each stretch of new files, which is then read again with them."""
    starts, left = list(volumes), dict(volumes)
    for at, gap in enumerate(gaps_between(volumes, sources)):
        neighbours = [start for start in starts[max(at - 1, 0) : at + 1] if volumes[start].weight < small]
        if gap and neighbours:
            left.pop(neighbours[0], None)
    return left


def forget_volumes(folder: Folder, manifest: Manifest | None) -> None:
    """A run that keeps no volume may prove more about their rows. If it is killed, they are out of date."""
    if manifest and manifest.volumes:
        write_manifest(folder.manifest, manifest._replace(volumes=()))
