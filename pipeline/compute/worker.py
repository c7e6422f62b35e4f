"""What a Ray worker does with a task."""

import pickle
from collections.abc import Mapping
from typing import Any

from pipeline.compute.relay import Relayed
from pipeline.errors import Failed, Refused
from pipeline.storage.place import reached_through
from solver.jit import SOURCE_DIGEST, source_digest

VERSION = SOURCE_DIGEST + source_digest("pipeline")


def work(drivers_version: str, relay: Any, aws_variables: Mapping[str, str], call: bytes) -> bytes:
    """The result, or an error for the driver to raise. `call` is opened only by the code that made it."""
    if drivers_version != VERSION:
        raise RuntimeError(
            "it has another version of discmax than the driver; install the same one everywhere"
        )
    function, arguments = pickle.loads(call)
    try:
        with reached_through(relay and Relayed(relay), aws_variables):
            result = function(*arguments)
    except (Refused, Failed, OSError) as error:
        result = error
    return pickle.dumps(result, pickle.HIGHEST_PROTOCOL)  # left to Ray, its arrays would arrive read-only
