"""What the pages know of the game that a row comes from: its key and its players."""

import unicodedata
from collections.abc import Mapping
from typing import Any

from ..support.terminal import printable

RECORD = ["source", "record"]  # These columns join `positions` to `games`.
_LONGEST_NAME = 40


def _name(row: Mapping[str, Any], column: str) -> str:
    """Return a name that is fit to print, or "" if it is unknown, for which PGN writes a question mark."""
    name = " ".join(str(row[column] or "").split())
    if not name.strip("?.- "):
        return ""
    name = printable(name if len(name) <= _LONGEST_NAME else name[: _LONGEST_NAME - 1] + "…")
    # A name that runs from right to left is isolated, or it would reorder the text around it.
    is_right_to_left = not {"R", "AL"}.isdisjoint(map(unicodedata.bidirectional, name))
    return f"\N{FIRST STRONG ISOLATE}{name}\N{POP DIRECTIONAL ISOLATE}" if is_right_to_left else name


def credit(row: Mapping[str, Any]) -> str:
    """Return the players, the event and the year of a game, as far as they are known."""
    black, white, event, year = (_name(row, column) for column in ("black", "white", "event", "year"))
    players = f"{black or 'Unknown'} v. {white or 'Unknown'}" if black or white else ""
    return ", ".join(filter(None, [players, event, "" if year in event else year]))
