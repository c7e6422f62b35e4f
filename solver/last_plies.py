"""The last four plies, where nearly all nodes are: straight-line code with the bounds handed down.

These functions follow only lines in which I never pass; the kernel calls them when no other line can matter.
"""

from solver.bitboard import NONE, PASS, STAR, bit, flips, moves, play, without_lowest
from solver.bounds import nearby, needed, reach
from solver.intrinsics import Bits, count, lowest
from solver.jit import compiled, inlined
from solver.workspace import Workspace, score


@inlined
def _last_ply(work: Workspace, mine: Bits, theirs: Bits, squares: Bits) -> None:
    base = count(mine) + 1
    while squares:
        square, squares = lowest(squares), without_lowest(squares)
        if base + count(theirs & STAR[square]) > work.best:
            flipped = flips(mine, theirs, square)
            if flipped:
                work.path[1] = square
                score(work, base + count(flipped))


@compiled
def last_two_plies(work: Workspace, mine: Bits, theirs: Bits, squares: Bits) -> None:
    """They move, then I move on one of `squares`."""
    need = needed(work, mine, theirs, 2)
    finishers, squares = NONE, squares & nearby(mine | theirs)
    while squares:
        square, squares = lowest(squares), without_lowest(squares)
        if count(theirs & STAR[square]) >= need and count(theirs & reach(mine, square)) >= need:
            finishers |= bit(square)
    if not finishers:
        return
    replies = moves(theirs, mine)
    for _ in range(count(replies) if replies or not work.passes else 1):
        reply = lowest(replies) if replies else PASS
        replies = without_lowest(replies)
        work.nodes += 1
        work.path[2] = reply
        mine_then, theirs_then = play(mine, theirs, 2, reply)
        _last_ply(work, mine_then, theirs_then, finishers & ~theirs_then)


@compiled
def pair_last_moves(work: Workspace, mine: Bits, theirs: Bits) -> Bits:
    """Where my last move but one can be, whatever they play. `work.partners` gets the last moves for each."""
    need = needed(work, mine, theirs, 4)
    empty = ~(mine | theirs)
    gain, most, left = work.gain[0], 0, empty
    while left:
        square, left = lowest(left), without_lowest(left)
        gain[square] = count(theirs & STAR[square])
        most = max(most, gain[square])
    if 2 * most < need:
        return NONE
    useful, leading, firsts, left = NONE, NONE, NONE, empty
    while left:
        square, left = lowest(left), without_lowest(left)
        useful |= bit(square) if gain[square] + most >= need else NONE
        leading |= bit(square) if 2 * gain[square] >= need else NONE
        work.partners[square] = NONE
    while leading:
        one, leading = lowest(leading), without_lowest(leading)
        left = useful = useful & ~bit(one)
        while left:
            other, left = lowest(left), without_lowest(left)
            if gain[one] + count(theirs & ~STAR[one] & STAR[other]) >= need:
                work.partners[one] |= bit(other)
                work.partners[other] |= bit(one)
                firsts |= bit(one) | bit(other)
    left = firsts = firsts & nearby(~empty)
    while left:
        first, left = lowest(left), without_lowest(left)
        taken, lasts = reach(mine, first), work.partners[first]
        while lasts:
            last, lasts = lowest(lasts), without_lowest(lasts)
            if count(theirs & (taken | STAR[last])) < need:
                work.partners[first] ^= bit(last)
        if not work.partners[first]:
            firsts ^= bit(first)
    return firsts


@compiled
def last_four_plies(work: Workspace, mine: Bits, theirs: Bits, firsts: Bits) -> None:
    """Follow up `pair_last_moves`."""
    replies = moves(theirs, mine)
    for _ in range(count(replies) if replies or not work.passes else 1):
        reply = lowest(replies) if replies else PASS
        replies = without_lowest(replies)
        work.path[4] = reply
        mine_then, theirs_then = play(mine, theirs, 4, reply)
        squares = firsts & moves(mine_then, theirs_then)
        work.nodes += 1 + count(squares)
        while squares:
            square, squares = lowest(squares), without_lowest(squares)
            work.path[3] = square
            mine_last, theirs_last = play(mine_then, theirs_then, 3, square)
            last_two_plies(work, mine_last, theirs_last, work.partners[square])
