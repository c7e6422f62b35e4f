"""What a question is, and which options bear on it. This needs nothing of the solver."""

from collections.abc import Mapping
from typing import Any, NamedTuple

# Each has a folder in `pipeline.kinds`. The store keeps a kind's index, so new ones go last.
KINDS = ("maximum", "perfect", "wipe_out")
KINDS_WITHOUT_COUNTS = ("wipe_out",)  # their rows have no `max_discs`, no bounds and no rows in `moves`
RULES = ("strict", "passes")

# Two rows ask the same question if they agree in these.
QUESTION_COLUMNS = ["board", "to_move", "n", "player", "rules", "kind"]


class Option(NamedTuple):
    flag: str  # on the command line
    column: str  # of the `runs` table, and an attribute of `Settings`
    # If another value asks other questions of the same records: how to say that the value has changed.
    change: str = ""
    default: str = ""  # in words
    is_switch: bool = False  # the column holds the default, or else the name of a keyword that was true

    @property
    def keyword(self) -> str:
        """In Python."""
        return self.flag.lstrip("-").replace("-", "_")

    def is_default(self, value: str | None) -> bool:
        return value in (None, self.default)

    def typed(self, value: Any) -> str:
        """How to give it this value on the command line."""
        return f"--{value.replace('_', '-')}" if self.is_switch else f"{self.flag} {value}"

    def keywords(self, value: Any) -> dict[str, Any]:
        """The arguments of `discmax.run` that put this value in the column."""
        if self.is_switch:
            return {} if value == self.default else {value: True}
        return {self.column: value}


KIND = Option("", "kind", "the kind of question was {}, and now is {}", KINDS[0], is_switch=True)
N = Option("-n", "n")
PLIES = Option("--plies", "plies")
PASSES = Option("--passes", "rules", "the rules were {}, and now are {}", "strict", is_switch=True)
PLAYER = Option("--player", "player", "the player was {}, and now is {}", "the side to move")
TO_MOVE = Option("--to-move", "to_move", "--to-move was {}, and now is {}", "not given")
COLUMN = Option("--column", "columns", "--column was {}, and now is {}", "not given")
SYMBOLS = Option("--symbols", "symbols", "--symbols was {}, and now is {}", "not given")

# A run records all of these, and `resume` repeats them.
OPTIONS = (
    KIND,
    N,
    PLIES,
    PASSES,
    PLAYER,
    TO_MOVE,
    COLUMN,
    SYMBOLS,
    Option("--each-move", "each_move"),
    Option("--count-lines", "count_lines"),
    Option("--time-limit", "time_limit"),
)


def keywords_of(run: Mapping[str, Any]) -> dict[str, Any]:
    """The arguments of `discmax.run` that repeat the options of this row of `runs`."""
    return {name: value for option in OPTIONS for name, value in option.keywords(run[option.column]).items()}
