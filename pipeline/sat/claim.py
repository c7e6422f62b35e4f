"""What a stored row says of its question, and what became of that."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

Verdict = Literal["confirmed", "undecided", "refuted"]
# These are the parts of a claim. Each is also the end of its certificate's name.
MAXIMUM, UNIQUENESS = "", "-unique"


class Claim(NamedTuple):
    board: str
    to_move: str
    player: str
    plies: int
    passes: bool
    line: Sequence[str] = ()  # if one is known
    value: int = -1  # of the line
    upper: int = -1  # No line ends with more. It is -1 if there is no line at all.
    is_unique: bool = False  # No other line reaches `value`.
    denies_a_wipe_out: bool = False  # Every line leaves the other side a disc, and `upper` is not used.

    @property
    def parts(self) -> list[str]:
        return [MAXIMUM, UNIQUENESS] if self.is_unique else [MAXIMUM]


class Outcome(NamedTuple):
    verdict: Verdict
    line: Sequence[str] = ()  # the line that refutes the claim
    reason: str = ""  # why it is undecided


# These are the reasons why a claim may be undecided.
OUT_OF_TIME = "time ran out"
OUT_OF_MEMORY = "memory ran out"
UNSOUND = "the formula does not accept a legal line, or miscounts it"
