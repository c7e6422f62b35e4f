"""All the memory that a search uses, as one record: compiled code then passes a single pointer around."""

from typing import Annotated, Any, Protocol

from solver.intrinsics import Bits, count
from solver.jit import Array, array_of, compiled, inlined, record_type
from solver.questions.records import MAX_PLIES
from solver.rules.bitboard import PASS

# Each way of saving work has a switch, so that tests and benchmarks can show what it does.
BEAM, STABLE, EDGE_TABLES, PLANS, REACH, LOOSE_GAME, LAST_TURNS, TABLE, SHALLOW = (1 << at for at in range(9))
SWITCHES = {
    "beam": BEAM,
    "stable": STABLE,
    "edges": EDGE_TABLES,
    "plans": PLANS,
    "reach": REACH,
    "loose game": LOOSE_GAME,
    "last turns": LAST_TURNS,
    "table": TABLE,
    "shallow": SHALLOW,
}
ALL_SWITCHES = sum(SWITCHES.values())

# A searcher has two states, so that a beam search can run while a proof is paused.
PROOF_SEARCH, BEAM_SEARCH = 0, 1

TABLE_BITS = 21
BEAM_TABLE_BITS = 16
MAX_WIDTH = 1 << 16
EVALUATIONS = 4096
MAX_PLAN_SIZE = 8
MAX_PLANS = 4096  # a position with more leaves the listing to the positions below it
# The edge tables tell apart 0, 1 or 2 spare squares under each pass rule, and "more".
SPARES = 3
ENDINGS = 2 * SPARES + 1
_DEPTH = MAX_PLIES + 1
_EDGE_STATES = 1 << 16
_MOST_CHILDREN = 2 * MAX_WIDTH + 64


class SearchState(Protocol):
    """A record of SEARCH_STATE, whose fields compiled code reads as attributes. This declares both."""

    switches: int
    nodes: int
    descend_after: int  # nodes of a question
    stop: int  # go back to Python once `nodes` reaches this
    subtree: int  # the subtree in hand
    last_question: int  # start no subtree of a later question
    passes: bool
    empties_are_mine: bool
    counting: bool
    best: int  # only lines above this matter
    lines: int  # when counting: the lines found above `best`
    table_bits: int
    table_from: int  # positions with fewer plies left stay out of the table
    # The depth-first stack. Lines and frames are indexed by the plies that are left.
    top: int
    plies: int  # of the frame in hand
    path: Annotated[Array, array_of("u1", _DEPTH)]
    best_path: Annotated[Array, array_of("u1", _DEPTH)]
    mine: Annotated[Array, array_of("u8", _DEPTH)]
    theirs: Annotated[Array, array_of("u8", _DEPTH)]
    untried: Annotated[Array, array_of("u8", _DEPTH)]
    must_pass: Annotated[Array, array_of("u1", _DEPTH)]
    my_squares: Annotated[Array, array_of("u8", _DEPTH)]  # where my next move must be to matter
    ceiling: Annotated[Array, array_of("i8", _DEPTH)]
    lines_before: Annotated[Array, array_of("i8", _DEPTH)]
    planned: Annotated[Array, array_of("u1", _DEPTH)]
    # Plans.
    listed: int
    listing_stop: int
    their_squares: Bits  # where some plan just listed lets them play
    gain: Annotated[Array, array_of("i1", MAX_PLAN_SIZE + 1, 64)]
    # By row and its discs: how many of them each star covers.
    star_counts: Annotated[Array, array_of("i1", 8, 256, 64)]
    own_plans: Annotated[Array, array_of("i4", _DEPTH, 2)]  # where a frame's plans start and end
    filed: Annotated[Array, array_of("i4", _DEPTH, PASS + 1, 2)]
    out_of_reach: Annotated[Array, array_of("u8", 64)]
    # Plans last for MAX_PLAN_SIZE turns or squares. Each turn has its list, and one for each move.
    plans: Annotated[Array, array_of("u8", (MAX_PLAN_SIZE + 2) * (PASS + 2) * (MAX_PLANS + 64), 3)]
    # The edge tables, by edge state.
    plan_loss: Annotated[Array, array_of("u1", ENDINGS, _EDGE_STATES)]
    least_loss: Annotated[Array, array_of("u1", ENDINGS, _EDGE_STATES)]  # under the best plan
    edge_effort: Annotated[Array, array_of("u1", _EDGE_STATES)]  # my moves in that plan, in halves
    # The beam search.
    beam_top: int
    beam_plies: int  # 0 when no beam search is under way
    exact_plies: int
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
    """Of a line that ends here."""
    return 64 - count(theirs) if work.empties_are_mine else count(mine)


@inlined
def full_value(work: SearchState, discs: int) -> int:
    """Of a line that places discs up to so many, if they keep none."""
    return 64 if work.empties_are_mine else min(discs, 64)


@inlined
def spare_squares(work: SearchState, discs: int) -> int:
    """How many squares may stay empty at no cost, in a line that is worth at most `discs`."""
    return 64 if work.empties_are_mine else 64 - discs


@inlined
def score(work: SearchState, value: int) -> None:
    """`work.path` is a whole line, and worth `value`."""
    if value <= work.best:
        return
    if work.counting:
        work.lines += 1
        return
    work.best = value
    for plies in range(_DEPTH):
        work.best_path[plies] = work.path[plies]


@compiled
def keep_best_line(work: SearchState, question: Any, first_move: int) -> None:
    question.lower[first_move] = max(question.lower[first_move], work.best)
    if work.best > question.best:
        question.best = work.best
        question.line[0] = first_move
        for ply in range(1, question.plies):
            question.line[ply] = work.best_path[question.plies - ply]
