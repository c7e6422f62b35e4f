"""The batch job: folders of boards in, Parquet tables out."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from pipeline.errors import Failed, Refused, Stopped

if TYPE_CHECKING:
    from pipeline.commands.run import estimate, run
    from pipeline.views.show import diagram, show

__all__ = ["Failed", "Refused", "Stopped", "diagram", "estimate", "run", "show"]
__version__ = "0.3.0"

# Imported on first use: `discmax solve` starts faster without pandas.
_HOMES = {
    "estimate": "pipeline.commands.run",
    "run": "pipeline.commands.run",
    "show": "pipeline.views.show",
    "diagram": "pipeline.views.show",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'pipeline' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
