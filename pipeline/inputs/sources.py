"""Find the files that the INPUT arguments name, in the order in which they will be read."""

import contextlib
import io
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import BinaryIO, NamedTuple

from ..files import DirEntry, StoragePath
from ..support.errors import Refused
from . import archives
from .document import READ_WHOLE
from .file_filter import Handling, filter_files, refuse_versioned_table
from .games.wthor import NAME_LISTS
from .records import ParseError

STREAMS = ("/dev/std", "/dev/fd/", "/proc/")
IsResultFolder = Callable[[StoragePath, Sequence[DirEntry]], bool]


class Source(NamedTuple):
    name: str  # as `tidied` writes the argument, plus the path below
    place: StoragePath
    size: int = 0
    real: str = ""  # the same for every spelling of the path
    is_stream: bool = False  # Only this process can read a stream, such as a pipe, and only once.
    member: str | None = None  # of the .zip at `place`
    handling: Handling = Handling.READ
    row_groups: range | None = None  # if only these are to be read
    first_record: int = 1
    etag: str = ""  # of `place`, in S3

    def open(self) -> BinaryIO:
        if self is STANDARD_INPUT:
            return open(0, "rb", closefd=False)
        is_one_request = self.place.is_remote and 0 < self.size <= READ_WHOLE and not self.row_groups
        return io.BytesIO(self.place.read()) if is_one_request else self.place.open()


STANDARD_INPUT = Source("standard input", StoragePath("/dev/stdin"), is_stream=True)


@dataclass(frozen=True)
class Sources:
    files: list[Source]
    skipped: int


def find_sources(inputs: Sequence[str], is_result_folder: IsResultFolder) -> Sources:
    found = [
        member
        for typed in inputs
        for file in _sources_named(typed, is_result_folder)
        for member in with_members(file)
    ]
    # A list of names is used by the games beside it. It is not read by itself, but neither is it skipped.
    games = [source for source in found if archives.inner_name(source.name).lower().endswith(".wtb")]
    with_games = {source.name.rpartition("/")[0] for source in games}
    with_games |= {source.name.removesuffix(f"/{source.member}").rpartition("/")[0] for source in games}
    files: dict[str, Source] = {}
    passed_over = set()
    for source in found:
        is_name_list = archives.inner_name(source.name).lower().endswith(NAME_LISTS)
        if is_name_list and source.name.rpartition("/")[0] in with_games:
            continue
        if source.handling is Handling.SKIP:
            passed_over.add(source.real)
        else:
            files.setdefault(source.real, source)
    if not files:
        raise no_input_files(inputs)
    return Sources(list(files.values()), len(passed_over - files.keys()))


def no_input_files(inputs: Sequence[str]) -> Refused:
    return Refused(f"there are no input files in {', '.join(inputs)}" if inputs else "no input was given")


def _sources_named(typed: str, is_result_folder: IsResultFolder) -> list[Source]:
    """Return the file that one argument names, or all the files below that folder."""
    place = StoragePath.of(typed)
    place.check_access()
    if not (entry := place.examine()) or entry.kind == "broken":
        refuse_pattern(typed)
        raise Refused(f"{typed} does not exist")
    if entry.kind != "folder":
        is_stream = entry.kind == "special" or place.path.startswith(STREAMS)
        return [Source(tidied(typed), place, entry.size, place.real().path, is_stream, etag=entry.etag)]
    entries = _entries(place)
    if is_result_folder(place, entries or []):
        raise Refused(f"{typed} holds discmax's results, not its input")
    above = place.real()
    # Such a folder may be part of a versioned table, whose log is further up.
    while above != above.parent and (above.name == "data" or "=" in above.name):
        for folder in (above := above.parent, above / "metadata"):
            refuse_versioned_table(folder.path, _entries(folder) or [])
    return sorted(_walk(typed, place, entries, is_result_folder), key=lambda source: source.name)


def tidied(typed: str) -> str:
    """Spell a path in one way, so that ./games/ and games give the same `source`."""
    place = StoragePath.of(typed)
    return place.path if place.in_s3 else str(PurePosixPath(typed))


def refuse_pattern(missing: str) -> None:
    if "*" in missing:
        raise Refused(f"{missing} does not exist. discmax does not expand a *; name the folder instead")


def _entries(folder: StoragePath) -> list[DirEntry] | None:
    try:
        return folder.entries()
    except OSError:
        return None


def _walk(
    typed: str, top: StoragePath, top_entries: list[DirEntry] | None, is_result_folder: IsResultFolder
) -> Iterator[Source]:
    visited, waiting = set[StoragePath](), [(tidied(typed), top, top.real())]
    while waiting:
        name, folder, real = waiting.pop()
        if real in visited:  # Links can form loops.
            continue
        visited.add(real)
        entries = top_entries if folder is top else _entries(folder)
        if entries is None:
            yield Source(name, folder, 0, real.path)  # Reading it will fail, which gives the error its row.
        elif not is_result_folder(folder, entries):
            for entry, handling in reversed(list(filter_files(name, entries))):
                below, place = _below(name, entry.name), folder / entry.name
                identity = place.real() if entry.is_link else real / entry.name
                if entry.kind == "folder":
                    waiting.append((below, place, identity))
                else:
                    yield Source(below, place, entry.size, identity.path, handling=handling, etag=entry.etag)


def _below(folder: str, name: str) -> str:
    if folder == ".":
        return name
    return f"/{name}" if folder == "/" else f"{folder}/{name}"


def with_members(source: Source) -> list[Source]:
    """Return the members of a .zip, or else the source itself.

    An unsound or empty archive is returned too, so that reading it reports the fault.
    """
    if source.handling is Handling.SKIP or not source.name.lower().endswith(archives.ZIP):
        return [source]
    try:
        with contextlib.closing(archives.Zip(source.place)) as archive:
            sizes = {name: member.file_size for name, member in archive.members.items()}
    except (ParseError, OSError):
        return [source]
    folders: defaultdict[str, set[DirEntry]] = defaultdict(set)
    for name, size in sizes.items():
        folder, (*steps, last) = "", name.split("/")
        for step in steps:
            folders[folder].add(DirEntry(step, "folder", 0))
            folder += f"{step}/"
        folders[folder].add(DirEntry(last, "file", size))
    members, waiting = [], [""]
    while waiting:
        folder = waiting.pop()
        for entry, handling in filter_files(f"{source.name}/{folder}", list(folders[folder])):
            if entry.kind == "folder":
                waiting.append(f"{folder}{entry.name}/")
            else:
                name, real = (f"{each}/{folder}{entry.name}" for each in (source.name, source.real))
                members.append(
                    source._replace(
                        name=name,
                        size=entry.size,
                        real=real,
                        is_stream=False,
                        member=folder + entry.name,
                        handling=handling,
                    )
                )
    return sorted(members, key=lambda member: member.name) or [source]
