"""What a run was asked to do, checked."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ...solver.questions.records import Goal
from ...solver.rules.games import MAX_MOVES
from ...solver.rules.notation import SIDES, Side
from ..kinds import DEFAULT_KIND, kind_chosen_by
from ..kinds.kind import Kind
from ..support.errors import Refused
from ..support.wording import worded
from .parsers import NumberChoice, as_spans, parse_flag, parse_n, parse_numbers, parse_time_limit
from .reading_choices import Choices
from .table import (
    COUNT_LINES,
    EACH_MOVE,
    EMPTIES,
    EVERY_N,
    OUTCOME,
    PASSES,
    PERFECT,
    PLAYER,
    PLIES,
    RULES,
    SETTINGS,
    TO_MOVE,
    N,
    Option,
)

_KEYWORDS = frozenset(option.keyword for option in SETTINGS)
_EVERY_NUMBER = tuple(range(MAX_MOVES + 1))
_MORE_EMPTIES_FOR_AN_OUTCOME = 2  # It takes about as long as a score with this many fewer.
_SWITCHES = [option for option in SETTINGS if option.is_switch]


@dataclass(frozen=True)
class GamePositions:
    """The positions of a game that are asked about: by the moves played, or by the empty squares."""

    numbers: tuple[int, ...] = ()
    last: bool = False
    option: Option = PLIES  # or EMPTIES

    @property
    def is_all(self) -> bool:
        return self.last and self.numbers == _EVERY_NUMBER

    @property
    def in_short(self) -> str:
        """The option's value as a user would type it, such as 44-60."""
        if self.is_all or not self.numbers:
            return str(self)
        return f"{as_spans(self.numbers)},last" if self.last else as_spans(self.numbers)

    def __str__(self) -> str:
        if self.is_all:
            return "all"
        words = [str(number) for number in self.numbers]
        return ",".join([*words, "last"] if self.last else words)


@dataclass(frozen=True)
class Settings:
    """The options that decide which questions are asked, and how far each is pursued."""

    n: tuple[int, ...] | None = None  # None means that each record has its own.
    passes: bool = False
    player: Side | None = None  # None means the side to move.
    goal: Goal = Goal()  # noqa: RUF009 (frozen)
    time_limit: float | None = None
    game_positions: GamePositions | None = None
    to_move: Side | None = None  # for boards that do not say
    kind: Kind = DEFAULT_KIND
    choices: Choices = Choices()  # noqa: RUF009 (frozen)
    given_n: tuple[int, ...] | None = None  # every N that `-n` stands for, whatever the kind does with them

    @classmethod
    def of(cls, n: NumberChoice | None = None, **options: Any) -> "Settings":
        """Check options that are given by their keywords."""
        if unknown := options.keys() - _KEYWORDS:
            raise TypeError(f"got an unexpected keyword argument {min(unknown)!r}")
        return cls.among(options | {N.keyword: n})

    @classmethod
    def among(cls, arguments: Mapping[str, Any]) -> "Settings":
        """Pick the settings out of a call's arguments, and check them. Other arguments are ignored."""
        n = parse_n(arguments.get("n"))
        switched_on = {
            each for each in _SWITCHES if parse_flag(arguments.get(each.keyword, False), each.keyword)
        }
        kind = kind_chosen_by(switched_on)
        kind.refuse_any_of(switched_on)
        if OUTCOME in switched_on and not kind.has_margin:
            raise Refused(worded("{} goes only with {}", OUTCOME.name, PERFECT.name))
        posed = kind.pose(n, PASSES in switched_on)
        given_n = n
        if n and posed.largest_n:  # The kind tries every N up to the largest.
            given_n = EVERY_N[: posed.largest_n]
        return cls(
            n=posed.n,
            passes=posed.passes,
            player=parse_side(arguments.get("player"), PLAYER),
            goal=Goal(
                EACH_MOVE in switched_on, COUNT_LINES in switched_on, posed.largest_n, OUTCOME in switched_on
            ),
            time_limit=parse_time_limit(arguments.get("time_limit")),
            game_positions=game_positions_in(arguments),
            to_move=parse_side(arguments.get("to_move"), TO_MOVE),
            kind=kind,
            choices=Choices.of(*map(arguments.get, ("columns", "symbols", "encoding", "keep"))),
            given_n=given_n,
        )

    @property
    def rows_per_position(self) -> int:
        return len(self.n) if self.n else 1

    @property
    def rows_per_game(self) -> int:
        """The most rows that one game can give."""
        if not self.game_positions:
            return self.rows_per_position
        positions = len(self.game_positions.numbers)
        if self.game_positions.last:
            positions += 1
        return self.rows_per_position * positions

    @property
    def most_empties(self) -> int:
        """The most empty squares that a position may have. A time limit makes any number safe."""
        if self.time_limit is not None:
            return 64
        return self.kind.most_empties + (_MORE_EMPTIES_FOR_AN_OUTCOME if self.goal.outcome else 0)

    @property
    def rules(self) -> str:
        strict, with_passes = RULES
        return with_passes if self.passes else strict

    @property
    def recorded(self) -> dict[str, Any]:
        """The options, as the columns of `runs` have them."""
        picked: dict[str, str | None] = {PLIES.keyword: None, EMPTIES.keyword: None}
        if self.game_positions:
            picked[self.game_positions.option.keyword] = str(self.game_positions)
        return {
            "kind": self.kind.name,
            "n": ",".join(map(str, self.given_n)) if self.given_n else None,
            **picked,
            "rules": self.rules,
            "player": self.player,
            "to_move": self.to_move,
            **self.choices.recorded,
            "each_move": self.goal.each_move,
            "count_lines": self.goal.count_lines,
            "outcome": self.goal.outcome,
            "time_limit": self.time_limit,
        }


def game_positions_in(arguments: Mapping[str, Any]) -> GamePositions | None:
    """Return what `plies` or `empties` asks for, among a call's arguments or in a row of `runs`."""
    given = [option for option in (PLIES, EMPTIES) if arguments.get(option.keyword) is not None]
    if len(given) > 1:
        raise Refused(worded("{} does not go with {}", EMPTIES.name, PLIES.name))
    return _parse_game_positions(arguments[given[0].keyword], given[0]) if given else None


def _parse_game_positions(value: NumberChoice, option: Option) -> GamePositions:
    words = [word.strip().lower() for word in value.split(",")] if isinstance(value, str) else []
    if words == ["all"]:
        return GamePositions(_EVERY_NUMBER, last=True, option=option)
    if words == ["last"]:
        return GamePositions(last=True, option=option)
    numbers = ",".join(word for word in words if word != "last") if words else value
    opening = worded("{} is all, last, or", option.name)
    return GamePositions(parse_numbers(numbers, opening, 0, MAX_MOVES), "last" in words, option)


def parse_side(side: str | None, option: Option) -> Side | None:
    if side is None:
        return None
    for known in SIDES:
        if str(side).lower() == known:
            return known
    raise Refused(worded("{} is black or white, not {!r}", option.name, side))
