"""A shallow search with the evaluation at its leaves, which gives each first move its first guess."""

from ..intrinsics import Bits, count
from ..jit import compiled
from ..rules.bitboard import moves
from .evaluation import INFINITY, PER_DISC, evaluate
from .move_lists import child, list_moves, next_move, set_priority, square_at
from .scores import final_score
from .state import PerfectState


@compiled
def look_ahead(
    work: PerfectState, ply: Bits, mover: Bits, other: Bits, legal: Bits, depth: int, alpha: int, beta: int
) -> int:
    """Return the evaluation after `depth` plies of alpha-beta search."""
    if depth == 0:
        return evaluate(work, mover, other, legal)
    if not legal and not moves(other, mover):
        return PER_DISC * final_score(mover, other)
    list_moves(work, ply, mover, other, legal)
    for at in range(work.moves[ply]):
        theirs, mine, replies = child(work, ply, square_at(work, ply, at))
        set_priority(work, ply, at, -(evaluate(work, theirs, mine, replies) if depth > 2 else count(replies)))
    work.nodes += 2 * work.moves[ply]
    best = -INFINITY
    for tried in range(work.moves[ply]):
        theirs, mine, replies = child(work, ply, next_move(work, ply, tried))
        best = max(
            best, -look_ahead(work, ply + Bits(1), theirs, mine, replies, depth - 1, -beta, -max(alpha, best))
        )
        if best >= beta:
            break
    return best
