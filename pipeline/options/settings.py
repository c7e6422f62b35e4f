"""What a run was asked to do, checked."""

import re
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from numbers import Integral
from typing import Any

from ...solver.questions.records import MAX_N, Goal
from ...solver.rules.games import MAX_MOVES
from ...solver.rules.notation import SIDES, Side
from ..support.errors import Refused
from .parsers import parse_flag, parse_time_limit
from .reading_choices import Choices
from .table import KINDS, OPTIONS, RULES

NumberChoice = int | str | Iterable[int]
EVERY_N = tuple(range(1, MAX_N + 1))
MOST_EMPTIES_OF_PERFECT_PLAY = 30  # without a time limit; each further one takes about three times as long


@dataclass(frozen=True)
class GamePositions:
    """`--plies`: which positions of a game are asked about, by the number of moves played."""

    numbers: tuple[int, ...] = ()
    last: bool = False

    @property
    def needs(self) -> int:
        """The moves that a game must have to give every position asked for."""
        return 0 if self == ALL_PLIES else max(self.numbers, default=0)

    def __str__(self) -> str:
        return "all" if self == ALL_PLIES else ",".join([*map(str, self.numbers), *["last"] * self.last])


ALL_PLIES = GamePositions(tuple(range(MAX_MOVES + 1)), last=True)


@dataclass(frozen=True)
class Settings:
    """The options that decide which questions are asked, and how far each is pursued."""

    n: tuple[int, ...] | None = None  # None: each record's own
    passes: bool = False
    player: Side | None = None  # None: the side to move
    goal: Goal = Goal()  # noqa: RUF009 (frozen)
    time_limit: float | None = None
    plies: GamePositions | None = None
    to_move: Side | None = None  # for boards that do not say
    kind: str = KINDS[0]
    choices: Choices = Choices()  # noqa: RUF009 (frozen)
    reads_any_kind: bool = False  # of saved table

    @classmethod
    def of(
        cls,
        n: NumberChoice | None = None,
        *,
        passes: bool = False,
        player: str | None = None,
        each_move: bool = False,
        count_lines: bool = False,
        plies: NumberChoice | None = None,
        to_move: str | None = None,
        time_limit: float | None = None,
        perfect: bool = False,
        wipe_out: bool = False,
        columns: Any = None,
        symbols: Any = None,
    ) -> "Settings":
        """From options as a user gives them."""
        settings = cls(
            parse_n(n),
            parse_flag(passes, "passes"),
            parse_side(player, "--player"),
            Goal(parse_flag(each_move, "each_move"), parse_flag(count_lines, "count_lines")),
            parse_time_limit(time_limit),
            parse_plies(plies),
            parse_side(to_move, "--to-move"),
            choices=Choices.of(columns, symbols),
        )
        if parse_flag(wipe_out, "wipe_out"):
            if parse_flag(perfect, "perfect"):
                raise Refused("--wipe-out does not go with --perfect")
            return settings.for_wipe_outs(_up_to(settings.n))
        if not parse_flag(perfect, "perfect"):
            return settings
        if settings.n or settings.goal.count_lines:
            cause = "-n: it plays to the end" if settings.n else "--count-lines"
            raise Refused(f"--perfect does not go with {cause}")
        return replace(settings, kind="perfect", n=(MAX_N,), passes=True)

    def for_wipe_outs(self, turns: tuple[int, ...] | None) -> "Settings":
        """`turns` are the N to try; None for all."""
        if self.goal != Goal():
            raise Refused("--wipe-out goes with neither --each-move nor --count-lines")
        return replace(self, kind="wipe_out", n=(MAX_N,), goal=Goal(turns=turns or EVERY_N))

    @property
    def asks_for_an_n(self) -> bool:
        return self.kind == "maximum"

    @property
    def rows_per_position(self) -> int:
        return len(self.n) if self.n else 1

    @property
    def rows_per_game(self) -> int:
        """At most."""
        return self.rows_per_position * (len(self.plies.numbers) + self.plies.last if self.plies else 1)

    @property
    def is_perfect(self) -> bool:
        return self.kind == "perfect"

    @property
    def most_empties(self) -> int:
        """Of a position that is asked about."""
        return MOST_EMPTIES_OF_PERFECT_PLAY if self.is_perfect and self.time_limit is None else 64

    @property
    def rules(self) -> str:
        return RULES[self.passes]

    @property
    def recorded(self) -> dict[str, Any]:
        """Each option as the `runs` table has it."""
        tried = self.goal.turns if self.goal.turns != EVERY_N else None
        n = self.n if self.asks_for_an_n else tried
        texts = {"n": ",".join(map(str, n)) if n else None, "plies": self.plies and str(self.plies)}
        special = texts | asdict(self.goal) | self.choices.recorded
        columns = (option.column for option in OPTIONS)
        return {name: special[name] if name in special else getattr(self, name) for name in columns}


def parse_numbers(
    numbers: NumberChoice, opening: str, lowest: int, highest: int, examples: str = "3, 2,4 or 1-6"
) -> tuple[int, ...]:
    """Read 3, "2,4", "1-6" or any iterable of whole numbers."""
    if type(numbers) is int and lowest <= numbers <= highest:
        return (numbers,)
    if isinstance(numbers, str):
        items = numbers.split(",")
    else:
        given = numbers if isinstance(numbers, Iterable) and getattr(numbers, "ndim", 1) > 0 else [numbers]
        items = [
            str(item) if isinstance(item, Integral) and not isinstance(item, bool) else "?" for item in given
        ]
    chosen: set[int] = set()
    for item in items or [""]:
        span = re.fullmatch(r"\s*([0-9]{1,9})\s*(?:-\s*([0-9]{1,9})\s*)?", item)
        if not span or not lowest <= int(span[1]) <= int(span[2] or span[1]) <= highest:
            raise Refused(f"{opening} whole numbers from {lowest} to {highest} ({examples}), not {numbers!r}")
        chosen.update(range(int(span[1]), int(span[2] or span[1]) + 1))
    return tuple(sorted(chosen))


def parse_n(n: NumberChoice | None) -> tuple[int, ...] | None:
    return None if n is None else parse_numbers(n, "-n takes", 1, MAX_N)


def _up_to(n: tuple[int, ...] | None) -> tuple[int, ...] | None:
    """A stored wipe-out is the fastest of all, so no N below the largest may be left out."""
    if n and len(n) not in (1, n[-1]):
        raise Refused(f"with --wipe-out, -n is the largest N to try, such as {n[-1]} or 1-{n[-1]}")
    return n and EVERY_N[: n[-1]]


def parse_plies(plies: NumberChoice | None) -> GamePositions | None:
    if plies is None:
        return None
    words = [word.strip().lower() for word in plies.split(",")] if isinstance(plies, str) else []
    if words == ["all"]:
        return ALL_PLIES
    if words == ["last"]:
        return GamePositions(last=True)
    numbers = ",".join(word for word in words if word != "last") if words else plies
    return GamePositions(parse_numbers(numbers, "--plies is all, last, or", 0, MAX_MOVES), "last" in words)


def parse_side(side: str | None, option: str) -> Side | None:
    if side is None:
        return None
    for known in SIDES:
        if str(side).lower() == known:
            return known
    raise Refused(f"{option} is black or white, not {side!r}")
