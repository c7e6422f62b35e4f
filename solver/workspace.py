"""All the memory that a search uses, as one record: compiled code then passes a single pointer around."""

from typing import Any

import numpy as np

from solver.jit import inlined
from solver.questions import MAX_PLIES

Workspace = Any  # a WORKSPACE record; Numba reads its fields as attributes

# Each way of saving work has a switch, so that tests and benchmarks can show what it does.
BEAM, STABLE, COVER, TABLE, LAST_PLIES = (1 << switch for switch in range(5))
SWITCHES = {"beam": BEAM, "stable": STABLE, "cover": COVER, "table": TABLE, "last plies": LAST_PLIES}
ALL_SWITCHES = sum(SWITCHES.values())

TABLE_BITS = 21
MAX_WIDTH = 1 << 16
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
        # The depth-first stack. Lines and frames are indexed by the plies that are left.
        ("top", "i8"),
        ("plies", "i8"),  # above `top` when the stack is empty
        ("path", "u1", _DEPTH),
        ("best_path", "u1", _DEPTH),
        ("spare_path", "u1", _DEPTH),
        ("mine", "u8", _DEPTH),
        ("theirs", "u8", _DEPTH),
        ("untried", "u8", _DEPTH),
        ("must_pass", "u1", _DEPTH),
        ("my_squares", "u8", _DEPTH),  # where my next move must be to matter
        ("ceiling", "i8", _DEPTH),
        ("lines_before", "i8", _DEPTH),
        ("gain", "i8", (4, 64)),
        ("partners", "u8", 64),
        # The beam search.
        ("beam_top", "i8"),
        ("beam_plies", "i8"),  # 0 when no beam search is under way
        ("width", "i8"),
        ("size", "i8"),
        ("cursor", "i8"),
        ("made", "i8"),
        ("cutoff", "i8"),
        ("histogram", "i8", 1024),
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
