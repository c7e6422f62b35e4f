"""All that differs between kinds of question. Each kind is a folder of three modules, as declared below.

They are loaded one by one, because `verify` must not load the solver.
"""

import functools
from collections.abc import Iterable, Iterator, Mapping
from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, cast

if TYPE_CHECKING:
    import pandas as pd
    from numpy.typing import NDArray

    from ...solver.answer import Answer
    from ...solver.questions.columns import Facts, Flags, Keys
    from ...solver.questions.records import Goal, Questions
    from ...solver.questions.search import Searcher
    from ..options.settings import Settings
    from ..sat.claim import Claim


class Played(NamedTuple):
    """For consecutive rows."""

    squares: "NDArray[Any]"  # of the move that was really played; -1 for none
    is_followed: "Flags"  # by a row for the position after that move


class KindSearch(Protocol):
    """`search.py`: how it is searched and split, and what its answers put in the tables."""

    def own_searcher(self) -> "Searcher":
        """The calling thread's."""

    def prepare(self, settings: "Settings", most_turns: int, for_others: bool = False) -> None:
        """Load as much of the search as questions up to that N need; for other processes, only compile it."""

    def sound(self, questions: "Questions") -> "Flags":
        """Which answers, found where they could have been damaged, may go into the store."""

    def as_asked(self, keys: "Keys", facts: "Facts", goal: "Goal") -> "tuple[Keys, Facts]":
        """From what the store has to what users see."""

    def as_stored(self, keys: "Keys", facts: "Facts") -> "Facts":
        """The reverse, for `keys` as users see them."""

    def measures(
        self, keys: "Keys", facts: "Facts", played: Played
    ) -> "dict[str, tuple[NDArray[Any], Flags]]":
        """Its own columns of `positions`, each with where it is known. `facts` are as asked."""


class KindChecks(Protocol):
    """`checks.py`: how `verify` checks it. A row is of `positions`, as `itertuples` gives it."""

    METHOD: str  # of `is_right`, in words
    CLAIM: str  # what `is_right` shows, and a replay does not
    COUNTING: str  # why `settled_by_counting` holds
    BY_SAT: str  # what `--deep` shows; empty if it does not apply

    def claims(self, row: Any) -> "list[Claim]":
        """All that the row says, for the SAT solver. Only a kind to which that applies has this."""

    def minimises(self, rows: "pd.DataFrame") -> "pd.Series[bool]":
        """Where the side to move wants the counted player to have few discs."""

    def next_ply_faults(
        self, rows: "pd.DataFrame", following: "pd.DataFrame"
    ) -> "Iterator[tuple[pd.Series[bool], str]]":
        """Each of `following` is the position after the move played in that row."""

    def column_faults(self, rows: "pd.DataFrame") -> "Iterator[tuple[pd.Series[bool], str]]": ...

    def line_fault(self, row: Any) -> str | None: ...

    def settled_by_counting(self, rows: "pd.DataFrame") -> "pd.Series[bool]": ...

    def within_reach(self, rows: "pd.DataFrame") -> "tuple[pd.Series[bool], pd.Series[bool]]":
        """The rows that `is_right` takes milliseconds over, and those that it takes seconds over."""

    def is_right(self, row: Any, first_moves: Iterable[Any]) -> bool:
        """Solve the question again. `first_moves` are its rows of `moves`."""


class KindWords(Protocol):
    """`words.py`: how it is put to people. A row is of `positions`, with None for null."""

    MOVE_VALUES: str  # what the numbers on a diagram's squares are

    def question(self, row: Mapping[str, Any]) -> str: ...

    def answer(self, row: Mapping[str, Any]) -> str: ...

    def printed(self, lower: int | None, upper: int | None) -> str:
        """A first move's value with these bounds, as `discmax solve` prints it."""

    def printed_answer(self, answer: "Answer") -> str: ...


@functools.cache
def search_of(kind: str) -> KindSearch:
    return cast(KindSearch, import_module(f"{__name__}.{kind}.search"))


def checks_of(kind: str) -> KindChecks:
    return cast(KindChecks, import_module(f"{__name__}.{kind}.checks"))


def words_of(kind: str) -> KindWords:
    return cast(KindWords, import_module(f"{__name__}.{kind}.words"))
