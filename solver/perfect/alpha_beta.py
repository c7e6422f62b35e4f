"""One test, by alpha-beta search with a null window. Each cutoff says why it is safe."""

from ..intrinsics import Bits, count, signed
from ..jit import compiled, inlined
from ..rules.bitboard import NONE, PASS, moves
from .evaluation import PER_DISC
from .last_empties import LAST, QUADRANT, last_six, odd_quadrants
from .move_lists import child, list_moves, next_move, put_first, square_at
from .ordering import SIZE_FROM, order_by_evaluation, order_by_proof_size, order_by_replies
from .scores import ceiling, final_score, floor_after
from .selective import first_that_seems_good
from .state import (
    CHILDREN_IN_TABLE,
    EVALUATION,
    FEWEST_REPLIES,
    LAST_EMPTIES,
    MAX_SCORE,
    NO_SCORE,
    PAUSED,
    PROOF_SIZE,
    SELECTIVE,
    STABLE_CHILDREN,
    TABLE,
    PerfectState,
)
from .transpositions import mark_as_news, prefetch_entry, probe, slot_of, store

# With fewer empty squares, looking up, evaluating or trying out the moves costs more than it saves.
_CHILDREN_FROM, _EVALUATE_FROM, _TRY_OUT_FROM = 9, 11, 17
_HOPELESS = -3 * PER_DISC  # If every move's lead is less, all will probably be tried, in whatever order.
_NOT_WORTH_TRYING_OUT = 2 * _HOPELESS  # If every move's lead is less, none is likely to seem good.
_NODES_WORTH_TELLING = 10_000  # Other workers are told of a test that took more, so as not to repeat it.


@inlined
def _known_good_move(work: PerfectState, ply: Bits, alpha: int, empties: int) -> tuple[int, int]:
    """Return a move that is known without search to score above alpha, and its score, or else NO_SCORE.

    Its stable discs may show that, or the table. Either gives a true lower bound.
    """
    looks_up = empties >= _CHILDREN_FROM and work.switches & CHILDREN_IN_TABLE
    if looks_up:
        for at in range(work.moves[ply]):
            theirs, mine, _replies = child(work, ply, square_at(work, ply, at))
            prefetch_entry(work, slot_of(theirs, mine, empties - 1))
    if work.switches & STABLE_CHILDREN:
        for at in range(work.moves[ply]):
            square = square_at(work, ply, at)
            theirs, mine, _replies = child(work, ply, square)
            lower = floor_after(mine, theirs, alpha)
            if lower > alpha:
                return square, lower
    if looks_up:
        for at in range(work.moves[ply]):
            square = square_at(work, ply, at)
            theirs, mine, _replies = child(work, ply, square)
            _, upper, _ = probe(work, slot_of(theirs, mine, empties - 1), theirs, mine)
            if -upper > alpha:
                return square, -upper
    return PASS, NO_SCORE


@inlined
def _order_moves(work: PerfectState, ply: Bits, empty: Bits, empties: int, alpha: int, hint: int) -> None:
    """Give each listed move its priority. `hint`, the move from the table, gets the highest."""
    if work.moves[ply] == 1:
        return
    if empties >= _EVALUATE_FROM and work.switches & EVALUATION:
        lead = order_by_evaluation(work, ply, alpha)
        if empties >= SIZE_FROM and hint == PASS and lead > _HOPELESS and work.switches & PROOF_SIZE:
            order_by_proof_size(work, ply, empties, alpha)
        is_worth_trying_out = empties >= _TRY_OUT_FROM and lead > _NOT_WORTH_TRYING_OUT
        if is_worth_trying_out and hint == PASS and work.switches & SELECTIVE:
            hint = first_that_seems_good(work, ply, alpha)
    elif work.switches & FEWEST_REPLIES:
        order_by_replies(work, ply, empty)
    if hint != PASS:
        put_first(work, ply, hint)


@inlined
def remember(
    work: PerfectState, mover: Bits, other: Bits, alpha: int, score: int, move: int, is_news: bool
) -> None:
    """Add the result of a test to what the table has."""
    slot = slot_of(mover, other, count(~(mover | other)))
    lower, upper, hint = probe(work, slot, mover, other)
    if score > alpha:
        store(work, slot, mover, other, score, upper, move)
    else:
        store(work, slot, mover, other, lower, score, hint)
    if is_news:
        mark_as_news(work, slot)


@compiled
def _search(
    work: PerfectState, ply: Bits, mover: Bits, other: Bits, legal: Bits, alpha: int, odd: Bits
) -> int:
    empties = count(~(mover | other))
    if work.nodes >= work.stop and empties >= work.pause_from and ply:
        work.paused_at = signed(ply)
        return PAUSED
    work.nodes += 1 + count(legal)
    if not legal and not moves(other, mover):
        return final_score(mover, other)

    # Bounds that are known without search may answer the test.
    uses_table = bool(work.switches & TABLE)
    lower, upper, hint = -MAX_SCORE, MAX_SCORE, PASS
    if uses_table:
        lower, upper, hint = probe(work, slot_of(mover, other, empties), mover, other)
    if lower > alpha and (ply or hint != PASS):  # At ply 0 the caller wants a move too.
        work.best_move[ply] = hint
        return lower
    if upper > alpha:
        upper = ceiling(work, mover, other, alpha)
    if upper <= alpha:
        return upper

    nodes_before = work.nodes
    list_moves(work, ply, mover, other, legal)
    move, best = _known_good_move(work, ply, alpha, empties)
    if best == NO_SCORE:
        _order_moves(work, ply, ~(mover | other), empties, alpha, hint)
        for tried in range(work.moves[ply]):
            square = next_move(work, ply, tried)
            theirs, mine, replies = child(work, ply, square)
            odd_then = odd ^ (QUADRANT[square] if legal else NONE)
            if empties == LAST + 1 and legal and work.switches & LAST_EMPTIES:
                score = -last_six(work, theirs, mine, -alpha - 1, odd_then)
            else:
                score = -_search(work, ply + Bits(1), theirs, mine, replies, -alpha - 1, odd_then)
            if score == -PAUSED:
                work.tried[ply], work.best[ply] = tried, best
                return PAUSED
            if score > best:
                move, best = square, score
                if best > alpha:  # One move that is good enough answers the test.
                    break
    if uses_table:
        remember(work, mover, other, alpha, best, move, work.nodes - nodes_before > _NODES_WORTH_TELLING)
    work.best_move[ply] = move
    return best


@inlined
def run_test(work: PerfectState, mover: Bits, other: Bits, alpha: int) -> int:
    """Return a bound on the score. One above alpha comes with its move, in `work.best_move[0]`.

    If it returns PAUSED, `work` holds the moves of each ply before `work.paused_at`.
    """
    return _search(
        work, Bits(0), mover, other, moves(mover, other), signed(alpha), odd_quadrants(~(mover | other))
    )
