"""The three modules that each kind of question has in its folder."""

from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

if TYPE_CHECKING:
    import pandas as pd
    from numpy.typing import NDArray

    from ...solver.questions.columns import Facts, Flags, Keys
    from ...solver.questions.games import Grouping
    from ...solver.questions.records import Goal, Questions
    from ...solver.questions.search import Searcher
    from ..array_rules import Lines
    from ..options.settings import Settings
    from ..sat.claim import Claim
    from .answers import Answer
    from .perfect.judging import Judged


class Played(NamedTuple):
    """The moves that were really played from the positions of consecutive rows."""

    squares: "NDArray[Any]"  # -1 where there is none
    is_followed: "Flags"  # The next row is the position after that move.


class Listed(NamedTuple):
    """An answer as the page of `discmax browse` lists it."""

    sentence: str  # It stands alone: the page does not word the question.
    value: int | None  # The list sorts by it, and the graph plots it. It is None unless the row is exact.
    n: int | None  # It is None where N would mean nothing to the reader.


class KindSearch(Protocol):
    """`search.py` says how the kind is searched, and what its answers put in the tables."""

    GROUPING: "Grouping"

    def own_searcher(self) -> "Searcher":
        """Return the calling thread's searcher."""

    def prepare(self, settings: "Settings", largest_n: int, for_others: bool = False) -> None:
        """Load as much of the search as `largest_n` needs. If it is for other processes, only compile it."""

    def sound(self, questions: "Questions") -> "Flags":
        """Say which answers may go into the store, given that they may be damaged."""

    def as_asked(self, keys: "Keys", facts: "Facts", goal: "Goal") -> "tuple[Keys, Facts]":
        """Turn what the store has into what users see."""

    def as_stored(self, keys: "Keys", facts: "Facts") -> "Facts":
        """Undo `as_asked`. `keys` are as users see them."""

    def measures(
        self, keys: "Keys", facts: "Facts", played: Played
    ) -> "dict[str, tuple[NDArray[Any], Flags]]":
        """Return the kind's own columns of `positions`, each with where it is known. `facts` are as asked."""

    def judge_moves_played(self, keys: "Keys", facts: "Facts", played: Played) -> "Judged":
        """Only a kind that needs the move played has this function."""


class KindChecks(Protocol):
    """`checks.py` says how `verify` checks the kind. A row is one of `positions`, from `itertuples`."""

    METHOD: str  # how `is_right` works, in words
    CLAIM: str  # what `is_right` shows, and a replay does not
    COUNTING: str  # why `settled_by_counting` holds
    NOT_CHECKED: tuple[str, ...]  # what else no check reaches
    BY_SAT: str  # what `--deep` shows; empty if it does not apply

    def claims(self, row: Any) -> "list[Claim]":
        """Return all that the row says, for the SAT solver. A kind with no BY_SAT needs no such function."""

    def minimises(self, rows: "pd.DataFrame") -> "pd.Series[bool]":
        """Say in which rows the side to move wants the counted player to have few discs."""

    def value_faults(self, rows: "pd.DataFrame") -> "Iterator[tuple[pd.Series[bool], str]]":
        """Check the columns that `positions` and `moves` share. Yield the wrong rows, with each fault."""

    def column_faults(self, rows: "pd.DataFrame") -> "Iterator[tuple[pd.Series[bool], str]]":
        """Check the columns that only `positions` has."""

    def next_ply_faults(
        self, rows: "pd.DataFrame", following: "pd.DataFrame"
    ) -> "Iterator[tuple[pd.Series[bool], str]]":
        """Check each row against that of `following`, which is the position after the move played."""

    def line_faults(self, rows: "pd.DataFrame", lines: "Lines") -> "Iterator[tuple[Any, str]]":
        """Check the rows against their replayed lines. Only a row's first fault counts."""

    def settled_by_counting(self, rows: "pd.DataFrame") -> "pd.Series[bool]":
        """Say which rows are right for a reason that needs no search."""

    def within_reach(self, rows: "pd.DataFrame") -> "tuple[pd.Series[bool], pd.Series[bool]]":
        """Say which rows `is_right` takes milliseconds over, and which it takes seconds over."""

    def is_right(self, row: Any, first_moves: Iterable[Any]) -> bool:
        """Solve the question again. `first_moves` are its rows of `moves`."""


class KindWords(Protocol):
    """`words.py` says how the kind is put to people. A row is one of `positions`, with None for null."""

    MOVE_VALUES: str  # what the numbers on a diagram's squares are
    VALUE_NAME: str  # It completes "Black's ... after each move".
    VALUE_HEADING: str  # It follows "Black's" above the list's values.
    GRAPH_CAPTION: str  # what the graph of a game shows

    def question(self, row: Mapping[str, Any]) -> str:
        """Return the row's question, for a diagram."""

    def answer(self, row: Mapping[str, Any]) -> str:
        """Return the answer that follows `question`."""

    def printed(self, lower: int | None, upper: int | None) -> str:
        """Return a first move's value with these bounds, as `discmax solve` prints it."""

    def printed_answer(self, answer: "Answer") -> str:
        """Return the answer as `discmax solve` prints it."""

    def title(self, rules: str) -> str:
        """Return the heading of a page whose rows have this value of `rules`."""

    def listed(self, row: Mapping[str, Any]) -> Listed:
        """Return the answer for a list. The row has only `player`, `n`, `status`, `max_discs` and bounds."""

    def asked_by_run(self, n: str | None) -> tuple[str, str]:
        """Return a label and a text that tell a report's reader what a run with this `-n` asked."""

    def so_far(self, row: Mapping[str, Any]) -> dict[str, int | str | None]:
        """Return what is known of a bounded row, as cells of the report's table under their headings."""
