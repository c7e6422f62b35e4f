"""Upper bounds on what a line can reach, each with the reason it is safe under both pass rules."""

from solver.bitboard import ALL, NONE, NOT_A, NOT_H, ONE, RAY, RIM, STAR, bit, neighbours, without_lowest
from solver.intrinsics import Bits, count, leading_zeros, lowest
from solver.jit import compiled, inlined
from solver.questions import NO_LINE
from solver.workspace import STABLE, Workspace

_END_FILES = Bits(0x8181818181818181)
_END_ROWS = Bits(0xFF000000000000FF)


@inlined
def _lines_through(squares: Bits, step: Bits, up: Bits, down: Bits) -> Bits:
    """Squares in line with one of `squares`; `up` and `down` are where a step may land."""
    for _ in range(3):
        squares |= squares << step & up | squares >> step & down
        up &= up << step
        down &= down >> step
        step += step
    return squares


@compiled
def stable(discs: Bits, empty: Bits) -> Bits:
    """Discs that never flip: on each axis the line is full, or they touch the rim or a stable disc."""
    across = ~_lines_through(empty, ONE, NOT_A, NOT_H) | _END_FILES
    upright = ~_lines_through(empty, Bits(8), ALL, ALL) | _END_ROWS
    falling = ~_lines_through(empty, Bits(9), NOT_A, NOT_H) | RIM
    rising = ~_lines_through(empty, Bits(7), NOT_H, NOT_A) | RIM
    safe = NONE
    while True:
        grown = discs & (across | safe << ONE | safe >> ONE) & (upright | safe << Bits(8) | safe >> Bits(8))
        grown &= (falling | safe << Bits(9) | safe >> Bits(9)) & (rising | safe << Bits(7) | safe >> Bits(7))
        if grown == safe:
            return safe
        safe = grown


@compiled
def ceiling(work: Workspace, mine: Bits, theirs: Bits, plies: int) -> int:
    """No line ends above this: a ply adds at most one disc, and their stable discs are never mine."""
    discs = count(mine | theirs)
    if discs + plies > 64 and not work.passes:
        return NO_LINE
    lost = count(stable(theirs, ~(mine | theirs))) if work.switches & STABLE else 0
    return min(discs + plies, 64) - lost


@inlined
def needed(work: Workspace, mine: Bits, theirs: Bits, plies: int) -> int:
    """How many of their present discs I must flip to beat the best, even if every new disc ends up mine."""
    return int(work.best) + 1 - count(mine) - min(plies, count(~(mine | theirs)))


@inlined
def nearby(discs: Bits) -> Bits:
    """Where the move after the next can be, since every move touches a disc."""
    return neighbours(neighbours(discs)) & ~discs


@inlined
def reach(mine: Bits, square: int) -> Bits:
    """All that my next move could flip from `square`: it must end on a disc that is mine already,
    because their move cannot give me one."""
    squares = NONE
    for direction in range(4):
        anchors = mine & RAY[square, direction]
        squares |= RAY[square, direction] & ALL >> Bits(leading_zeros(anchors | ONE))
    for direction in range(4, 8):
        anchors = mine & RAY[square, direction]
        squares |= RAY[square, direction] & NONE - (anchors & NONE - anchors)
    return squares & Bits(STAR[square])


@compiled
def coverable(work: Workspace, targets: Bits, squares: Bits, stars: int, need: int) -> bool:
    """Can `stars` moves on `squares` flip `need` of `targets`? Only if their stars cover that many."""
    if need <= 0:
        return True
    if count(targets) < need or stars == 0:
        return False
    gain, most, left = work.gain[stars], 0, squares
    while left:
        square, left = lowest(left), without_lowest(left)
        gain[square] = count(targets & STAR[square])
        most = max(most, gain[square])
    if most >= need or most * stars < need:
        return most >= need
    useful, leading, left = NONE, NONE, squares
    while left:
        square, left = lowest(left), without_lowest(left)
        useful |= bit(square) if gain[square] + most * (stars - 1) >= need else NONE
        leading |= bit(square) if gain[square] * stars >= need else NONE
    while leading:  # one of the stars covers at least its even share
        square, leading = lowest(leading), without_lowest(leading)
        useful &= ~bit(square)
        if coverable(work, targets & ~STAR[square], useful, stars - 1, need - gain[square]):
            return True
    return False
