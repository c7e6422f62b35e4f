"""One record as a reader finds it, and the ways in which reading can fail."""

import re
from collections.abc import Callable, Mapping
from typing import NamedTuple, ParamSpec, TypeVar

from ...solver.questions.records import MAX_N
from ...solver.rules.notation import START, Side
from ..options.reading_choices import GAME_TEXTS
from ..options.table import Option

MAX_TEXT_LENGTH = 10_000  # characters, of each of a record's TEXT_FIELDS and kept values
TEXT_FIELDS = ("label", *GAME_TEXTS, "result")


class Unsure(NamedTuple):
    """A sign that something may name a board's side to move, so that no option may supply another."""

    message: str
    side: Side | None = None  # the side that it may name, if that much is known


class Notes(NamedTuple):
    """What is said about a record from outside it: in a title, a hint or a folder's name."""

    to_move: Side | None = None
    n: str | None = None
    rules: str | None = None
    player: Side | None = None
    kind: str | None = None
    unsure: Unsure | None = None


class Position(NamedTuple):
    line: int | None
    board: str  # 64 of X, O and -
    to_move: Side | None
    n: str | None = None  # It stays as written, and is checked only if -n does not override it.
    label: str | None = None
    # Only discmax's own tables say these.
    rules: str | None = None
    player: Side | None = None
    kind: str | None = None
    # These two matter only for a board with no side to move.
    unsure: Unsure | None = None
    usual_side: Side | None = None  # the format's default, if no option gives a side
    in_digits: bool = False  # Digits were read as 0 empty, 1 black and 2 white, though nothing said so.
    kept: Mapping[str, str] = {}  # by the keys of `--keep`


class Game(NamedTuple):
    line: int | None
    moves: bytes  # as solver.rules.games.replay takes them
    board: str = START
    to_move: Side = "black"
    n: str | None = None
    label: str | None = None
    black: str | None = None
    white: str | None = None
    event: str | None = None
    date: str | None = None
    rules: str | None = None
    player: Side | None = None
    kind: str | None = None
    is_anti: bool = False  # In anti-Othello, the player with the fewest discs wins.
    result: str | None = None  # as `symbols/results.py` reads it
    kept: Mapping[str, str] = {}


class BadRecord(NamedTuple):
    """A record that cannot be used. It keeps its place in the numbering."""

    line: int | None
    message: str


Record = Position | Game | BadRecord


class ParseError(ValueError):
    """A fault in the input. `attempt` makes it a BadRecord; if it escapes a reader, it is the file's."""

    def __init__(self, message: str, line: int | None = None) -> None:
        super().__init__(message)
        self.line = line


class Doubt(ParseError):
    """The file can be read in more ways than one, and an option would say which. It ends the reading."""

    def __init__(self, message: str, option: Option, line: int | None = None) -> None:
        super().__init__(message, line)
        self.option = option


class OfAnotherKind(ParseError):
    """The file has no trace of a board or a game."""


class Empty(OfAnotherKind):
    """The file is sound, and has no record."""


P = ParamSpec("P")
R = TypeVar("R")


def attempt(line: int | None, read: Callable[P, R], *args: P.args, **options: P.kwargs) -> R | BadRecord:
    """Read the record that starts on `line`, or say why it cannot be read."""
    try:
        return read(*args, **options)
    except Doubt:
        raise
    except ParseError as error:
        return BadRecord(error.line or line, str(error))


def excerpt(text: str) -> str:
    return repr(text if len(text) <= 30 else text[:27] + "...")


def read_n(text: str) -> int:
    """Return N as a number, or raise ParseError. Spreadsheets write 3 as 3.000, 3,00 or 3E+00."""
    number = re.fullmatch(r"\+?[0-9]{1,9}([.,]0{0,30})?([Ee]\+?[0-9]{1,2})?", text)
    if not number or not 1 <= (n := float(text.replace(",", "."))) <= MAX_N:
        raise ParseError(f"N must be a whole number from 1 to {MAX_N}, not {excerpt(text)}")
    return int(n)
