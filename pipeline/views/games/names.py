"""Players' names: how they are shown, and how `--name` finds them."""

import unicodedata
from collections.abc import Iterable, Mapping
from typing import Any

from ...support.terminal import path_text, printable

# Unicode does not split these letters into a plain one and an accent. The page's search gets the same table.
PLAIN_LETTERS = {
    "ß": "ss",
    "æ": "ae",
    "œ": "oe",
    "ø": "o",
    "ł": "l",
    "đ": "d",
    "\N{LATIN SMALL LETTER DOTLESS I}": "i",
}
_WITHOUT_ACCENTS = str.maketrans(PLAIN_LETTERS) | dict.fromkeys(range(0x300, 0x370))
_LONGEST_NAME = 40


def shown_name(row: Mapping[str, Any], column: str) -> str:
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
    black, white, event, year = (shown_name(row, column) for column in ("black", "white", "event", "year"))
    players = f"{black or 'Unknown'} v. {white or 'Unknown'}" if black or white else ""
    return ", ".join(filter(None, [players, event, "" if year in event else year]))


def words_of(name: str) -> list[str]:
    """Return the words of a name, in lower case and without accents."""
    return unicodedata.normalize("NFKD", name).lower().translate(_WITHOUT_ACCENTS).replace(",", " ").split()


def best_fitting(names: Iterable[str], wanted: str) -> set[str]:
    """Return the names that `wanted` means.

    Those are the names with just its words. If there is none, they are those with further words too, and
    failing that, those that have its words as parts of theirs.
    """
    words, fitting = set(words_of(path_text(wanted))), {}
    for name in names:
        own = set(words_of(name))
        if all(any(word in each for each in own) for word in words):
            fitting[name] = (words == own, words <= own)
    best = max(fitting.values(), default=None)
    return {name for name, fit in fitting.items() if fit == best}
