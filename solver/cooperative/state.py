"""All the memory that a search uses, as one record: compiled code then passes a single pointer around."""

from typing import Annotated, Any, Protocol

from ..intrinsics import Bits, count
from ..jit import Array, array_of, compiled, inlined, record_type
from ..lanes import LANES
from ..questions.records import MAX_PLIES
from ..rules.bitboard import PASS

# Each way of saving work has a switch, so that tests and benchmarks can show what it does.
BEAM, STABLE, EDGE_TABLES, PLANS, REACH, LOOSE_GAME, LAST_TURNS, TABLE, SHALLOW, ORDER, SLICES = (
    1 << at for at in range(11)
)
SWITCHES = {
    "beam": BEAM,
    "stable": STABLE,
    "edges": EDGE_TABLES,
    "plans": PLANS,
    "reach": REACH,
    "loose game": LOOSE_GAME,
    "order": ORDER,
    "slices": SLICES,
    "last turns": LAST_TURNS,
    "table": TABLE,
    "shallow": SHALLOW,
}
ALL_SWITCHES = sum(SWITCHES.values())

# A searcher has two states, so that a beam search can run while a proof is paused.
PROOF_SEARCH, BEAM_SEARCH = 0, 1

TABLE_BITS = 21
BEAM_TABLE_BITS = 19
MAX_WIDTH = 1 << 16
EVALUATIONS = 4096
MAX_PLAN_SIZE = 8
MAX_PLANS = 4096  # A position with more leaves the listing to the positions below it.
PROPOSAL_BITS = 11
WAVE_PLANS = 1024  # A wave is full once it has this many plans.
NO_WAVE = -1
# The edge tables tell apart 0, 1 or 2 spare squares under each pass rule, and "more".
SPARES = 3
ENDINGS = 2 * SPARES + 1
# No node has more plans than its parent. But a listing can overshoot MAX_PLANS, by the trials that were
# waiting and by the plans that are listed in order.
_MOST_LISTED = 2 * MAX_PLANS + 2 * LANES
_DEPTH = MAX_PLIES + 1
_EDGE_STATES = 1 << 16
_MOST_CHILDREN = 2 * MAX_WIDTH + 64


class Node(Protocol):
    """A position that has plans, with the partner to move."""

    mine: Bits
    theirs: Bits
    their_squares: Bits  # where some plan lets them play
    lines: int  # when counting: those found below it
    first_plan: int
    end_of_plans: int
    parent: int  # its index in the wave before
    reply: int  # their move from the parent
    move: int  # my move after that reply


class Wave(Protocol):
    """Nodes that all have the same number of plies left, and whose plans are tried together."""

    plies: int
    size: int
    nodes: Annotated[Array, array_of(record_type(Node), WAVE_PLANS + PASS + 1)]
    listed: int
    # Each plan is its squares and its cover. One reply may lead to each plan once for each square.
    plans: Annotated[Array, array_of("u8", WAVE_PLANS + (MAX_PLAN_SIZE + 1) * _MOST_LISTED, 2)]
    # The node in hand is the last that was begun.
    begun: int
    untried: Bits
    must_pass: bool
    my_squares: Bits  # where my next move must be to matter
    filed: Annotated[Array, array_of("i4", PASS + 1, 2)]  # by that move: where its plans start and end
    filed_plans: Annotated[Array, array_of("u8", (PASS + 1) * _MOST_LISTED, 2)]


class SearchState(Protocol):
    """The fields of a SEARCH_STATE record, declared once for both NumPy and the type checker."""

    switches: int
    nodes: int
    descend_after: int  # the nodes of a question after which its proof goes on in rounds
    stop: int  # go back to Python once `nodes` reaches this
    subtree: int  # the subtree in hand
    last_question: int  # start no subtree of a later question
    passes: bool
    empties_are_mine: bool
    counting: bool
    is_hasty: bool  # it may miss lines, and so proves nothing
    best: int  # only lines above this matter
    lines: int  # when counting: the lines found above `best`
    table_bits: int
    table_from: int  # positions with fewer plies left stay out of the table
    line_plies: int  # the plies of the whole question
    # In the depth-first stack, lines and frames are indexed by the plies that are left.
    top: int
    plies: int  # of the frame in hand
    path: Annotated[Array, array_of("u1", _DEPTH)]
    best_path: Annotated[Array, array_of("u1", _DEPTH)]
    mine: Annotated[Array, array_of("u8", _DEPTH)]
    theirs: Annotated[Array, array_of("u8", _DEPTH)]
    untried: Annotated[Array, array_of("u8", _DEPTH)]
    must_pass: Annotated[Array, array_of("u1", _DEPTH)]
    ceiling: Annotated[Array, array_of("i8", _DEPTH)]
    lines_before: Annotated[Array, array_of("i8", _DEPTH)]
    # The waves go on from a position below the stack. Plans last for MAX_PLAN_SIZE turns or squares, and the
    # wave after the last is made too, though it stays empty.
    wave: int  # the one in hand, or NO_WAVE
    waves_made: int
    most_empties: int  # the most empty squares of any node in the waves
    ceiling_of_waves: int
    waves: Annotated[Array, array_of(record_type(Wave), MAX_PLAN_SIZE + 3)]
    # These fields serve the last turns.
    discs_at_the_end: int
    replies: Annotated[Array, array_of("u8", 64, 3)]  # each reply's square, and both sides' discs after it
    first_flips: Annotated[Array, array_of("i1", 64)]
    # These fields serve the listing of plans.
    listing_stop: int
    gain: Annotated[Array, array_of("i1", MAX_PLAN_SIZE + 1, 64)]
    # For each row and each set of discs on it, this says how many of them each square's star covers.
    star_counts: Annotated[Array, array_of("i1", 8, 256, 64)]
    proposed: int
    proposals: Annotated[Array, array_of("u8", MAX_PLANS + 1, 2)]  # squares and cover
    proposal_at: Annotated[Array, array_of("u2", 1 << PROPOSAL_BITS)]  # by a hash of the squares
    out_of_reach: Annotated[Array, array_of("u8", 64)]
    # A trial is a plan that waits for the loose game.
    waiting: int
    trials: Annotated[Array, array_of("u8", 7, LANES)]  # sliced_game.py names the rows
    sliced: Annotated[Array, array_of("u8", 8, LANES)]
    playable: Annotated[Array, array_of("u8", 2, 1)]  # the squares of all trials together: theirs, then mine
    trial_node: Annotated[Array, array_of("i4", LANES)]
    trial_discs: Annotated[Array, array_of("i4", LANES)]
    trial_limit: Annotated[Array, array_of("i4", LANES)]  # the value left after the losses on the rim
    has_passed: Annotated[Array, array_of("u1", LANES)]
    passed: Annotated[Array, array_of("u1", LANES)]  # the indices of the trials that have passed
    # The edge tables are indexed by an edge's state.
    plan_loss: Annotated[Array, array_of("u1", ENDINGS, _EDGE_STATES)]
    least_loss: Annotated[Array, array_of("u1", ENDINGS, _EDGE_STATES)]  # under the best plan
    edge_effort: Annotated[Array, array_of("u1", _EDGE_STATES)]  # my moves in that plan, in halves
    # These fields serve the beam search.
    beam_top: int
    beam_plies: int  # 0 when no beam search is under way
    searched_plies: int
    beam_nodes: int
    width: int
    size: int
    cursor: int
    made: int
    cutoff: int
    salt: Bits
    histogram: Annotated[Array, array_of("i4", EVALUATIONS)]
    beam: Annotated[Array, array_of("u8", MAX_WIDTH, 2)]
    children: Annotated[Array, array_of("u8", _MOST_CHILDREN, 2)]
    evaluation: Annotated[Array, array_of("i2", _MOST_CHILDREN)]
    origin: Annotated[Array, array_of("u4", _MOST_CHILDREN)]
    met: Annotated[Array, array_of("u8", 16 * MAX_WIDTH)]
    trail: Annotated[Array, array_of("u4", _DEPTH * MAX_WIDTH)]
    table: Annotated[Array, array_of("u8", 1 << TABLE_BITS, 3)]


SEARCH_STATE = record_type(SearchState)


@inlined
def value_of(work: SearchState, mine: Bits, theirs: Bits) -> int:
    """Return the value of a line that ends in this position."""
    return 64 - count(theirs) if work.empties_are_mine else count(mine)


@inlined
def full_value(work: SearchState, discs: int) -> int:
    """Return the value of a line that ends with `discs` discs on the board, if they keep none."""
    return 64 if work.empties_are_mine else min(discs, 64)


@inlined
def spare_squares(work: SearchState, discs: int) -> int:
    """Return how many squares may stay empty at no cost, in a line that is worth at most `discs`."""
    return 64 if work.empties_are_mine else 64 - discs


@inlined
def score(work: SearchState, value: int) -> None:
    """Keep or count the whole line in `work.path`, which is worth `value`, if it beats the best."""
    if value <= work.best:
        return
    if work.counting:
        work.lines += 1
        return
    work.best = value
    for plies in range(work.line_plies + 1):
        work.best_path[plies] = work.path[plies]


@compiled
def keep_best_line(work: SearchState, question: Any, first_move: int) -> None:
    question.lower[first_move] = max(question.lower[first_move], work.best)
    if work.best > question.best:
        question.best = work.best
        question.line[0] = first_move
        for ply in range(1, question.plies):
            question.line[ply] = work.best_path[question.plies - ply]
