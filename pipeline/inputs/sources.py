"""From the INPUT arguments to the files that will be read, in order."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import BinaryIO, NamedTuple

from pipeline.errors import Refused
from pipeline.storage import Entry, Place

_OTHER_SUFFIXES = set(
    ".md .rst .html .htm .pdf .doc .docx .odt .rtf .tex .png .jpg .jpeg .gif .svg .webp .bmp .ico .tif .tiff "  # noqa: SIM905
    ".heic .mp3 .mp4 .mov .py .pyc .ipynb .c .h .cpp .java .js .css .sh .bat .ps1 .exe .toml .yaml .yml .ini "
    ".cfg .json .log .lock .out .ans .bak .tmp .jou .trn".split()
)
_OTHER_NAMES = {"readme", "license", "licence", "copying", "changelog", "notes", "makefile", "thumbs"}

IsResultFolder = Callable[[Place, Sequence[Entry]], bool]


class Source(NamedTuple):
    name: str  # as typed, plus the path below
    place: Place
    size: int = 0
    real: str = ""  # the same for every spelling of the path
    is_stream: bool = False  # a pipe, say, which only this process can read, and only once
    row_groups: range | None = None  # if only these are to be read
    first_record: int = 1

    def open(self) -> BinaryIO:
        return open(0, "rb", closefd=False) if self is STANDARD_INPUT else self.place.open()


STANDARD_INPUT = Source("standard input", Place("/dev/stdin"), is_stream=True)


@dataclass
class Sources:
    files: list[Source] = field(default_factory=list)
    skipped: int = 0


def find_sources(inputs: Sequence[str], is_result_folder: IsResultFolder) -> Sources:
    sources = Sources()
    seen: set[str] = set()
    passed_over: set[str] = set()
    for typed in inputs:
        place = Place.of(typed)
        place.check_access()
        if not (entry := place.examine()) or entry.kind == "broken":
            raise Refused(f"{typed} does not exist")
        named = entry.kind != "folder"
        if named:
            is_stream = entry.kind == "special" or place.path.startswith(("/dev/std", "/dev/fd/", "/proc/"))
            found = [Source(typed, place, entry.size, place.real().path, is_stream)]
        elif is_result_folder(place, _entries(place) or []):
            raise Refused(f"{typed} holds discmax's results, not its input")
        else:
            found = sorted(_walk(typed, place, set(), is_result_folder), key=lambda source: source.name)
        for source in found:
            if not named and (source.is_stream or _plainly_something_else(source.place.name)):
                passed_over.add(source.real)
            elif source.real not in seen:
                seen.add(source.real)
                sources.files.append(source)
    sources.skipped = len(passed_over - seen)
    if not sources.files:
        raise Refused(f"there are no input files in {', '.join(inputs)}" if inputs else "no input was given")
    return sources


def _entries(folder: Place) -> list[Entry] | None:
    try:
        return folder.entries()
    except OSError:
        return None


def _walk(
    name: str, folder: Place, visited: set[Place], is_result_folder: IsResultFolder
) -> Iterator[Source]:
    if (real := folder.real()) in visited:  # links can form loops
        return
    visited.add(real)
    if (entries := _entries(folder)) is None:
        yield Source(name, folder, 0, real.path)  # reading it will give the error its row
        return
    if is_result_folder(folder, entries):
        return
    for entry in entries:
        if entry.name.startswith(".") or entry.name in ("__MACOSX", "__pycache__"):
            continue
        below, place = f"{name}{'' if name.endswith('/') else '/'}{entry.name}", folder / entry.name
        if entry.kind == "folder":
            yield from _walk(below, place, visited, is_result_folder)
        else:
            identity = place.real() if entry.is_link else real / entry.name
            yield Source(below, place, entry.size, identity.path, entry.kind == "special")


def _plainly_something_else(name: str) -> bool:
    path = PurePath(name.lower())
    if path.suffix in _OTHER_SUFFIXES or name.endswith("~") or name.startswith("~$"):
        return True
    return path.suffix in ("", ".txt", ".db") and path.stem in _OTHER_NAMES
