"""All that differs between kinds of question. Each kind is a folder of three modules, as declared below.

They are loaded one by one, because `verify` must not load the solver.
"""

from collections.abc import Iterable, Iterator, Mapping
from importlib import import_module
from typing import TYPE_CHECKING, Any, Protocol, cast

if TYPE_CHECKING:
    import pandas as pd
    from numpy.typing import NDArray

    from solver.answer import Answer
    from solver.questions.columns import Facts, Flags, Keys
    from solver.questions.records import Questions
    from solver.questions.search import Searcher


class KindSearch(Protocol):
    """`search.py`: how it is searched and split, and what its answers put in the tables."""

    def own_searcher(self) -> "Searcher":
        """The calling thread's. The first call in a new installation compiles the search."""

    def compile_for_others(self) -> None: ...

    def sound(self, questions: "Questions") -> "Flags":
        """Which answers, found where they could have been damaged, may go into the store."""

    def measures(self, keys: "Keys", facts: "Facts") -> "dict[str, tuple[NDArray[Any], Flags]]":
        """The columns of `positions` that only this kind fills, each with where it is known."""


class KindChecks(Protocol):
    """`checks.py`: how `verify` checks it. A row is of `positions`, as `itertuples` gives it."""

    def column_faults(self, rows: "pd.DataFrame") -> "Iterator[tuple[pd.Series[bool], str]]": ...

    def line_fault(self, row: Any) -> str | None: ...

    def settled_by_counting(self, rows: "pd.DataFrame") -> "pd.Series[bool]": ...

    def within_reach(self, rows: "pd.DataFrame") -> "tuple[pd.Series[bool], pd.Series[bool]]":
        """The rows that `is_right` takes milliseconds over, and those that it takes seconds over."""

    def is_right(self, row: Any, first_moves: Iterable[Any]) -> bool:
        """Solve the question again. `first_moves` are its rows of `moves`."""


class KindWords(Protocol):
    """`words.py`: how it is put to people. A row is of `positions`, with None for null."""

    def question(self, row: Mapping[str, Any]) -> str: ...

    def answer(self, row: Mapping[str, Any]) -> str: ...

    def printed(self, answer: "Answer") -> str:
        """As `discmax solve` prints it."""


def search_of(kind: str) -> KindSearch:
    return cast(KindSearch, import_module(f"{__name__}.{kind}.search"))


def checks_of(kind: str) -> KindChecks:
    return cast(KindChecks, import_module(f"{__name__}.{kind}.checks"))


def words_of(kind: str) -> KindWords:
    return cast(KindWords, import_module(f"{__name__}.{kind}.words"))
