"""Which entries of a folder, or of a folder in an archive, are input."""

import enum
import re
from collections.abc import Iterator, Sequence

from ..files import DirEntry
from ..support.errors import Refused
from .archives import inner_name
from .formats import PARQUET_SUFFIXES

_OTHER_SUFFIXES = set(
    "md rst html htm pdf doc docx odt rtf tex png jpg jpeg gif svg webp bmp ico tif tiff "  # noqa: SIM905
    "heic mp3 mp4 mov py pyc ipynb c h cpp java js css sh bat ps1 exe toml yaml yml ini "
    "cfg log lock out ans bak tmp jou trn crc".split()
)
_OTHER_NAMES = {"readme", "license", "licence", "copying", "changelog", "notes", "makefile", "thumbs"}
# This matches hidden files, and what tools leave behind, such as "_SUCCESS" from Spark or "__MACOSX".
_LITTER = re.compile(
    r"\.(?!\.?$).*|__MACOSX|__pycache__|_temporary|_SUCCESS|_(?:committed|started)_.*|_(?:common_|spark_)?metadata|.*_\$folder\$",
    re.DOTALL,
)
# The parts of these tables include old versions of rows, which only their logs tell apart.
_VERSIONED_TABLES = {"_delta_log": "a Delta", ".hoodie": "a Hudi"}


class Handling(enum.Enum):
    READ = enum.auto()
    TRY = enum.auto()  # The file is skipped if it turns out to be something else.
    SKIP = enum.auto()  # The file is only counted in the summary.


def refuse_versioned_table(folder: str, entries: Sequence[DirEntry]) -> None:
    for entry in entries:
        is_iceberg = folder.rstrip("/").endswith("metadata") and ".metadata.json" in entry.name
        system = "an Iceberg" if is_iceberg else _VERSIONED_TABLES.get(entry.name)
        if system:
            table = folder.rstrip("/").removesuffix("/metadata")
            raise Refused(
                f"{table} is {system} table, whose files include deleted rows; export it as plain Parquet"
            )


def filter_files(folder: str, entries: Sequence[DirEntry]) -> Iterator[tuple[DirEntry, Handling]]:
    """Yield each entry with how it is to be handled. Hidden files and litter are left out altogether."""
    refuse_versioned_table(folder, entries)
    judged = [(entry, _handling(entry)) for entry in entries if not _LITTER.fullmatch(entry.name)]
    plain = [
        entry for entry, handling in judged if handling is Handling.READ and not entry.name.startswith("_")
    ]
    is_table = bool(plain) and all(map(_is_part_of_a_table, plain))
    for entry, handling in judged:
        if not (is_table and entry.name.startswith("_")):
            yield entry, handling
        elif entry.kind != "folder":
            yield entry, Handling.SKIP  # Among Parquet parts, pandas skips these too.


def _is_part_of_a_table(entry: DirEntry) -> bool:
    return "=" in entry.name if entry.kind == "folder" else entry.name.lower().endswith(PARQUET_SUFFIXES)


def _handling(entry: DirEntry) -> Handling:
    if entry.kind == "folder":
        return Handling.READ
    name = inner_name(entry.name).lower()
    stem, suffix = name.rsplit(".", 1) if "." in name else (name, "")
    if entry.kind == "special":  # A pipe would block for ever.
        return Handling.SKIP
    if suffix in _OTHER_SUFFIXES or name.endswith("~") or name.startswith("~$"):
        return Handling.SKIP
    if suffix in ("", "txt", "db") and stem in _OTHER_NAMES:
        return Handling.SKIP
    return Handling.TRY if suffix == "json" else Handling.READ
