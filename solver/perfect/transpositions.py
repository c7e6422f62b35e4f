"""Bounds on the scores of positions that have been tested, each with the move that did best.

The whole position is the key, and its score does not depend on how it was reached. So an entry is true for
ever, and the table never needs clearing.
"""

from ..intrinsics import Bits, count, prefetch, signed
from ..jit import inlined
from ..rules.bitboard import PASS, scramble
from .state import MAX_SCORE, MOST_NEWS, TABLE_ENTRIES, PerfectState

# A new entry replaces the old. So positions of very different cost have their own parts of the table: the
# cheapest a part that fits the processor's cache, and the dearest one that fills slowly.
_MIDDLE_FROM, _DEEP_FROM = 10, 17  # empty squares
_SHALLOW_BITS, MIDDLE_BITS = 14, 22
_MIDDLE_START, _DEEP_START = 1 << _SHALLOW_BITS, TABLE_ENTRIES - (1 << (MIDDLE_BITS - 2))


@inlined
def slot_of(work: PerfectState, mover: Bits, other: Bits, empties: int) -> Bits:
    if empties < _MIDDLE_FROM:
        start, bits = 0, _SHALLOW_BITS
    else:
        start, bits = (
            (_MIDDLE_START, work.table_bits) if empties < _DEEP_FROM else (_DEEP_START, MIDDLE_BITS - 2)
        )
    return Bits(start) + (scramble(mover, other) >> Bits(64 - bits))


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
def merge_entry(work: PerfectState, mover: Bits, other: Bits, word: int) -> None:
    """Merge in an entry from another worker's table. Both hold true bounds, so the tighter ones are kept."""
    slot = slot_of(work, mover, other, count(~(mover | other)))
    lower, upper, hint = probe(work, slot, mover, other)
    new_lower, new_upper, new_hint = _unpacked(word)
    hint = new_hint if new_lower > lower else hint
    store(work, slot, mover, other, max(lower, new_lower), min(upper, new_upper), hint)
