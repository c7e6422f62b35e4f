"""The last two turns of a line that has no plans, in plain loops: a listing would cost more than it saves.

At best I end with my discs, every disc still to be placed, and those of their present discs that I flip. A
position is dropped if too few of those lie within the stars, the reach or the loose flips of the moves that
I have left.
"""

from typing import NamedTuple

from ..intrinsics import Bits, at_least, count, highest, lowest, sum_by_rows
from ..jit import compiled, inlined
from ..rules.bitboard import NONE, STAR, bit, branch_count, first_branch, flips, moves, play, without_lowest
from .bounds import nearby, reach
from .loose_game import after_all_their_moves, my_loose_flips, my_loose_moves
from .state import SearchState, score

LAST_PLIES = 4
_SQUARES_WORTH_TRYING_BLIND = 4  # With more, it is quicker to find the legal moves first.


@inlined
def _flips_needed(work: SearchState, mine: Bits, plies: int) -> int:
    return int(work.best + 1 - count(mine) - plies)


@inlined
def _most_in_a_star(work: SearchState, mine: Bits, theirs: Bits) -> int:
    sum_by_rows(work.star_counts, theirs, work.gain[0])
    return highest(work.gain[0], ~(mine | theirs))


class Finish(NamedTuple):
    """What my last move could do, whatever they play before it."""

    squares: Bits  # the squares from which it could flip enough
    most: int  # the most discs that it could flip from one square
    cover: Bits  # all that it could flip from `squares`


@inlined
def _finish(work: SearchState, mine: Bits, targets: Bits, squares: Bits, need: int) -> Finish:
    most, cover, left = 0, NONE, squares
    while left:
        square, left = lowest(left), without_lowest(left)
        taken = reach(mine, square) if count(targets & STAR[square]) >= need else NONE
        is_enough = count(targets & taken) >= need
        squares ^= NONE if is_enough else bit(square)
        most, cover = max(most, count(targets & taken)), cover | (taken if is_enough else NONE)
    return Finish(squares, most, cover)


@inlined
def _with_enough_in_their_stars(work: SearchState, targets: Bits, squares: Bits, need: int) -> Bits:
    sum_by_rows(work.star_counts, targets, work.gain[0])
    return squares & at_least(work.gain[0], max(need, 0))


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
    """Score the lines of their last move and mine, where mine is on one of `squares`."""
    need = _flips_needed(work, mine, 2)
    if count(squares) > _SQUARES_WORTH_TRYING_BLIND:
        squares = _with_enough_in_their_stars(work, theirs, squares, need)
    finish = _finish(work, mine, theirs, squares, need)
    if not finish.squares:
        return
    legal = moves(theirs, mine)
    # With no disc to spare, they must play where my last move can flip the new disc.
    replies = legal & finish.cover if finish.most == need else legal
    for _ in range(branch_count(replies, work.passes and not legal)):
        reply, replies = first_branch(replies), without_lowest(replies)
        work.path[2] = reply
        work.nodes += 1
        mine_then, theirs_then = play(mine, theirs, 2, reply)
        my_last_move(work, mine_then, theirs_then, finish.squares & ~theirs_then)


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
def _list_replies(work: SearchState, mine: Bits, theirs: Bits) -> int:
    replies = moves(theirs, mine)
    size = branch_count(replies, work.passes)
    for index in range(size):
        reply, replies = first_branch(replies), without_lowest(replies)
        work.replies[index, 0] = reply
        work.replies[index, 1], work.replies[index, 2] = play(mine, theirs, LAST_PLIES, reply)
    return size


@inlined
def _after_each_reply(work: SearchState, replies: int, square: int, cover: Bits, finish: Finish) -> None:
    """After each listed reply, play my move on `square`, which flips at most `cover`, and the last turn."""
    work.nodes += replies
    for index in range(replies):
        mine, theirs = work.replies[index, 1], work.replies[index, 2]
        slack = work.discs_at_the_end - work.best - 1
        if theirs & bit(square) or count(theirs & ~(cover | finish.cover)) > slack:
            continue
        flipped = flips(mine, theirs, square)
        if flipped and count(theirs & ~(flipped | finish.cover)) <= slack:
            work.path[LAST_PLIES], work.path[3] = work.replies[index, 0], square
            last_turn(work, mine | flipped | bit(square), theirs ^ flipped, finish.squares & ~theirs)


@compiled
def last_two_turns(work: SearchState, mine: Bits, theirs: Bits) -> None:
    """Score the lines of the last four plies.

    Each of my next moves is judged once for all their replies, by what it flips in the loose game.
    """
    empty, most, replies = ~(mine | theirs), _most_in_a_star(work, mine, theirs), -1
    loosely_theirs = after_all_their_moves(mine, theirs, empty)
    work.discs_at_the_end = count(mine | theirs) + LAST_PLIES
    left = empty & at_least(work.gain[0], max(_flips_needed(work, mine, LAST_PLIES) - most, 0))
    left = my_loose_moves(mine, loosely_theirs, left)
    work.nodes += count(left)
    while left:
        square, left = lowest(left), without_lowest(left)
        cover = my_loose_flips(mine, loosely_theirs, square)
        need = _flips_needed(work, mine, LAST_PLIES) - count(theirs & cover)
        if need > most:
            continue
        squares = _with_enough_in_their_stars(work, theirs & ~cover, empty & ~bit(square), need)
        finish = _finish(work, mine | cover | bit(square), theirs & ~cover, squares, need)
        if finish.squares:
            replies = _list_replies(work, mine, theirs) if replies < 0 else replies
            _after_each_reply(work, replies, square, cover, finish)


@inlined
def _my_pass_could_matter(work: SearchState, mine: Bits, theirs: Bits, plies: int) -> bool:
    """Say whether a line in which I pass could beat the best.

    If I make no move, I end with at most my present discs. If I make one of two, I place a disc fewer. The
    answer is always yes if the empty squares count too, since none of this module's sums hold then.
    """
    if count(mine) > work.best or work.empties_are_mine:
        return True
    return plies == LAST_PLIES and _most_in_a_star(work, mine, theirs) > _flips_needed(work, mine, plies)


@compiled
def search_last_turns(work: SearchState, mine: Bits, theirs: Bits, plies: int) -> bool:
    """Score the lines of two or four plies. Do nothing and return False if my pass could matter."""
    if work.passes and _my_pass_could_matter(work, mine, theirs, plies):
        return False
    if plies < LAST_PLIES:
        last_turn(work, mine, theirs, nearby(mine | theirs))
    else:
        last_two_turns(work, mine, theirs)
    return True
