"""What a Ray worker does with a task, and how its result is fetched."""

import concurrent.futures
import functools
import hashlib
import pickle
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import ray
from ray import exceptions

from ..files.path import reached_through
from ..support.errors import Failed, Refused
from .executor import Lost
from .relay import Relayed

PACKAGE = Path(__file__).parents[2]
# In a checkout these two folders are links, which `rglob` would not enter from above.
_SOURCES = (
    source.read_bytes()
    for name in ("pipeline", "solver")
    for source in sorted((PACKAGE / name).rglob("*.py"))
)
VERSION = hashlib.sha256(b"".join(_SOURCES)).hexdigest()
_WORKER_LOST = (
    exceptions.WorkerCrashedError,
    exceptions.NodeDiedError,
    exceptions.LocalRayletDiedError,
    exceptions.ObjectLostError,
)
_SECONDS_TO_PLACE_A_CREW = 1.0

Outcome = bytes | Lost | Failed  # a task's pickled result, or why there is none
Reach = tuple[Any, Any]  # how a worker gets at files: the relay, and the access to S3


def start_crew(stage: str, reach: Reach, calls: Sequence[bytes]) -> Any:
    """Returns a reference for `outcomes_of`."""
    return _remote_work(stage).remote(VERSION, stage, reach, calls)


def outcomes_of(crew: Any, size: int) -> list[Outcome]:
    try:
        outcomes: list[Outcome] = ray.get(crew)
    except exceptions.OutOfMemoryError:
        return [Lost.MEMORY] * size
    except _WORKER_LOST:
        return [Lost.WORKER] * size
    except exceptions.RayError as error:
        return [_failure(error)] * size
    return outcomes


def _failure(error: Exception) -> Failed:
    if missing := re.search(r"No module named '(\w+)", str(error)):
        failure = Failed(f"a worker lacks the module {missing[1]}; install discmax on every node")
    else:
        last_line = str(error).strip().rpartition("\n")[2]
        failure = Failed(f"a worker failed: {last_line}")
    failure.add_note(str(error))  # the worker's traceback; a cause would not survive pickling
    return failure


@functools.cache
def _remote_work(stage: str) -> Any:
    """We retry, and count. Ray names a worker's process after its task."""
    options: Any = {"num_cpus": 1, "max_retries": 0, "name": f"work:{stage}"}
    return ray.remote(**options)(work)


def work(drivers_version: str, stage: str, reach: Reach, calls: Sequence[bytes]) -> list[Outcome]:
    """Lead a crew: make its first call, and hand on each of the others as a crew of one.

    Every release takes four arguments, so that any two get as far as comparing their versions.
    """
    if drivers_version != VERSION:
        raise RuntimeError(
            "it has another version of discmax than the driver; install the same one everywhere"
        )
    others: list[Any] = []
    try:
        others += (start_crew(stage, reach, [call]) for call in calls[1:])
        own = _make_call(calls[0], *reach)
        # `ray.get` lends out our CPU. A task that is still unplaced would go there, to a new process.
        concurrent.futures.wait([other.future() for other in others], _SECONDS_TO_PLACE_A_CREW)
        return [own, *(outcomes_of(other, 1)[0] for other in others)]
    except BaseException:
        for other in others:  # which the driver cannot reach once this task has ended
            ray.cancel(other)
        raise


def _make_call(call: bytes, relay: Any, s3_access: Any) -> bytes:
    """The result, or an error for the driver to raise."""
    function, arguments = pickle.loads(call)
    try:
        with reached_through(relay and Relayed(relay), s3_access):
            result = function(*arguments)
    except (Refused, Failed, OSError) as error:
        result = error
    return pickle.dumps(result, pickle.HIGHEST_PROTOCOL)  # left to Ray, its arrays would arrive read-only
