"""What a Ray worker does with a task, and how its result is fetched."""

import functools
import hashlib
import pickle
import re
from pathlib import Path
from typing import Any

import ray
from ray import exceptions

from ..files.path import reached_through
from ..support.errors import Failed, Refused
from .executor import Lost
from .mailbox import reporting_to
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

Outcome = bytes | Lost | Failed  # a task's pickled result, or why there is none
Reach = tuple[Any, Any, str]  # a worker's relay to the disk, its access to S3, and the driver's mailbox


def start_task(stage: str, reach: Any, call: bytes) -> Any:
    """Submit a call to Ray, and return a reference for `outcome_of`. `reach` may be a reference too."""
    return _remote_work(stage).remote(VERSION, stage, reach, call)


def outcome_of(reference: Any) -> Outcome:
    try:
        result: bytes = ray.get(reference)
    except exceptions.OutOfMemoryError:
        return Lost.MEMORY
    except _WORKER_LOST:
        return Lost.WORKER
    except exceptions.RayError as error:
        return _failure(error)
    return result


def _failure(error: Exception) -> Failed:
    if missing := re.search(r"No module named '(\w+)", str(error)):
        failure = Failed(f"a worker lacks the module {missing[1]}; install discmax on every node")
    else:
        last_line = str(error).strip().rpartition("\n")[2]
        failure = Failed(f"a worker failed: {last_line}")
    failure.add_note(str(error))  # A note keeps the worker's traceback; a cause would not survive pickling.
    return failure


@functools.cache
def _remote_work(stage: str) -> Any:
    """Return the remote function for a stage, after which Ray names the worker's process.

    Ray does not retry it, because we do that ourselves and count the attempts.
    """
    options: Any = {"num_cpus": 1, "max_retries": 0, "name": f"work:{stage}"}
    return ray.remote(**options)(work)


def work(drivers_version: str, stage: str, reach: Reach, call: bytes) -> bytes:
    """Make the call, and return its result or an error for the driver to raise.

    Every release takes four arguments here, so that any two get as far as comparing their versions.
    """
    if drivers_version != VERSION:
        raise RuntimeError(
            "it has another version of discmax than the driver; install the same one everywhere"
        )
    relay, s3_access, mailbox = reach
    function, arguments = pickle.loads(call)
    try:
        with reached_through(relay and Relayed(relay), s3_access), reporting_to(mailbox):
            result = function(*arguments)
    except (Refused, Failed, OSError) as error:
        result = error
    # If Ray pickled the result, its arrays would arrive read-only.
    return pickle.dumps(result, pickle.HIGHEST_PROTOCOL)
