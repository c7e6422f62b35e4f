"""The last two turns of a line that has no plans, in plain loops: a listing would cost more than it saves.

At best I end with my discs, every disc still to be placed, and those of their present discs that I flip. A
position is dropped if too few of those lie within the stars, or the reach, of the moves that I have left.
"""

from solver.cooperative.bounds import nearby, reach
from solver.cooperative.state import SearchState, score
from solver.intrinsics import Bits, at_least, count, highest, lowest, sum_by_rows
from solver.jit import compiled, inlined
from solver.rules.bitboard import (
    NONE,
    STAR,
    bit,
    branch_count,
    first_branch,
    flips,
    moves,
    play,
    without_lowest,
)

LAST_PLIES = 4
_SQUARES_WORTH_TRYING_BLIND = 4  # with more, it is quicker to find the legal moves first


@inlined
def _flips_needed(work: SearchState, mine: Bits, plies: int) -> int:
    return int(work.best + 1 - count(mine) - plies)


@inlined
def _most_in_a_star(work: SearchState, mine: Bits, theirs: Bits) -> int:
    sum_by_rows(work.star_counts, theirs, work.gain[0])
    return highest(work.gain[0], ~(mine | theirs))


@inlined
def _finishing_squares(work: SearchState, mine: Bits, theirs: Bits, squares: Bits) -> Bits:
    """Those of `squares` from which my last move could flip enough, whatever they play before it."""
    need = _flips_needed(work, mine, 2)
    sum_by_rows(work.star_counts, theirs, work.gain[0])
    left = squares = squares & at_least(work.gain[0], max(need, 0))
    while left:
        square, left = lowest(left), without_lowest(left)
        squares ^= bit(square) if count(theirs & reach(mine, square)) < need else NONE
    return squares


@inlined
def my_last_move(work: SearchState, mine: Bits, theirs: Bits, squares: Bits) -> None:
    if count(squares) > _SQUARES_WORTH_TRYING_BLIND:
        squares &= moves(mine, theirs)
    while squares:
        square, squares = lowest(squares), without_lowest(squares)
        if count(mine | (theirs & STAR[square])) >= work.best:
            flipped = flips(mine, theirs, square)
            if flipped:
                work.path[1] = square
                score(work, count(mine | flipped) + 1)


@compiled
def last_turn(work: SearchState, mine: Bits, theirs: Bits, squares: Bits) -> None:
    squares = _finishing_squares(work, mine, theirs, squares)
    if not squares:
        return
    replies = moves(theirs, mine)
    for _ in range(branch_count(replies, work.passes)):
        reply, replies = first_branch(replies), without_lowest(replies)
        work.path[2] = reply
        work.nodes += 1
        mine_then, theirs_then = play(mine, theirs, 2, reply)
        my_last_move(work, mine_then, theirs_then, squares & ~theirs_then)


@compiled
def my_last_move_but_one(work: SearchState, mine: Bits, theirs: Bits) -> None:
    legal, most = moves(mine, theirs), _most_in_a_star(work, mine, theirs)
    work.nodes += 1 + count(legal)
    while legal:
        square, legal = lowest(legal), without_lowest(legal)
        flipped = flips(mine, theirs, square)
        if count(flipped) + most >= _flips_needed(work, mine, 3):
            work.path[3] = square
            mine_then, theirs_then = mine | flipped | bit(square), theirs ^ flipped
            last_turn(work, mine_then, theirs_then, ~(mine_then | theirs_then))


@inlined
def _my_pass_could_matter(work: SearchState, mine: Bits, theirs: Bits, plies: int) -> bool:
    """With no move I end with at most my discs; with one of two, I place a disc fewer.

    None of this module's sums hold if the empty squares count too.
    """
    if count(mine) > work.best or work.empties_are_mine:
        return True
    return plies == LAST_PLIES and _most_in_a_star(work, mine, theirs) > _flips_needed(work, mine, plies)


@compiled
def search_last_turns(work: SearchState, mine: Bits, theirs: Bits, plies: int) -> bool:
    """Score the lines of two or four plies. False, with nothing done, if one in which I pass could matter."""
    if work.passes and _my_pass_could_matter(work, mine, theirs, plies):
        return False
    if plies < LAST_PLIES:
        last_turn(work, mine, theirs, nearby(mine | theirs))
        return True
    replies = moves(theirs, mine)
    for _ in range(branch_count(replies, work.passes)):
        reply, replies = first_branch(replies), without_lowest(replies)
        work.path[LAST_PLIES] = reply
        mine_then, theirs_then = play(mine, theirs, LAST_PLIES, reply)
        my_last_move_but_one(work, mine_then, theirs_then)
    return True
