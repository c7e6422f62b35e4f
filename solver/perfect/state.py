"""All the memory that a search uses, as one record: compiled code then passes a single pointer around."""

from typing import Annotated, Protocol

from ..jit import Array, array_of, record_type
from .patterns import LANES, STAGES, WEIGHTS_PER_STAGE

# Each way of saving work has a switch, so that tests and benchmarks can show what it does.
STABLE, STABLE_CHILDREN, TABLE, CHILDREN_IN_TABLE, LAST_EMPTIES = (1 << each for each in range(5))
FEWEST_REPLIES, EVALUATION, PROOF_SIZE, SELECTIVE = (1 << each for each in range(5, 9))
SWITCHES = {
    "stable": STABLE,
    "stable children": STABLE_CHILDREN,
    "table": TABLE,
    "children in table": CHILDREN_IN_TABLE,
    "last empties": LAST_EMPTIES,
    "fewest replies": FEWEST_REPLIES,
    "evaluation": EVALUATION,
    "proof size": PROOF_SIZE,
    "selective": SELECTIVE,
}
ALL_SWITCHES = sum(SWITCHES.values())

MAX_SCORE = 32
NO_SCORE = -MAX_SCORE - 1  # below every score
PAUSED = 100  # in place of a score
# A new entry of the table replaces the old, so positions of very different cost have parts of their own. Each
# is given by its fewest empty squares, and its size as a power of two. The first fit the processor's cache.
TABLE_PARTS = {0: 13, 10: 15, 12: 17, 14: 19, 17: 20}
GUESS_BITS = 18  # the size of the selective search's table
MOST_NEWS = 3000  # entries of the table that go with one task; Ray sends up to 100 kB most quickly
_PLIES = 160  # enough for a pass before every move, and a look ahead after them


class PerfectState(Protocol):
    switches: int
    nodes: int
    stop: int  # pause once `nodes` reaches this
    pause_from: int  # the fewest empty squares of a position at which the search may pause
    paused_at: int  # the ply of that position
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
    # Only the selective search reads or writes this field, and it never touches `table`.
    guesses: Annotated[Array, array_of("u8", 2**GUESS_BITS)]
    # The news are the slots whose entries were dear to find, and so are worth telling to other workers.
    news_count: int
    news: Annotated[Array, array_of("u8", MOST_NEWS)]
    table: Annotated[Array, array_of("u8", sum(2**bits for bits in TABLE_PARTS.values()), 3)]


PERFECT_STATE = record_type(PerfectState)
