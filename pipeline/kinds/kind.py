"""The record of one kind of question."""

import functools
from collections.abc import Callable, Collection, Sequence, Set
from dataclasses import dataclass
from importlib import import_module
from typing import Any, NamedTuple, cast

from ..options.table import PASSES, Option
from ..support.errors import Refused
from ..support.wording import worded
from .protocols import KindChecks, KindSearch, KindWords


class Posed(NamedTuple):
    """What `-n` and `--passes` come to for a kind of question."""

    n: tuple[int, ...] | None  # A position gives one question for each. None means the record's own.
    passes: bool
    largest_n: int = 0  # A search that is to find an N tries every one up to this.


class NarrowerN(NamedTuple):
    """Why a run's `-n` would lose rows, and the `-n` that would keep them."""

    reason: str
    wide_enough: str


@functools.cache
def _module(kind: str, name: str) -> Any:
    """The modules are loaded one by one, because `verify` must not load the solver."""
    return import_module(f".{kind}.{name}", __package__)


def _unchanged(discs: int) -> int:
    return discs


@dataclass(frozen=True)
class Kind:
    name: str  # It is the name of the kind's folder, and its value in the column `kind`.
    switch: Option | None  # The default kind has none.
    # This checks `-n` and `--passes`, and says what they mean.
    pose: Callable[[tuple[int, ...] | None, bool], Posed]
    # Given the values of `n` in the old rows, and the N that `-n` lists, this says what would be lost.
    narrower_n: Callable[[Set[int], Sequence[int]], NarrowerN | None]
    excludes: tuple[Option, ...] = ()  # switches that make no sense with it
    has_n: bool = False  # N is part of the question, so a position may have a row for each N.
    has_counts: bool = True  # Its rows have `max_discs` and bounds, and it has rows in `moves`.
    has_margin: bool = False
    passes_with: Option = PASSES  # the switch with which a side that has no move passes
    plays_to_win: bool = False  # Each side wants the most discs for itself, so anti-Othello is an error.
    needs_move_played: bool = False  # The value of the move that a game really played is proved too.
    most_empties: int = 64  # Without a time limit, a position with more empty squares is refused.
    # This turns a count of the player's discs into the value that people are shown.
    value_of_discs: Callable[[int], int] = _unchanged
    layout: str = "answers"  # a key of `LAYOUTS` in views/browse/packing.py
    report_sections: tuple[str, ...] = ()  # keys of `SECTIONS` in views/report/sections.py
    themes: tuple[str, ...] = ()  # keys of `THEMES` in views/puzzles/choosing.py
    default_theme: str | None = None  # None means helpmates that greedy play does not solve.

    @property
    def search(self) -> KindSearch:
        return cast(KindSearch, _module(self.name, "search"))

    @property
    def checks(self) -> KindChecks:
        return cast(KindChecks, _module(self.name, "checks"))

    @property
    def words(self) -> KindWords:
        return cast(KindWords, _module(self.name, "words"))

    @property
    def as_given(self) -> str:
        """The option that asks for this kind, as a message names it."""
        return self.switch.name if self.switch else ""

    def with_n(self, place: str, n: int) -> str:
        """Add the N to a question's description, if that is needed to tell the question from others."""
        return f"{place}, N={n}" if self.has_n else place

    def refuse_any_of(self, switches: Collection[Option]) -> None:
        """Refuse the switches that do not go with this kind."""
        for switch in self.excludes:
            if switch in switches:
                raise Refused(worded("{} does not go with {}", self.as_given, switch.name))
