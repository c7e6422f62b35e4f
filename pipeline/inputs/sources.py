"""From the INPUT arguments to the files that will be read, in order."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pipeline.errors import Refused

_OTHER_SUFFIXES = set(
    ".md .rst .html .htm .pdf .doc .docx .odt .rtf .tex .png .jpg .jpeg .gif .svg .webp .bmp .ico .tif .tiff "  # noqa: SIM905
    ".heic .mp3 .mp4 .mov .py .pyc .ipynb .c .h .cpp .java .js .css .sh .bat .ps1 .exe .toml .yaml .yml .ini "
    ".cfg .json .log .lock .out .ans .bak .tmp .jou .trn".split()
)
_OTHER_NAMES = {"readme", "license", "licence", "copying", "changelog", "notes", "makefile", "thumbs"}


@dataclass
class Sources:
    files: list[str] = field(default_factory=list)  # as typed, plus the path below
    skipped: int = 0


def find_sources(inputs: Sequence[str], is_result_folder: Callable[[Path], bool]) -> Sources:
    sources = Sources()
    seen: set[str] = set()
    passed_over: set[str] = set()
    for typed in inputs:
        if not Path(typed).exists():
            raise Refused(f"{typed} does not exist")
        if is_result_folder(Path(typed)):
            raise Refused(f"{typed} holds discmax's results, not its input")
        named = not Path(typed).is_dir()
        for path in [typed] if named else sorted(_walk(typed, set(), is_result_folder)):
            real = os.path.realpath(path)
            if not named and _plainly_something_else(Path(path)):
                passed_over.add(real)
            elif real not in seen:
                seen.add(real)
                sources.files.append(path)
    sources.skipped = len(passed_over - seen)
    if not sources.files:
        raise Refused(f"there are no input files in {', '.join(inputs)}" if inputs else "no input was given")
    return sources


def _walk(folder: str, visited: set[str], is_result_folder: Callable[[Path], bool]) -> Iterator[str]:
    real = os.path.realpath(folder)
    if real in visited or is_result_folder(Path(folder)):
        return
    visited.add(real)  # links can form loops
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError:
        yield folder  # reading it will give the error its row
        return
    for entry in entries:
        if entry.name.startswith(".") or entry.name in ("__MACOSX", "__pycache__"):
            continue
        if os.path.isdir(entry.path):  # noqa: PTH112 (unlike the others, it never raises)
            yield from _walk(entry.path, visited, is_result_folder)
        else:
            yield entry.path


def _plainly_something_else(path: Path) -> bool:
    suffix = path.suffix.lower()
    if suffix in _OTHER_SUFFIXES or path.name.endswith("~") or path.name.startswith("~$"):
        return True
    if suffix in ("", ".txt", ".db") and path.stem.lower() in _OTHER_NAMES:
        return True
    return os.path.exists(path) and not os.path.isfile(path)  # noqa: PTH110, PTH113 (a pipe would block for ever)
