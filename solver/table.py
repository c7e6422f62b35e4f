"""Positions that have been searched to the end.

An entry says "exactly this many lines from here exceed this value". That holds whatever question led to the
position, and the whole position is the key, so the table never needs clearing.
"""

from solver.intrinsics import Bits, signed
from solver.jit import inlined
from solver.workspace import Workspace


@inlined
def scramble(mine: Bits, theirs: Bits) -> Bits:
    """A hash whose high bits are the best."""
    mixed = theirs * Bits(0xC2B2AE3D27D4EB4F)
    mixed = mine * Bits(0x9E3779B97F4A7C15) ^ (mixed >> Bits(13) | mixed << Bits(51))
    return mixed * Bits(0xFF51AFD7ED558CCD)


@inlined
def _slot(work: Workspace, mine: Bits, theirs: Bits, plies: int) -> Bits:
    return scramble(mine + Bits(plies), theirs) >> Bits(64 - work.table_bits)


@inlined
def _tag(work: Workspace, plies: int) -> int:
    return 2 * plies + (1 if work.passes else 0)


@inlined
def remember(work: Workspace, mine: Bits, theirs: Bits, plies: int, lines: int) -> None:
    slot = _slot(work, mine, theirs, plies)
    work.table[slot, 0] = mine
    work.table[slot, 1] = theirs
    work.table[slot, 2] = lines << 24 | work.best + 1 << 16 | _tag(work, plies)


@inlined
def recall(work: Workspace, mine: Bits, theirs: Bits, plies: int) -> bool:
    """True if the table makes a search of this position needless. Its lines have then been counted."""
    slot = _slot(work, mine, theirs, plies)
    facts = signed(work.table[slot, 2])
    if work.table[slot, 0] != mine or work.table[slot, 1] != theirs or facts & 0xFFFF != _tag(work, plies):
        return False
    lines, value = facts >> 24, (facts >> 16 & 0xFF) - 1
    if work.counting and value == work.best:
        work.lines += lines
        return True
    return bool(lines == 0 and value <= work.best)
