"""All the memory that a search uses, as one record: compiled code then passes a single pointer around."""

from typing import Annotated, Protocol

from ..jit import Array, array_of, record_type
from .patterns import LANES, STAGES, WEIGHTS_PER_STAGE

# Each way of saving work has a switch, so that tests and benchmarks can show what it does.
STABLE, TABLE, CHILDREN_IN_TABLE, LAST_EMPTIES, FEWEST_REPLIES, EVALUATION = (1 << each for each in range(6))
SWITCHES = {
    "stable": STABLE,
    "table": TABLE,
    "children in table": CHILDREN_IN_TABLE,
    "last empties": LAST_EMPTIES,
    "fewest replies": FEWEST_REPLIES,
    "evaluation": EVALUATION,
}
ALL_SWITCHES = sum(SWITCHES.values())

MAX_SCORE = 32
NO_SCORE = -MAX_SCORE - 1  # below every score
PAUSED = 100  # in place of a score
TABLE_ENTRIES = 2**23
MOST_NEWS = 3000  # entries of the table that go with one task; Ray sends up to 100 kB most quickly
_PLIES = 160  # enough for a pass before every move, and a look ahead after them


class PerfectState(Protocol):
    switches: int
    nodes: int
    stop: int  # pause once `nodes` reaches this
    pause_from: int  # the fewest empty squares of a position at which the search may pause
    paused_at: int  # the ply of that position
    table_bits: int  # the size of the table's middle part that is in use, as a power of two
    # Each ply of the line in hand has its moves, and the positions after them as the next mover sees them.
    moves: Annotated[Array, array_of("i8", _PLIES)]
    tried: Annotated[Array, array_of("i8", _PLIES)]
    best: Annotated[Array, array_of("i8", _PLIES)]
    best_move: Annotated[Array, array_of("i8", _PLIES)]
    order: Annotated[Array, array_of("i8", _PLIES, 64)]  # a priority, and in the low bits a square
    mover: Annotated[Array, array_of("u8", _PLIES, 65)]  # by square
    other: Annotated[Array, array_of("u8", _PLIES, 65)]
    replies: Annotated[Array, array_of("u8", _PLIES, 65)]
    # These fields serve the evaluation.
    states: Annotated[Array, array_of("u2", LANES)]
    digits: Annotated[Array, array_of("u2", 8, 256, LANES)]
    weights: Annotated[Array, array_of("i1", STAGES, WEIGHTS_PER_STAGE)]
    # The news are the slots whose entries were dear to find, and so are worth telling to other workers.
    news_count: int
    news: Annotated[Array, array_of("u8", MOST_NEWS)]
    table: Annotated[Array, array_of("u8", TABLE_ENTRIES, 3)]


PERFECT_STATE = record_type(PerfectState)
