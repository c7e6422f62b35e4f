"""The most Othello discs that a player can have after its Nth move, with both sides cooperating."""

from discmax import _preconditions  # noqa: F401 (it must come first)
from pipeline import Failed, Refused, Stopped, __version__
from pipeline.commands.in_memory import Answer, move_values, solve, solve_many
from pipeline.commands.run import estimate, run
from pipeline.job.estimate import Estimate
from pipeline.job.summary import Summary
from pipeline.views.show import Diagram, diagram, show

__all__ = [
    "Answer",
    "Diagram",
    "Estimate",
    "Failed",
    "Refused",
    "Stopped",
    "Summary",
    "__version__",
    "diagram",
    "estimate",
    "move_values",
    "run",
    "show",
    "solve",
    "solve_many",
]
