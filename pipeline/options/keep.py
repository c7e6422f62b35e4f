"""`--keep`, which carries the user's own columns, tags and properties into the tables."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from ..support.errors import Refused
from ..support.wording import worded
from .table import KEEP

TEXT, INTEGER, REAL = "text", "int", "float"


class Kept(NamedTuple):
    name: str
    type: str = TEXT

    @property
    def key(self) -> str:
        """The name of its column on the way to the tables, which none of discmax's own can have."""
        return f"kept {self.name}"

    def __str__(self) -> str:
        return self.name if self.type == TEXT else f"{self.name}:{self.type}"


def parse_keep(words: Any) -> tuple[Kept, ...]:
    """Read words such as "Round" and "rating:int"."""
    if words is None:
        return ()
    if isinstance(words, str) or not isinstance(words, Iterable):
        words = [words]
    by_name: dict[str, Kept] = {}
    for word in words:
        kept = _parse_word(word)
        if by_name.setdefault(kept.name, kept) != kept:
            raise Refused(worded("{} gives {!r:.60} two types", KEEP.name, kept.name))
    return tuple(by_name.values())


def _parse_word(word: Any) -> Kept:
    if isinstance(word, str) and word.isprintable():
        name, colon, type_name = word.rpartition(":")
        kept = Kept(name, type_name) if colon and type_name in (INTEGER, REAL) else Kept(word)
        if kept.name:
            return kept
    raise Refused(worded("{} takes NAME, NAME:int or NAME:float, not {!r:.60}", KEEP.name, word))
