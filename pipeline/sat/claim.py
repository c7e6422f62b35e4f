"""What a stored row says of its question, and what became of that."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

Verdict = Literal["confirmed", "undecided", "refuted"]
# The parts of a claim, as the ends of their certificates' names.
MAXIMUM, UNIQUENESS = "", "-unique"


class Claim(NamedTuple):
    board: str
    to_move: str
    player: str
    plies: int
    passes: bool
    line: Sequence[str] = ()  # if one is known
    value: int = -1  # of the line
    upper: int = -1  # no line ends with more; -1 if there is no line at all
    is_unique: bool = False  # no other line reaches `value`
    denies_a_wipe_out: bool = False  # in place of `upper`: every line leaves the other side a disc

    @property
    def parts(self) -> list[str]:
        return [MAXIMUM, UNIQUENESS] if self.is_unique else [MAXIMUM]


class Outcome(NamedTuple):
    verdict: Verdict
    line: Sequence[str] = ()  # that refutes the claim
    reason: str = ""  # why it is undecided


# Reasons.
OUT_OF_TIME = "time ran out"
OUT_OF_MEMORY = "memory ran out"
UNSOUND = "the formula does not accept a legal line, or miscounts it"
