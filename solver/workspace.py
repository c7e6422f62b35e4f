"""All the memory that a search uses, as one record: compiled code then passes a single pointer around."""

from typing import Any

import numpy as np

from solver.bitboard import PASS
from solver.jit import inlined
from solver.questions import MAX_PLIES

Workspace = Any  # a WORKSPACE record; Numba reads its fields as attributes

# Each way of saving work has a switch, so that tests and benchmarks can show what it does.
BEAM, STABLE, EDGE_TABLES, PLANS, REACH, TABLE = (1 << switch for switch in range(6))
SWITCHES = {
    "beam": BEAM,
    "stable": STABLE,
    "edges": EDGE_TABLES,
    "plans": PLANS,
    "reach": REACH,
    "table": TABLE,
}
ALL_SWITCHES = sum(SWITCHES.values())

# A searcher has two workspaces, so that a beam search can run while a proof is paused.
PROVER, SCOUT = 0, 1

TABLE_BITS = 21
SCOUT_TABLE_BITS = 16
MAX_WIDTH = 1 << 16
PROMISES = 4096
MAX_PLAN_SIZE = 8
MAX_PLANS = 4096  # a position with more leaves the listing to the positions below it
# The edge tables tell apart 0, 1 or 2 spare squares under each pass rule, and "more".
SPARES = 3
ENDINGS = 2 * SPARES + 1
_DEPTH = MAX_PLIES + 1

WORKSPACE = np.dtype(
    [
        ("switches", "i8"),
        ("nodes", "i8"),
        ("stop", "i8"),  # go back to Python once `nodes` reaches this
        ("piece", "i8"),  # the piece in hand
        ("last_question", "i8"),  # start no piece of a later question
        ("passes", "?"),
        ("counting", "?"),
        ("best", "i8"),  # only lines above this matter
        ("lines", "i8"),  # when counting: the lines found above `best`
        ("table_bits", "i8"),
        ("table_from", "i8"),  # positions with fewer plies left stay out of the table
        # The depth-first stack. Lines and frames are indexed by the plies that are left.
        ("top", "i8"),
        ("plies", "i8"),  # above `top` when the stack is empty
        ("path", "u1", _DEPTH),
        ("best_path", "u1", _DEPTH),
        ("mine", "u8", _DEPTH),
        ("theirs", "u8", _DEPTH),
        ("untried", "u8", _DEPTH),
        ("must_pass", "u1", _DEPTH),
        ("my_squares", "u8", _DEPTH),  # where my next move must be to matter
        ("ceiling", "i8", _DEPTH),
        ("lines_before", "i8", _DEPTH),
        ("planned", "u1", _DEPTH),
        # Plans, and the position that they are judged in.
        ("targets", "u8"),
        ("empty", "u8"),
        ("edges", "u8"),
        ("discs_without_mine", "i8"),  # on the board at the end, if I placed no more
        ("listed", "i8"),
        ("listing_stop", "i8"),
        ("gain", "i1", (MAX_PLAN_SIZE + 1, 64)),
        ("star_counts", "i1", (8, 256, 64)),  # by row and its discs: how many of them each star covers
        ("filed", "i4", (_DEPTH, PASS + 1, 2)),
        ("out_of_reach", "u8", 64),
        # Plans last for MAX_PLAN_SIZE turns or squares. Each turn has its list, and one for each move.
        ("plans", "u8", ((MAX_PLAN_SIZE + 2) * (PASS + 2) * (MAX_PLANS + 64), 3)),
        # The edge tables, by edge state.
        ("plan_loss", "u1", (ENDINGS, 1 << 16)),
        ("least_loss", "u1", (ENDINGS, 1 << 16)),  # under the best plan
        ("edge_effort", "u1", 1 << 16),  # my moves in that plan, in halves
        # The beam search.
        ("beam_top", "i8"),
        ("beam_plies", "i8"),  # 0 when no beam search is under way
        ("exact_plies", "i8"),
        ("beam_nodes", "i8"),
        ("width", "i8"),
        ("size", "i8"),
        ("cursor", "i8"),
        ("made", "i8"),
        ("cutoff", "i8"),
        ("salt", "u8"),
        ("histogram", "i4", PROMISES),
        ("beam", "u8", (MAX_WIDTH, 2)),
        ("children", "u8", (2 * MAX_WIDTH + 64, 2)),
        ("promise", "i2", 2 * MAX_WIDTH + 64),
        ("origin", "u4", 2 * MAX_WIDTH + 64),
        ("met", "u8", 16 * MAX_WIDTH),
        ("trail", "u4", _DEPTH * MAX_WIDTH),
        ("table", "u8", (1 << TABLE_BITS, 3)),
    ],
    align=True,
)


@inlined
def score(work: Workspace, value: int) -> None:
    """`work.path` is a whole line, and worth `value`."""
    if value <= work.best:
        return
    if work.counting:
        work.lines += 1
        return
    work.best = value
    for plies in range(_DEPTH):
        work.best_path[plies] = work.path[plies]
