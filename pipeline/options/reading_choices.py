"""`--column`, `--symbols`, `--encoding` and `--keep`, by which the user says how the input is to be read."""

import re
import shlex
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from ..support.errors import Refused
from ..support.wording import worded
from .keep import Kept, parse_keep
from .table import COLUMN, ENCODING, SYMBOLS

GAME_TEXTS = ("black", "white", "event", "date")
ROLES = ("board", "game", "to_move", "n", "label", "black_bits", "white_bits", "rules", "player", *GAME_TEXTS)
_SYMBOL = "(-?[0-9]{1,3}|.)"


class Choices(NamedTuple):
    columns: Mapping[str, str] = {}  # names by role; an empty one says that no column has that role
    symbols: tuple[str, ...] = ()  # for empty, black and white
    encoding: str | None = None
    keep: tuple[Kept, ...] = ()

    @classmethod
    def of(cls, columns: Any, symbols: Any, encoding: Any = None, keep: Any = None) -> "Choices":
        return cls(
            _parse_columns(columns), _parse_symbols(symbols), _parse_encoding(encoding), parse_keep(keep)
        )

    @property
    def recorded(self) -> dict[str, str | None]:
        """The options, as the columns of `runs` have them."""
        columns = shlex.join(f"{role}={name}" for role, name in self.columns.items())
        return {
            "columns": columns or None,
            "symbols": ",".join(self.symbols) or None,
            "encoding": self.encoding,
            "keep": shlex.join(map(str, self.keep)) or None,
        }


def _parse_columns(columns: Any) -> dict[str, str]:
    if columns is None:
        return {}
    if isinstance(columns, Mapping):
        columns = [f"{role}={'' if name is None else name}" for role, name in columns.items()]
    elif isinstance(columns, str):
        columns = shlex.split(columns)
    elif not isinstance(columns, Iterable):
        columns = [columns]
    names: dict[str, str] = {}
    for choice in columns:
        role, equals, name = str(choice).partition("=")
        if not equals or role not in ROLES:
            raise Refused(
                worded("{} names a column for one of {}, not {!r:.60}", COLUMN.name, ", ".join(ROLES), choice)
            )
        if names.setdefault(role, name) != name:
            raise Refused(worded("{} names two columns for {}", COLUMN.name, role))
    return {role: names[role] for role in ROLES if role in names}


def _parse_encoding(encoding: Any) -> str | None:
    if encoding is None:
        return None
    try:
        b"a".decode(encoding, "replace")
    except (LookupError, TypeError, ValueError):
        template = "{} is the name of a text encoding, such as utf-8, latin-1 or gbk, not {!r:.60}"
        raise Refused(worded(template, ENCODING.name, encoding)) from None
    return str(encoding)


def _parse_symbols(symbols: Any) -> tuple[str, ...]:
    if symbols is None:
        return ()
    is_a_list = isinstance(symbols, Iterable) and not isinstance(symbols, str)
    text = ",".join(map(str, symbols)) if is_a_list else str(symbols)
    found = re.fullmatch(", ?".join([_SYMBOL] * 3), text)
    if not found or len(set(found.groups())) < 3:
        template = "{} is three different characters or integers (empty, black, white), not {!r:.60}"
        raise Refused(worded(template, SYMBOLS.name, text))
    return found.groups()
