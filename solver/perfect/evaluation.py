"""A guess at a position's score. It only decides what is tried first, so it need not be right.

It is the sum of the patterns' weights. benchmarks/fit_perfect.py finds them.
"""

from importlib import resources

import numpy as np
from numpy.typing import NDArray

from ..intrinsics import Bits, count, signed
from ..jit import compiled, inlined
from .patterns import BY_EMPTIES, BY_MOVES, FIRST_WEIGHT, LANES, PATTERNS, STAGES
from .state import MAX_SCORE, PerfectState

PER_DISC = 16  # An evaluation is this many times finer than a score.
INFINITY = 2 * MAX_SCORE * PER_DISC  # beyond every evaluation
FIRST_STAGE_FROM, EMPTIES_PER_STAGE = 7, 4
WEIGHTS_FILE = resources.files(__package__) / "weights.npz"
_BYTE = Bits(0xFF)


def fitted_weights() -> NDArray[np.int8]:
    with WEIGHTS_FILE.open("rb") as file:
        return np.asarray(np.load(file)["weights"], np.int8)


@inlined
def stage_of(empties: int) -> int:
    """Return the stage of the game, which decides the weights that apply."""
    return min(max(empties - FIRST_STAGE_FROM, 0) // EMPTIES_PER_STAGE, STAGES - 1)


@inlined
def find_states(work: PerfectState, mover: Bits, other: Bits) -> None:
    """Write each pattern's state into `work.states`. A digit is 1 for the mover's disc, 2 for the other's."""
    occupied = mover | other
    for lane in range(LANES):
        state = np.uint16(0)
        for row in range(8):
            state += work.digits[row, (occupied >> Bits(8 * row)) & _BYTE, lane]
            state += work.digits[row, (other >> Bits(8 * row)) & _BYTE, lane]
        work.states[lane] = state


@inlined
def threshold(alpha: int) -> int:
    """Return the evaluation that lies midway between a score of alpha and the next."""
    return PER_DISC * alpha + PER_DISC // 2


@compiled
def evaluate(work: PerfectState, mover: Bits, other: Bits, legal: Bits) -> int:
    empties = count(~(mover | other))
    weights = work.weights[stage_of(empties)]
    find_states(work, mover, other)
    total = signed(weights[BY_MOVES + count(legal)]) + signed(weights[BY_EMPTIES + empties])
    for pattern in range(PATTERNS):
        total += weights[FIRST_WEIGHT[pattern] + work.states[pattern]]
    return total
