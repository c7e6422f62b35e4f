"""The most Othello discs that a player can have after its Nth move, with both sides cooperating.

Each name is imported when it is first used, so that no caller waits for a library that it does not need.
"""

import sys
from importlib import import_module
from typing import TYPE_CHECKING, Any

from .pipeline.support.errors import ON_WINDOWS, Failed, Refused, Stopped
from .pipeline.support.version import __version__

if TYPE_CHECKING:
    from .pipeline.api.run import estimate, run
    from .pipeline.api.solve import solve
    from .pipeline.api.solve_many import move_values, solve_many
    from .pipeline.api.status import status
    from .pipeline.job.estimate import Estimate
    from .pipeline.job.summary import Summary
    from .pipeline.kinds.answers import Answer
    from .pipeline.tables.status import RunStatus
    from .pipeline.views.diagram.show import Diagram, diagram, show

__all__ = [
    "Answer",
    "Diagram",
    "Estimate",
    "Failed",
    "Refused",
    "RunStatus",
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
    "status",
]

_MODULE_OF = {
    "Answer": "kinds.answers",
    "Diagram": "views.diagram.show",
    "Estimate": "job.estimate",
    "RunStatus": "tables.status",
    "Summary": "job.summary",
    "diagram": "views.diagram.show",
    "estimate": "api.run",
    "move_values": "api.solve_many",
    "run": "api.run",
    "show": "views.diagram.show",
    "solve": "api.solve",
    "solve_many": "api.solve_many",
    "status": "api.status",
}


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})


# A type checker that saw this function would accept any misspelt name.
if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _MODULE_OF:
            raise AttributeError(f"module 'discmax' has no attribute {name!r}")
        if sys.platform == "win32":
            raise ImportError(ON_WINDOWS)
        globals()[name] = getattr(import_module(f".pipeline.{_MODULE_OF[name]}", __name__), name)
        return globals()[name]
