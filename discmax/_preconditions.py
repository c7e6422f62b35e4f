"""Name what would otherwise make the import fail obscurely."""

import sys
from importlib.util import find_spec
from pathlib import Path

# A script's own folder comes first on Python's path, where its pipeline.py or solver.py would hide ours.
for _name in ("pipeline", "solver"):
    _spec, _ours = find_spec(_name), Path(__file__).parent.with_name(_name) / "__init__.py"
    if _spec and _spec.origin and Path(_spec.origin).resolve() != _ours.resolve():
        raise ImportError(
            f"{_spec.origin} shadows discmax's own package `{_name}`. Rename it, and start Python again."
        )
if sys.platform == "win32":
    from pipeline.errors import ON_WINDOWS

    raise ImportError(ON_WINDOWS)
