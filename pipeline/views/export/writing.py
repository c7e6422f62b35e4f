"""Write an export whole or not at all, and never over a file of the user's own."""

import contextlib
import tempfile
from collections.abc import Iterator
from pathlib import PurePath

from ...files import StoragePath, temporary_folder
from ...kinds import DEFAULT_KIND
from ...options.parsers import PathLike
from ...support.compiling import announcing_compilation
from ...support.errors import Refused
from ...support.terminal import counted
from ...tables.folder import Folder
from ...tables.row_choice import RowChoice
from ...tables.status import read_status
from ..games.records import read_records
from ..saving import destination, save
from . import ggf, obf, pgn
from .games import games_in
from .seal import BLANK_SEAL, fill_in_the_seal, is_an_unchanged_export


@announcing_compilation()
def export(
    out: PathLike, name: str, choice: RowChoice, player: str | None = None, overwrite: bool = False
) -> list[str]:
    """Write the file, in the format that its name ends in, and return some sentences about it."""
    place, folder = destination(name, ".obf", ".ggf", ".pgn"), Folder.with_results(out)
    if not overwrite:
        _refuse_to_replace(place)
    suffix, written = PurePath(place.name).suffix.lower(), 0
    noun = "position" if suffix == ".obf" else "game"
    with temporary_folder("discmax-export-") as scratch, tempfile.TemporaryFile(dir=scratch.path) as file:
        if suffix == ".obf":
            file.write(f"% {BLANK_SEAL}\n".encode())
        for text in _texts(folder, suffix, choice, player, scratch):
            file.write(text.encode())
            written += 1
        if not written:
            raise Refused(f"no {noun} of {folder.place} fits")
        fill_in_the_seal(file)
        save(place, file)
    return [*read_status(folder).about_missing_rows, f"Wrote {counted(written, noun)} to {name}."]


def _texts(
    folder: Folder, suffix: str, choice: RowChoice, player: str | None, scratch: StoragePath
) -> Iterator[str]:
    """Yield a text for each position, or for each game."""
    kind, batches = (
        folder.kind or DEFAULT_KIND,
        read_records(folder, choice, player, with_kept=suffix == ".pgn"),
    )
    if suffix == ".obf":
        return obf.write(folder, kind, batches, choice, scratch)
    games = games_in(folder, kind, batches, choice)
    return ggf.write(games) if suffix == ".ggf" else pgn.write(games, folder.kept_columns("games"))


def _refuse_to_replace(place: StoragePath) -> None:
    if not (entry := place.examine()):
        return
    if entry.kind == "file":
        with contextlib.suppress(OSError), place.open() as file:
            if is_an_unchanged_export(file):
                return
    raise Refused(
        f"{place} is there already, and is not as an export left it. "
        "Pass --overwrite to replace it, or choose another name"
    )
