"""What a run was asked to do, checked."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Integral

from pipeline.errors import Refused
from solver.games import MAX_MOVES
from solver.notation import SIDES, Side
from solver.questions import MAX_N, Goal

PathLike = str | os.PathLike[str]
JOB_CONFIG = "RAY_JOB_CONFIG_JSON_ENV_VAR"  # set inside `ray job submit`
Numbers = int | str | Iterable[int]


@dataclass(frozen=True)
class Plies:
    """Which positions of a game are asked about, by the number of moves played."""

    numbers: tuple[int, ...] = ()
    last: bool = False

    @property
    def needs(self) -> int:
        """The moves that a game must have to give every position asked for."""
        return 0 if self == ALL_PLIES else max(self.numbers, default=0)

    def __str__(self) -> str:
        return "all" if self == ALL_PLIES else ",".join([*map(str, self.numbers), *["last"] * self.last])


ALL_PLIES = Plies(tuple(range(MAX_MOVES + 1)), last=True)


@dataclass(frozen=True)
class Settings:
    """The options that decide which questions are asked, and how far each is pursued."""

    n: tuple[int, ...] | None = None  # None: each record's own
    passes: bool = False
    player: Side | None = None  # None: the side to move
    goal: Goal = Goal()  # noqa: RUF009 (frozen)
    time_limit: float | None = None
    plies: Plies | None = None
    to_move: Side | None = None  # for boards that do not say

    def __post_init__(self) -> None:
        if self.time_limit is not None and not self.time_limit > 0:
            raise Refused(f"--time-limit is a number of seconds above 0, not {self.time_limit}")

    @property
    def rules(self) -> str:
        return "passes" if self.passes else "strict"


def parse_numbers(numbers: Numbers, opening: str, lowest: int, highest: int) -> tuple[int, ...]:
    """Read 3, "2,4", "1-6" or any iterable of whole numbers."""
    if isinstance(numbers, str):
        items = numbers.split(",")
    else:
        given = numbers if isinstance(numbers, Iterable) else [numbers]
        items = [str(item) if isinstance(item, Integral) else "?" for item in given]
    chosen: set[int] = set()
    for item in items or [""]:
        span = re.fullmatch(r"\s*([0-9]{1,9})\s*(?:-\s*([0-9]{1,9})\s*)?", item)
        if not span or not lowest <= int(span[1]) <= int(span[2] or span[1]) <= highest:
            raise Refused(
                f"{opening} whole numbers from {lowest} to {highest} (3, 2,4 or 1-6), not {numbers!r}"
            )
        chosen.update(range(int(span[1]), int(span[2] or span[1]) + 1))
    return tuple(sorted(chosen))


def parse_n(n: Numbers | None) -> tuple[int, ...] | None:
    return None if n is None else parse_numbers(n, "-n takes", 1, MAX_N)


def parse_plies(plies: Numbers | None) -> Plies | None:
    if plies is None:
        return None
    words = [word.strip().lower() for word in plies.split(",")] if isinstance(plies, str) else []
    if words == ["all"]:
        return ALL_PLIES
    if words == ["last"]:
        return Plies(last=True)
    numbers = ",".join(word for word in words if word != "last") if words else plies
    return Plies(parse_numbers(numbers, "--plies is all, last, or", 0, MAX_MOVES), "last" in words)


def parse_side(side: str | None, option: str) -> Side | None:
    if side is None:
        return None
    for known in SIDES:
        if str(side).lower() == known:
            return known
    raise Refused(f"{option} is black or white, not {side!r}")


def local_path(path: PathLike) -> str:
    """Arrow and pandas would follow a URL to the network, so none gets that far."""
    text = os.fspath(path)
    # pathlib folds the two slashes of a URL into one.
    if re.match(r"[A-Za-z][A-Za-z0-9+.-]*://|(https?|s3a?|gs|gcs|hdfs|ftp|abfss?|file):/", text):
        raise Refused(f"{text} is a URL; discmax reads and writes local files only")
    if not text:
        raise Refused("a path is empty")
    return text
