"""What a Ray worker does with a task."""

import hashlib
import pickle
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from pipeline.compute.relay import Relayed
from pipeline.errors import Failed, Refused
from pipeline.storage.path import reached_through

# Found without importing them, since `verify` must not load the solver.
PACKAGES = [
    Path(spec.origin).parent for spec in map(find_spec, ("pipeline", "solver")) if spec and spec.origin
]
_SOURCES = (source.read_bytes() for package in PACKAGES for source in sorted(package.rglob("*.py")))
VERSION = hashlib.sha256(b"".join(_SOURCES)).hexdigest()


def work(drivers_version: str, relay: Any, s3_access: Any, call: bytes) -> bytes:
    """The result, or an error for the driver to raise. `call` is opened only by the code that made it."""
    if drivers_version != VERSION:
        raise RuntimeError(
            "it has another version of discmax than the driver; install the same one everywhere"
        )
    function, arguments = pickle.loads(call)
    try:
        with reached_through(relay and Relayed(relay), s3_access):
            result = function(*arguments)
    except (Refused, Failed, OSError) as error:
        result = error
    return pickle.dumps(result, pickle.HIGHEST_PROTOCOL)  # left to Ray, its arrays would arrive read-only
