"""What cooperation can do to an edge, tabulated exactly.

A disc on an edge is flipped only by a move on that edge. So an edge is a small game of its own, in which we
let either side play on any empty square at any time; whatever happens in the real game happens in this one.

Losses are counted in half discs, because a corner lies on two edges. An edge's state is 16 bits: my discs,
then theirs. A square with both bits set is empty, and one that I am going to play on.
"""

from typing import Any

from ..intrinsics import Bits, count, lowest, signed
from ..jit import compiled, entry, inlined
from ..rules.bitboard import bit, flips, without_lowest
from .state import ENDINGS, PROOF_SEARCH, SPARES, SearchState, spare_squares

EDGES = (Bits(0xFF), Bits(0xFF << 56), Bits(0x0101010101010101), Bits(0x8080808080808080))
_GATHER_FILE = Bits(0x0102040810204080)
_BYTE = Bits(0xFF)
_IN_BOTH_BYTES = Bits(0x101)
_NO_CORNERS = Bits(0x7E)
_IMPOSSIBLE = 200  # more than a whole board


@inlined
def ending(work: SearchState, discs: int) -> int:
    """Return which edge table applies, if a line with no more passes ends with `discs` on the board."""
    spare = spare_squares(work, discs)
    return 2 * SPARES if spare >= SPARES else spare + (SPARES if work.passes else 0)


@inlined
def on_edges(squares: Bits) -> Bits:
    """Return the four edges of `squares` in one word, each in the low byte of its own 16 bits."""
    # A multiplication gathers a file into the top byte.
    left = ((squares & EDGES[2]) * _GATHER_FILE) >> Bits(56)
    right = (((squares >> Bits(7)) & EDGES[2]) * _GATHER_FILE) >> Bits(56)
    top, bottom = squares & _BYTE, squares >> Bits(56)
    return top | (bottom << Bits(16)) | (left << Bits(32)) | (right << Bits(48))


@inlined
def edge_states(mine: Bits, theirs: Bits) -> Bits:
    return on_edges(mine) | (on_edges(theirs) << Bits(8))


@inlined
def with_my_moves(states: Bits, squares: Bits) -> Bits:
    return states | (on_edges(squares) * _IN_BOTH_BYTES)


@inlined
def look_up(table: Any, states: Bits, edge: int) -> int:
    return signed(table[(states >> Bits(16 * edge)) & Bits(0xFFFF)])


@inlined
def summed(table: Any, states: Bits) -> int:
    return (
        look_up(table, states, 0)
        + look_up(table, states, 1)
        + look_up(table, states, 2)
        + look_up(table, states, 3)
    )


@inlined
def _halves(squares: Bits) -> int:
    return count(squares) + count(squares & _NO_CORNERS)


@inlined
def _state(mine: Bits, theirs: Bits, planned: Bits) -> Bits:
    return mine | planned | ((theirs | planned) << Bits(8))


@compiled
def _loss_if_play_stops(theirs: Bits, empty: Bits, kind: int) -> int:
    """Return the half discs that are lost if nobody plays on this edge again.

    Their discs are lost. Squares left empty beyond the spare ones need passes, and each pass costs a disc.
    """
    spare = kind % SPARES
    if kind < SPARES:
        return _halves(theirs) if count(empty) <= spare else _IMPOSSIBLE
    return _halves(theirs) + (max(_halves(empty) - 2 * spare, 0) if kind < 2 * SPARES else 0)


@compiled
def _tabulate_state(work: SearchState, mine: Bits, theirs: Bits, planned: Bits) -> None:
    state, empty = _state(mine, theirs, planned), _BYTE & ~(mine | theirs)
    for kind in range(ENDINGS):
        work.plan_loss[kind, state] = _IMPOSSIBLE if planned else _loss_if_play_stops(theirs, empty, kind)
    while empty:
        square, empty = lowest(empty), without_lowest(empty)
        if planned & bit(square):
            flipped = flips(mine, theirs, square)
            after = _state((mine ^ flipped) | bit(square), theirs ^ flipped, planned ^ bit(square))
        else:
            flipped = flips(theirs, mine, square)
            after = _state(mine ^ flipped, (theirs ^ flipped) | bit(square), planned)
        for kind in range(ENDINGS):
            work.plan_loss[kind, state] = min(work.plan_loss[kind, state], work.plan_loss[kind, after])


@compiled
def _tabulate_all_plans(work: SearchState, mine: Bits, theirs: Bits) -> None:
    state, empty = _state(mine, theirs, Bits(0)), _BYTE & ~(mine | theirs)
    for kind in range(ENDINGS):
        work.least_loss[kind, state] = _IMPOSSIBLE
    cheapest, planned = (_IMPOSSIBLE, 0), empty  # the least loss, and then the fewest moves
    for _ in range(1 << count(empty)):
        _tabulate_state(work, mine, theirs, planned)
        for kind in range(ENDINGS):
            loss = work.plan_loss[kind, _state(mine, theirs, planned)]
            work.least_loss[kind, state] = min(work.least_loss[kind, state], loss)
        loss, effort = signed(work.plan_loss[ENDINGS - 1, _state(mine, theirs, planned)]), _halves(planned)
        if (loss, effort) < cheapest:
            cheapest = loss, effort
        planned = (planned - Bits(1)) & empty  # This steps through every subset of `empty`.
    work.edge_effort[state] = cheapest[1]


@entry
def tabulate_edges(states: Any) -> None:
    """Fill the edge tables. Fuller edges come first, so that a move always leads to a state that is done."""
    for index in range(256):
        occupied = mine = Bits(255 - index)
        for _ in range(1 << count(occupied)):
            _tabulate_all_plans(states[PROOF_SEARCH], mine, occupied ^ mine)
            mine = (mine - Bits(1)) & occupied
