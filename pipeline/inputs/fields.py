"""A *field* is a named value beside a record: a column, a JSON key, a partition folder, a tag or a property.

A reader shows a file's fields to `Fields`, which picks out those that `--keep` names, and notes the others.
"""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from ..options.keep import Kept
from .records import ParseError, excerpt

_MOST_NAMES = 1000  # JSON may have new keys in every row.
_LONGEST_NAME = 100


def plain_name(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())


def listed(names: Sequence[str], most: int = 20) -> str:
    shown = ", ".join(map(excerpt, names[:most]))
    return f"{shown}, ..." if len(names) > most else shown


def places_of(keep: Iterable[Kept], names: Sequence[str]) -> dict[str, int]:
    """Return the index of each kept field among the names, by its key. An exact match goes first."""
    places = {}
    for kept in keep:
        found = [at for at, name in enumerate(names) if name == kept.name]
        if not found and (plain := plain_name(kept.name)):
            found = [at for at, name in enumerate(names) if plain_name(name) == plain]
        if len(found) > 1:
            raise ParseError(f"two fields are named {excerpt(kept.name)}, so neither can be kept")
        if found:
            places[kept.key] = found[0]
    return places


@dataclass
class Fields:
    """The fields that some files have, by what became of them."""

    kept: set[str] = field(default_factory=set)  # the keys of `--keep` that were found
    names: set[str] = field(default_factory=set)  # all, up to a limit
    left_out: set[str] = field(default_factory=set)  # those whose values reach no table

    def note(self, names: Sequence[str], used: Collection[int], kept: Mapping[str, int]) -> None:
        """`used` has the indices of the names that have a meaning for discmax."""
        self.kept.update(kept)
        for at, name in enumerate(names):
            if name and len(self.names) < _MOST_NAMES:
                self.names.add(name[:_LONGEST_NAME])
                if at not in used and at not in kept.values():
                    self.left_out.add(name[:_LONGEST_NAME])

    def add(self, other: "Fields") -> None:
        self.kept |= other.kept
        if len(self.names) < _MOST_NAMES:
            self.names |= other.names
            self.left_out |= other.left_out


class Picker:
    """A picker of the kept values from each record's tags or properties."""

    def __init__(self, keep: Sequence[Kept], fields: Fields, used: Collection[str]) -> None:
        """`used` has the names that have a meaning in the format, in lower case."""
        self._keep, self._fields, self._used = keep, fields, used
        self._last_names: tuple[str, ...] = ()
        self._places: dict[str, int] = {}

    def kept_among(self, values: Mapping[str, str]) -> dict[str, str]:
        if (names := tuple(values)) != self._last_names:  # Most records have the names of the one before.
            self._places, self._last_names = places_of(self._keep, names), names
            used = [at for at, name in enumerate(names) if name.lower() in self._used]
            self._fields.note(names, used, self._places)
        return {key: values[names[at]].strip() for key, at in self._places.items()}
