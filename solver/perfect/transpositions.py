"""Bounds on the scores of positions that have been tested, each with the move that did best.

The whole position is the key, and its score does not depend on how it was reached. So an entry is true for
ever, and the table never needs clearing.
"""

import numpy as np

from ..intrinsics import Bits, count, prefetch, signed
from ..jit import inlined
from ..rules.bitboard import PASS, scramble
from .state import MAX_SCORE, MOST_NEWS, TABLE_PARTS, PerfectState

_PART_OF = np.searchsorted(list(TABLE_PARTS), np.arange(65), "right") - 1  # by the number of empty squares
_START = np.cumsum([0, *(2**bits for bits in TABLE_PARTS.values())], dtype=np.uint64)[_PART_OF]
_SHIFT = np.array([64 - bits for bits in TABLE_PARTS.values()], np.uint64)[_PART_OF]


@inlined
def slot_of(mover: Bits, other: Bits, empties: int) -> Bits:
    """A slot does not depend on the question, so one ply of a game finds what the next has left."""
    return Bits(_START[Bits(empties)] + (scramble(mover, other) >> _SHIFT[Bits(empties)]))


@inlined
def prefetch_entry(work: PerfectState, slot: Bits) -> None:
    prefetch(work.table, slot)


@inlined
def probe(work: PerfectState, slot: Bits, mover: Bits, other: Bits) -> tuple[int, int, int]:
    """Return the lower bound, the upper bound, and a move that reaches the lower (PASS if none is known)."""
    if work.table[slot, 0] != mover or work.table[slot, 1] != other:
        return -MAX_SCORE, MAX_SCORE, PASS
    return _unpacked(signed(work.table[slot, 2]))


@inlined
def _unpacked(word: int) -> tuple[int, int, int]:
    return (word & 0xFF) - MAX_SCORE, MAX_SCORE - ((word >> 8) & 0xFF), word >> 16


@inlined
def store(
    work: PerfectState, slot: Bits, mover: Bits, other: Bits, lower: int, upper: int, move: int
) -> None:
    work.table[slot, 0], work.table[slot, 1] = mover, other
    work.table[slot, 2] = (lower + MAX_SCORE) | ((MAX_SCORE - upper) << 8) | (move << 16)


@inlined
def mark_as_news(work: PerfectState, slot: Bits) -> None:
    work.news[work.news_count % MOST_NEWS] = slot
    work.news_count += 1


@inlined
def tighten(work: PerfectState, mover: Bits, other: Bits, lower: int, upper: int, move: int) -> None:
    """Add true bounds to those that the table has. `move` must reach `lower`."""
    slot = slot_of(mover, other, count(~(mover | other)))
    old_lower, old_upper, old_move = probe(work, slot, mover, other)
    move = move if lower > old_lower else old_move
    store(work, slot, mover, other, max(lower, old_lower), min(upper, old_upper), move)


@inlined
def merge_entry(work: PerfectState, mover: Bits, other: Bits, word: int) -> None:
    """Merge in an entry from another worker's table."""
    lower, upper, move = _unpacked(word)
    tighten(work, mover, other, lower, upper, move)
