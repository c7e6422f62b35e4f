"""Check knowledge that comes from where it could have been damaged."""

import numpy as np
from numpy.typing import NDArray

from ..cooperative import soundness as cooperative
from ..questions.records import MAX_N, NO_LINE, Questions, pose_discs


def sound(questions: Questions) -> NDArray[np.bool_]:
    """Say whether each line is a wipe-out at its N. That no smaller N will do cannot be checked."""
    has_line = questions["best"] > NO_LINE
    n = np.where(has_line, MAX_N - questions["best"].astype(np.int64), 1)
    plies = np.maximum(2 * n - questions["plies"] % 2, 1)
    steps = pose_discs(questions["mine"], questions["theirs"], plies, questions["passes"])
    steps["line"], steps["best"] = questions["line"], np.where(has_line, 64, NO_LINE)
    steps["empties_are_mine"] = True  # Then only a wipe-out is worth 64.
    bounds_fit = ~has_line | ((questions["best"] <= questions["upper"].max(axis=1)) & (n >= 1))
    return np.asarray(cooperative.sound(steps) & bounds_fit)
