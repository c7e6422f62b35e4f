"""Folders named like to_move=white hold a column of a partitioned table."""

import functools
from urllib.parse import unquote

from ..kinds import KIND_NAMES
from ..options.table import RULES
from .records import Notes, ParseError, Unsure, excerpt
from .symbols.alphabet import side_in
from .symbols.squares import side_named
from .tables.columns import role_of
from .tables.layout import may_be_side

_CHOICES = {"rules": RULES, "kind": KIND_NAMES}
_NULL = "__HIVE_DEFAULT_PARTITION__"


@functools.lru_cache(16)
def notes_in(folder: str, chosen_roles: tuple[str, ...], symbols: tuple[str, ...]) -> Notes:
    """Return what the folders of a path say. A role that --column has chosen is not taken from them."""
    found: dict[str, str] = {}
    unsure = None
    for step in folder.split("/"):
        name, equals, value = (unquote(part).strip() for part in step.partition("="))
        if not equals or value in ("", _NULL) or (role := role_of(name)) in chosen_roles:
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
