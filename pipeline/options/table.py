"""The table of options: each one's flag, its keyword in Python, and its column of `runs`.

This needs nothing of the solver, so `verify` can use it too.
"""

import shlex
from collections.abc import Mapping
from typing import Any, NamedTuple

from ..support.wording import Wording, either

RULES = ("strict", "passes")
EVERY_N = tuple(range(1, 65))

# Two rows ask the same question if they agree in these.
QUESTION_COLUMNS = ["board", "to_move", "n", "player", "rules", "kind"]


class Option(NamedTuple):
    flag: str  # on the command line
    keyword: str  # in Python
    is_switch: bool = False  # It takes no value on the command line, and True or False in Python.

    @property
    def name(self) -> Wording:
        """The option as a message names it."""
        return either(self.flag, f"{self.keyword}=True" if self.is_switch else self.keyword)

    def given(self, value: str) -> Wording:
        """Return the option with a value, as a user would type it."""
        return either(f"{self.flag} {value}", f'{self.keyword}="{value}"')


N = Option("-n", "n")
PERFECT = Option("--perfect", "perfect", is_switch=True)
OUTCOME = Option("--outcome", "outcome", is_switch=True)
WIPE_OUT = Option("--wipe-out", "wipe_out", is_switch=True)
PASSES = Option("--passes", "passes", is_switch=True)
PLAYER = Option("--player", "player")
PLIES = Option("--plies", "plies")
EMPTIES = Option("--empties", "empties")
TO_MOVE = Option("--to-move", "to_move")
COLUMN = Option("--column", "columns")
SYMBOLS = Option("--symbols", "symbols")
ENCODING = Option("--encoding", "encoding")
KEEP = Option("--keep", "keep")
EACH_MOVE = Option("--each-move", "each_move", is_switch=True)
COUNT_LINES = Option("--count-lines", "count_lines", is_switch=True)
TIME_LIMIT = Option("--time-limit", "time_limit")

# These decide which questions are asked, and how far each is pursued. They make up `Settings`.
SETTINGS = (
    N,
    PERFECT,
    OUTCOME,
    WIPE_OUT,
    PASSES,
    PLAYER,
    PLIES,
    EMPTIES,
    TO_MOVE,
    COLUMN,
    SYMBOLS,
    ENCODING,
    KEEP,
    EACH_MOVE,
    COUNT_LINES,
    TIME_LIMIT,
)

# These say how a command goes about its work, and change no answer.
WORKERS = Option("--workers", "workers")
ADDRESS = Option("--address", "address")
OVERWRITE = Option("--overwrite", "overwrite", is_switch=True)
REUSE = Option("--reuse", "reuse")
ALL_LINES = Option("--all-lines", "all_lines", is_switch=True)


def symbols_given(symbols: str) -> Wording:
    return either(f"{SYMBOLS.flag} {symbols}", f"{SYMBOLS.keyword}=({symbols})")


def column_given(role: str, name: str) -> Wording:
    return either(f"{COLUMN.flag} {role}={name}", f'{COLUMN.keyword}={{"{role}": "{name}"}}')


def recorded_as_given(option: Option, value: str) -> Wording:
    """Return the option with a value from the `runs` table, as a user would type it."""
    return symbols_given(value) if option is SYMBOLS else option.given(value)


def keywords_of(run: Mapping[str, Any]) -> dict[str, Any]:
    """Return the arguments of `discmax.run` that repeat the options in this row of `runs`."""
    # A switch has a column of its own, or else is named in the column `kind` or `rules`.
    named = (run["kind"], run["rules"])
    keywords: dict[str, Any] = {
        option.keyword: bool(run.get(option.keyword, option.keyword in named))
        if option.is_switch
        else run.get(option.keyword)
        for option in SETTINGS
    }
    return keywords | {KEEP.keyword: shlex.split(keywords[KEEP.keyword] or "")}
