"""List a position's moves, and decide which to try first. No order can change a score, only its cost.

The best move to try is likely to be good enough, and leaves the opponent few replies to refute.
"""

import numpy as np

from ..intrinsics import Bits, count, lowest, signed
from ..jit import compiled, inlined
from ..rules.bitboard import CORNERS, PASS, bit, flips, moves, neighbours, without_lowest
from .evaluation import PER_DISC, evaluate
from .scores import final_score
from .state import EVALUATION, FEWEST_REPLIES, MAX_SCORE, PerfectState

SQUARE_BITS = 7
SQUARE_MASK = (1 << SQUARE_BITS) - 1
FIRST = 1 << 20  # a priority above all others
INFINITY = 2 * MAX_SCORE * PER_DISC  # beyond every evaluation
_X_SQUARES = Bits(0x0042000000004200)
# These figures, and the weights in the priorities, were tuned on the games of 2001.
_EVALUATE_FROM, _LOOK_AHEAD_ABOVE = 12, 16  # empty squares
_DEEPEST_LOOK = 7  # plies; a look ahead cannot be paused
_FAR_BEHIND, _SAFE_LEAD, _FAR_AHEAD = 6 * PER_DISC, 3 * PER_DISC // 2, 10 * PER_DISC
# For each number of replies, this is roughly the logarithm of what they cost to search.
_COST = np.round(480 * np.log2(np.arange(72) + 2)).astype(np.int64)


@inlined
def list_moves(work: PerfectState, ply: Bits, mover: Bits, other: Bits, legal: Bits) -> None:
    """List the legal moves, or else the pass, all with priority 0."""
    work.moves[ply] = max(count(legal), 1)
    if not legal:
        work.order[ply, 0], work.replies[ply, PASS] = PASS, moves(other, mover)
        work.mover[ply, PASS], work.other[ply, PASS] = other, mover
    for at in range(count(legal)):
        square, legal = lowest(legal), without_lowest(legal)
        flipped = flips(mover, other, square)
        theirs, mine = other ^ flipped, mover | flipped | bit(square)
        work.order[ply, at], work.replies[ply, square] = square, moves(theirs, mine)
        work.mover[ply, square], work.other[ply, square] = theirs, mine


@inlined
def square_at(work: PerfectState, ply: Bits, at: int) -> int:
    return signed(work.order[ply, Bits(at)] & SQUARE_MASK)


@inlined
def next_move(work: PerfectState, ply: Bits, tried: int) -> int:
    """Return the untried move with the highest priority, and put it at place `tried` of the list."""
    first = work.order[ply, Bits(tried)]
    for at in range(tried + 1, work.moves[ply]):
        entry = work.order[ply, Bits(at)]
        # Taking the larger and the smaller swaps the two without a branch.
        first, work.order[ply, Bits(at)] = max(first, entry), min(first, entry)
    work.order[ply, Bits(tried)] = first
    return signed(first & SQUARE_MASK)


@compiled
def look_ahead(
    work: PerfectState, ply: Bits, mover: Bits, other: Bits, legal: Bits, depth: int, alpha: int, beta: int
) -> int:
    """Return the evaluation after `depth` plies of alpha-beta search."""
    if depth == 0:
        return evaluate(work, mover, other, legal)
    if not legal and not moves(other, mover):
        return PER_DISC * final_score(mover, other)
    best = -INFINITY
    if depth == 1 and legal:
        while legal and best < beta:
            square, legal = lowest(legal), without_lowest(legal)
            flipped = flips(mover, other, square)
            theirs, mine = other ^ flipped, mover | flipped | bit(square)
            best = max(best, -evaluate(work, theirs, mine, moves(theirs, mine)))
            work.nodes += 2
        return best
    list_moves(work, ply, mover, other, legal)
    for at in range(work.moves[ply]):
        square = square_at(work, ply, at)
        replies = work.replies[ply, square]
        guess = (
            evaluate(work, work.mover[ply, square], work.other[ply, square], replies)
            if depth > 2
            else count(replies)
        )
        work.order[ply, at] -= guess << SQUARE_BITS
    work.nodes += 2 * work.moves[ply]
    for tried in range(work.moves[ply]):
        square = next_move(work, ply, tried)
        theirs, mine, replies = work.mover[ply, square], work.other[ply, square], work.replies[ply, square]
        best = max(
            best, -look_ahead(work, ply + Bits(1), theirs, mine, replies, depth - 1, -beta, -max(alpha, best))
        )
        if best >= beta:
            break
    return best


@inlined
def _is_in(square: int, squares: Bits) -> bool:
    return bool(bit(square) & squares)


@inlined
def _weighted(replies: Bits) -> int:
    """Return the number of replies, with a corner counted twice."""
    return count(replies) + count(replies & CORNERS)


@inlined
def _frontier(mine: Bits, theirs: Bits) -> int:
    """Count the empty squares beside my discs, where the opponent may have moves later."""
    return count(neighbours(mine) & ~(mine | theirs))


@inlined
def _priority_by_replies(work: PerfectState, ply: Bits, square: int, odd: Bits) -> int:
    replies, frontier = work.replies[ply, square], _frontier(work.other[ply, square], work.mover[ply, square])
    # Multiplying by each condition saves a branch.
    bonus = 4 * _is_in(square, odd) + 4 * _is_in(square, CORNERS) - 2 * _is_in(square, _X_SQUARES)
    return bonus - 8 * _weighted(replies) - frontier


@compiled
def _priority_by_evaluation(work: PerfectState, ply: Bits, square: int, empties: int, alpha: int) -> int:
    theirs, mine, replies = work.mover[ply, square], work.other[ply, square], work.replies[ply, square]
    target = PER_DISC * alpha + PER_DISC // 2
    depth = min(max(empties - _LOOK_AHEAD_ABOVE, 0) // 2, _DEEPEST_LOOK)
    low, high = target - _FAR_BEHIND, target + _FAR_AHEAD
    lead = -look_ahead(work, ply + Bits(1), theirs, mine, replies, depth, -high, -low) - target
    work.nodes += 2
    # Once a move is likely to be good enough, more of a lead only makes its proof a little shorter.
    promise = 16 * min(lead, _SAFE_LEAD) + 3 * max(lead - _SAFE_LEAD, 0)
    return promise - signed(_COST[_weighted(replies)]) - 32 * _frontier(mine, theirs)


@inlined
def order_moves(work: PerfectState, ply: Bits, empties: int, alpha: int, odd: Bits, hint: int) -> None:
    """Give each listed move its priority. `hint`, the move from the table, gets the highest."""
    if work.moves[ply] == 1:
        return
    for at in range(work.moves[ply]):
        square, priority = square_at(work, ply, at), 0
        if square == hint:
            priority = FIRST
        elif empties >= _EVALUATE_FROM and work.switches & EVALUATION:
            priority = _priority_by_evaluation(work, ply, square, empties, alpha)
        elif work.switches & FEWEST_REPLIES:
            priority = _priority_by_replies(work, ply, square, odd)
        work.order[ply, at] += priority << SQUARE_BITS
