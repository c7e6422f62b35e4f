"""Turn a source into the document that a reader takes."""

from collections.abc import Mapping

from ..files import DirEntry, StoragePath
from ..options.reading_choices import Choices
from . import archives
from .document import Document, Opener
from .formats import PARQUET_START
from .games.wthor import NAME_LISTS
from .records import ParseError
from .sources import Source


class Documents:
    """An opener of sources that keeps what consecutive ones share: an archive, and lists of names."""

    def __init__(self, choices: Choices) -> None:
        self._choices = choices
        self._archive: tuple[StoragePath, archives.Zip] | None = None
        self._name_lists: dict[StoragePath, dict[str, Opener]] = {}

    def close(self) -> None:
        if self._archive:
            self._archive[1].close()
            self._archive = None

    def _zip(self, place: StoragePath) -> archives.Zip:
        if not self._archive or self._archive[0] != place:
            self.close()
            self._archive = place, archives.Zip(place)
        return self._archive[1]

    def of(self, source: Source) -> Document:
        if source.member is None:
            document = Document(source.name, source.open, source.size, row_groups=source.row_groups)
        else:
            archives.refuse_nesting(source.member)
            opener = self._zip(source.place).opener(source.member)
            document = Document(source.name, opener, source.size, is_packed=True)
        if document.start.startswith(b"version https://git-lfs"):
            raise ParseError("this is a Git LFS pointer, not the file itself; run `git lfs pull` first")
        if archives.is_compressed(source.name) and not document.start.startswith(PARQUET_START):
            # Parquet files are often named after the codec that is inside them.
            archives.refuse_nesting(name := archives.inner_name(source.name))
            document = Document(name, archives.unpacking(source.name, source.open), is_packed=True)
        elif source.name.lower().endswith(archives.ZIP):
            # A .zip stays a source only if it is unsound, which raises here, or empty.
            self._zip(source.place)
            raise ParseError("the archive holds no file")
        if document.suffix == ".wtb":
            document.beside = [
                self._name_lists_in_archive(source),
                self._name_lists_in_folder(source.place.parent),
            ]
        document.choices, document.encoding = self._choices, self._choices.encoding
        return document

    def _name_lists_in_archive(self, source: Source) -> Mapping[str, Opener]:
        if source.member is None:
            return {}
        archive, folder = self._zip(source.place), source.member.rpartition("/")[0]
        names = (name for name in archive.members if name.lower().endswith(NAME_LISTS))
        return {
            name.rpartition("/")[2]: archive.opener(name)
            for name in names
            if name.rpartition("/")[0] == folder
        }

    def _name_lists_in_folder(self, folder: StoragePath) -> Mapping[str, Opener]:
        if folder not in self._name_lists:
            self._name_lists[folder] = {
                archives.inner_name(entry.name): archives.unpacking(entry.name, (folder / entry.name).open)
                for entry in name_lists_in(folder)
            }
        return self._name_lists[folder]


def name_lists_in(folder: StoragePath) -> list[DirEntry]:
    """Return the folder's lists of WTHOR's players and tournaments."""
    try:
        files = [entry for entry in folder.entries() if entry.kind == "file" and entry.name[:1] != "."]
    except PermissionError:
        return []
    return [entry for entry in files if archives.inner_name(entry.name).lower().endswith(NAME_LISTS)]
