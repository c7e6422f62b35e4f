"""Folders named like to_move=white hold a column of a partitioned table."""

import functools
from collections.abc import Sequence
from urllib.parse import unquote

from ..kinds import KIND_NAMES
from ..options.reading_choices import GAME_TEXTS, Choices
from ..options.table import RULES
from .batch import Batch, objects
from .fields import Fields, places_of
from .records import Notes, ParseError, Unsure, excerpt
from .symbols.alphabet import side_in
from .symbols.squares import side_named
from .tables.columns import role_of
from .tables.layout import may_be_side

_CHOICES = {"rules": RULES, "kind": KIND_NAMES}
_USED_ROLES = ("to_move", "player", "n", *_CHOICES, *GAME_TEXTS)
_NULL = "__HIVE_DEFAULT_PARTITION__"


@functools.lru_cache(16)
def _partitions(folder: str) -> Sequence[tuple[str, str, str]]:
    """Return each such folder of a path, with its column's name and its value, which is empty for null."""
    found = []
    for step in folder.split("/"):
        name, equals, value = (unquote(part).strip() for part in step.partition("="))
        if equals:
            found.append((step, name, "" if value == _NULL else value))
    return found


def details_in(folder: str, choices: Choices, fields: Fields) -> dict[str, str]:
    """Return the kept values, names, event and date that the folders of a path give to the records below."""
    if not (values := {name: value for _, name, value in _partitions(folder)}):
        return {}
    names = list(values)
    kept, roles = places_of(choices.keep, names), list(map(role_of, names))
    fields.note(names, [at for at, role in enumerate(roles) if role in _USED_ROLES], kept)
    texts = {
        str(role): at for at, role in enumerate(roles) if role in GAME_TEXTS and role not in choices.columns
    }
    return {key: value for key, at in (texts | kept).items() if (value := values[names[at]])}


def with_details(batch: Batch, details: dict[str, str]) -> Batch:
    """Give these values to the records that have none of their own."""
    for key, value in details.items():
        own = batch.details[key].tolist() if key in batch.details else [None] * batch.size
        batch = batch.with_details({key: objects([each or value for each in own])})
    return batch


@functools.lru_cache(16)
def notes_in(folder: str, chosen_roles: tuple[str, ...], symbols: tuple[str, ...]) -> Notes:
    """Return what the folders of a path say. A role that --column has chosen is not taken from them."""
    found: dict[str, str] = {}
    unsure = None
    for step, name, value in _partitions(folder):
        if not value or (role := role_of(name)) in chosen_roles:
            continue
        if role in ("to_move", "player"):
            understood: str | None = side_named(side_in(value, symbols))
        elif role in _CHOICES:
            understood = value.lower() if value.lower() in _CHOICES[role] else None
        else:
            understood = value if role == "n" else None
        if role == "rules" and not understood:
            raise ParseError(f"rules is strict or passes, not as in the folder {excerpt(step)}")
        if role and understood and found.setdefault(role, understood) != understood:
            raise ParseError(f"two folders above this file give different values of {role}")
        is_unsure = not understood if role == "to_move" else may_be_side(name, [value])
        if is_unsure and "to_move" not in chosen_roles:
            unsure = Unsure(
                f"if the folder {excerpt(step)} names the side, call it to_move=black or to_move=white"
            )
    side, player = (side_named(found.get(role, "")) for role in ("to_move", "player"))
    return Notes(side, found.get("n"), found.get("rules"), player, found.get("kind"), unsure)
