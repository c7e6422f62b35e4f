"""Check what a record states against the options, and complete it from them."""

from typing import NamedTuple

from ..kinds import KINDS
from ..options.settings import Settings
from ..options.table import EMPTIES, PASSES, PLAYER, PLIES, TO_MOVE, N, Option
from ..support.wording import either, joined_by, worded
from .batch import Statement
from .records import ParseError, read_n

LACKS = {PLIES: "a game is not a position", TO_MOVE: "the side to move is not given", N: "N is not given"}
_EXAMPLES = {PLIES: worded(" (20, all or last, say) or {}", EMPTIES.name)}
_ANTI = "this is a game of anti-Othello, in which the fewest discs win, so perfect play does not judge it"


class Mismatch(NamedTuple):
    """A record states a value for an option, and the run has another."""

    fact: str
    advice: str


class Verdict(NamedTuple):
    statement: Statement  # It has its side to move and a plain number for N, or else an error.
    options: tuple[Option, ...] = ()  # These would mend the error.
    mismatch: Mismatch | None = None
    took_side: bool = False  # It is a position that has its side from `--to-move`.
    kept_side: bool = False  # It is a position that has the other side.


def verdict_on(statement: Statement, settings: Settings) -> Verdict:
    if statement.error:
        return Verdict(statement)
    own_side = statement.to_move
    if own_side is None:
        side = settings.to_move or statement.usual_side
        if statement.unsure and (side is None or side != statement.unsure.side):
            return Verdict(Statement(error=statement.unsure.message))
        statement = statement._replace(to_move=side)
    if options := _options_lacking(statement, settings):
        advice = joined_by(
            "; ",
            (worded("{}: pass {}{}", LACKS[each], each.name, _EXAMPLES.get(each, "")) for each in options),
        )
        return Verdict(
            Statement(error=worded("{}. This goes for every such record in the file", advice)), options
        )
    if mismatch := _mismatch(statement, settings):
        return Verdict(statement, mismatch=mismatch)
    if statement.is_anti and settings.kind.plays_to_win:
        return Verdict(Statement(error=_ANTI))
    try:
        statement = statement._replace(n=None if settings.n else str(read_n(statement.n or "")))
    except ParseError as error:
        return Verdict(Statement(error=str(error)))
    if statement.is_game or not settings.to_move:
        return Verdict(statement)
    return Verdict(statement, took_side=own_side is None, kept_side=statement.to_move != settings.to_move)


def _options_lacking(statement: Statement, settings: Settings) -> tuple[Option, ...]:
    lacking = {
        PLIES: statement.is_game and settings.game_positions is None,
        TO_MOVE: statement.to_move is None,
        N: statement.n is None and settings.n is None,
    }
    return tuple(option for option in lacking if lacking[option])


def _mismatch(statement: Statement, settings: Settings) -> Mismatch | None:
    kind = settings.kind
    if statement.kind and statement.kind != kind.name:
        return Mismatch(f"its kind is {statement.kind}", _advice(KINDS[statement.kind].as_given, kind.switch))
    if statement.rules and statement.rules != settings.rules:
        needed = PASSES.name if statement.rules == "passes" else ""
        return Mismatch(f"its rules are {statement.rules}", _advice(needed, kind.passes_with))
    mover = None if statement.is_game else statement.to_move
    if statement.player and statement.player != (settings.player or mover):
        needed = "" if statement.player == mover else PLAYER.given(statement.player)
        return Mismatch(f"its player is {statement.player}", _advice(needed, PLAYER))
    return None


def _advice(needed: str, given: Option | None) -> str:
    """If no option is needed, then the one that was given is in the way."""
    if given and not needed:
        return worded("leave out {}", either(given.flag, given.keyword))
    return worded("pass {}", needed)
