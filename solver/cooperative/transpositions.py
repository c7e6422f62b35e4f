"""Positions, with the partner to move, that have been searched to the end.

An entry says "exactly this many lines from here exceed this value". That holds whatever question led to the
position, and the whole position is the key, so the table never needs clearing.
"""

from ..intrinsics import Bits, count, prefetch, signed
from ..jit import inlined
from ..questions.records import NO_LINE
from ..rules.bitboard import scramble
from .state import TABLE, SearchState

_OF_A_WIPE_OUT = 1 << 15  # the bit of a tag that says that empty squares count as mine
_UNFINISHED = 200  # in place of a value; no best is so high


@inlined
def _tag(work: SearchState, mine: Bits, theirs: Bits, plies: int) -> int:
    """Return a number that stands for the rules and the plies left.

    With passes, two plies fill a square or end the game, so plies beyond those that can do so change nothing.
    """
    if not work.passes:
        return 2 * plies
    tag = 2 * min(plies, 2 * count(~(mine | theirs)) + 2) + 1
    return tag + (_OF_A_WIPE_OUT if work.empties_are_mine else 0)


@inlined
def _slot(work: SearchState, mine: Bits, theirs: Bits, tag: int) -> Bits:
    return scramble(mine + Bits(tag), theirs) >> Bits(64 - work.table_bits)


@inlined
def _pack(lines: int, value: int, tag: int) -> int:
    return (lines << 24) | ((value - NO_LINE) << 16) | tag


@inlined
def _unpack(word: int) -> tuple[int, int, int]:
    return word >> 24, ((word >> 16) & 0xFF) + NO_LINE, word & 0xFFFF


@inlined
def is_for_the_table(work: SearchState, mine: Bits, theirs: Bits, plies: int) -> bool:
    return bool((work.switches & TABLE) != 0 and min(plies, 65 - count(mine | theirs)) >= work.table_from)


@inlined
def prefetch_entry(work: SearchState, mine: Bits, theirs: Bits, plies: int) -> None:
    """Start fetching the entry of a position that may soon be looked up."""
    prefetch(work.table, _slot(work, mine, theirs, _tag(work, mine, theirs, plies)))


@inlined
def store(work: SearchState, mine: Bits, theirs: Bits, plies: int, lines: int) -> None:
    tag = _tag(work, mine, theirs, plies)
    slot = _slot(work, mine, theirs, tag)
    work.table[slot, 0] = mine
    work.table[slot, 1] = theirs
    work.table[slot, 2] = _pack(lines, work.best, tag)


@inlined
def probe(work: SearchState, mine: Bits, theirs: Bits, plies: int) -> bool:
    """Say whether the table makes a search of this position needless. If so, its lines are now counted."""
    tag = _tag(work, mine, theirs, plies)
    slot = _slot(work, mine, theirs, tag)
    lines, value, stored_tag = _unpack(signed(work.table[slot, 2]))
    if work.table[slot, 0] != mine or work.table[slot, 1] != theirs or stored_tag != tag:
        return False
    if work.counting and value == work.best:
        work.lines += lines
        return True
    return bool(lines == 0 and value <= work.best)


@inlined
def is_twin(work: SearchState, mine: Bits, theirs: Bits, plies: int) -> bool:
    """Say whether the newest wave has this position already. If not, mark in the table that it now has.

    A twin needs no search: the first is searched before the parent of either is stored.
    """
    tag = _tag(work, mine, theirs, plies)
    # No best is as high as _UNFINISHED, so `probe` never takes the mark for a result.
    slot, mark = _slot(work, mine, theirs, tag), Bits(_pack(work.waves_made, _UNFINISHED, tag))
    is_there = work.table[slot, 0] == mine and work.table[slot, 1] == theirs and work.table[slot, 2] == mark
    work.table[slot, 0], work.table[slot, 1], work.table[slot, 2] = mine, theirs, mark
    return bool(is_there)
