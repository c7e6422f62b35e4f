"""Convert between a wipe-out question as the search keeps it and as it was asked.

As asked, the question has the N that its answer is about. Its bounds then give only the status: both are 64
for a wipe-out, and NO_LINE for none.
"""

import numpy as np

from ..questions.columns import Facts, Keys, Ragged
from ..questions.records import MAX_N, NO_LINE, Goal
from ..rules.bitboard import PASS
from .steps import first_open


def as_asked(keys: Keys, facts: Facts, goal: Goal) -> tuple[Keys, Facts]:
    keys = keys._replace(n=first_open(facts.upper, goal).astype(np.uint8))
    has_none = facts.upper <= goal.floor
    is_exact = (facts.lower == facts.upper) & ~has_none
    return keys, facts._replace(
        lower=np.where(is_exact, 64, NO_LINE).astype(np.int8),
        upper=np.where(has_none, NO_LINE, 64).astype(np.int8),
        line=facts.line.resized(keys.plies * is_exact, PASS),
        moves=Ragged.of(np.zeros(len(is_exact), int), []),
    )


def as_stored(keys: Keys, facts: Facts) -> Facts:
    """Return the facts as the search keeps them, given `keys` and `facts` as they were asked."""
    value, is_exact = MAX_N - keys.n.astype(np.int8), facts.lower == 64
    plies = keys._replace(n=np.full_like(keys.n, MAX_N)).plies
    return facts._replace(
        lower=np.where(is_exact, value, NO_LINE).astype(np.int8),
        upper=np.where(facts.upper == NO_LINE, value - 1, value).astype(np.int8),
        line=facts.line.resized(plies * is_exact, PASS),
    )
