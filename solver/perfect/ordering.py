"""Decide which move to try first. No order can change a score, only its cost.

The best move to try is likely to be good enough, and leaves the opponent few replies to refute. The figures
here were tuned on the games of 2001, and on games that discmax played.
"""

import numpy as np

from ..intrinsics import Bits, count, signed
from ..jit import compiled, inlined
from ..rules.bitboard import CORNERS, bit, neighbours
from .evaluation import INFINITY, PER_DISC, evaluate, threshold
from .last_empties import lone_squares
from .move_lists import child, list_moves, next_move, priority_at, set_priority, square_at
from .state import PerfectState

# Near the end, a single reply is cheaper to refute than a pass, after which the same side moves again.
_COST_OF_REPLIES = np.array([-10, -55, 5, 39, 64, 78, 87, 94, *range(100, 420, 5)])
_COST_OF_A_CORNER_REPLY, _COST_OF_A_LONE_REPLY = 22, 17
_QUARTER = np.array([[-7, 0, -4, -2], [0, 5, 4, 2], [-4, 4, 0, 0], [-2, 2, 0, 0]])
_COST_OF_SQUARE = np.block([[_QUARTER, _QUARTER[:, ::-1]], [_QUARTER[::-1], _QUARTER[::-1, ::-1]]]).ravel()

_SAFE_LEAD = 3 * PER_DISC // 2
_LOG_OF_REPLIES = np.round(480 * np.log2(np.arange(72) + 2)).astype(np.int64)
_PER_DOUBLING = 340  # A priority that is this much lower foretells a proof of twice the size.
_GRAIN, _HIGHEST_PRIORITY = 16, 8192
_SIZE_BY_PRIORITY = np.exp2(np.arange(2048) * _GRAIN / _PER_DOUBLING).astype(np.float32)

SIZE_FROM = 15  # empty squares; with fewer, estimating the size of a proof costs more than it saves
_EMPTIES_PER_ROUND, _MOST_ROUNDS = 4, 4  # An estimate cannot be paused, so its depth is limited.
_RIVALS_WITHIN, _RIVALS_PER_EMPTY = 300, 50  # A move that is further behind the first gets no estimate.
_BEHIND_EVERY_RIVAL = 1 << 16


@inlined
def order_by_replies(work: PerfectState, ply: Bits, empty: Bits) -> None:
    for at in range(work.moves[ply]):
        square = square_at(work, ply, at)
        replies = work.replies[ply, Bits(square)]
        cost = _COST_OF_REPLIES[Bits(count(replies))] + _COST_OF_SQUARE[Bits(square & 63)]
        cost += _COST_OF_A_CORNER_REPLY if replies & CORNERS else 0
        cost += _COST_OF_A_LONE_REPLY if replies & lone_squares(empty ^ bit(square & 63)) else 0
        set_priority(work, ply, at, -cost)


@compiled
def order_by_evaluation(work: PerfectState, ply: Bits, alpha: int) -> int:
    """Give each listed move its priority, and return the most by which any seems to exceed alpha."""
    highest_lead = -INFINITY
    for at in range(work.moves[ply]):
        theirs, mine, replies = child(work, ply, square_at(work, ply, at))
        lead = -evaluate(work, theirs, mine, replies) - threshold(alpha)
        # Once a move is likely to be good enough, more of a lead only makes its proof a little shorter.
        promise = 16 * min(lead, _SAFE_LEAD) + 3 * max(lead - _SAFE_LEAD, 0)
        weighted_replies = count(replies) + count(replies & CORNERS)
        # The opponent may later have moves on the empty squares beside my discs.
        frontier = count(neighbours(mine) & ~(mine | theirs))
        set_priority(work, ply, at, promise - _LOG_OF_REPLIES[Bits(weighted_replies)] - 32 * frontier)
        highest_lead = max(highest_lead, lead)
    work.nodes += 2 * work.moves[ply]
    return highest_lead


@compiled
def _proof_size(
    work: PerfectState, ply: Bits, theirs: Bits, mine: Bits, replies: Bits, alpha: int, rounds: int
) -> float:
    """Estimate the work of showing that I score above alpha, with the opponent to move.

    It follows the top of the proof: every reply, and after each my likeliest move, for some rounds.
    """
    size, own_ply = 0.0, ply + Bits(1)
    list_moves(work, ply, theirs, mine, replies)
    for at in range(work.moves[ply]):
        mover, other, legal = child(work, ply, square_at(work, ply, at))
        list_moves(work, own_ply, mover, other, legal)
        order_by_evaluation(work, own_ply, alpha)
        theirs, mine, replies = child(work, own_ply, next_move(work, own_ply, 0))
        if rounds > 1:
            size += _proof_size(work, own_ply, theirs, mine, replies, alpha, rounds - 1)
        else:
            step = (_HIGHEST_PRIORITY - priority_at(work, own_ply, 0)) // _GRAIN
            size += _SIZE_BY_PRIORITY[Bits(min(max(step, 0), len(_SIZE_BY_PRIORITY) - 1))]
    return size


@compiled
def order_by_proof_size(work: PerfectState, ply: Bits, empties: int, alpha: int) -> None:
    """Among the moves that the evaluation puts near the front, prefer the one with the smallest proof."""
    for at in range(work.moves[ply]):
        next_move(work, ply, at)
    lowest = priority_at(work, ply, 0) - _RIVALS_WITHIN - _RIVALS_PER_EMPTY * (empties - SIZE_FROM)
    if priority_at(work, ply, 1) < lowest:
        return
    rounds = signed(min(1 + (empties - SIZE_FROM) // _EMPTIES_PER_ROUND, _MOST_ROUNDS))
    for at in range(work.moves[ply]):
        if priority_at(work, ply, at) < lowest:
            set_priority(work, ply, at, priority_at(work, ply, at) - _BEHIND_EVERY_RIVAL)
        else:
            theirs, mine, replies = child(work, ply, square_at(work, ply, at))
            size = _proof_size(work, ply + Bits(1), theirs, mine, replies, alpha, rounds)
            set_priority(work, ply, at, -signed(_PER_DOUBLING * np.log2(size)))
