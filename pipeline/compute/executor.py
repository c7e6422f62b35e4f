"""Where tasks run."""

import enum
from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

# The driver submits and collects by turns, up to this many in a turn. So no backlog keeps workers idle.
TASKS_IN_A_TURN = 32


class Lost(enum.Enum):
    """In place of a task's result."""

    WORKER = enum.auto()  # it died, or its node did
    MEMORY = enum.auto()  # Ray killed it to free memory, which says nothing about the task
    KEYS = enum.auto()  # its keys for S3 expired, and there are new ones


class Task(NamedTuple):
    tag: Any  # which comes back with the result
    function: Callable[..., Any]
    arguments: tuple[Any, ...]


class Executor(Protocol):
    @property
    def workers(self) -> int:
        """How many tasks should be out at once."""

    @property
    def busy(self) -> int:
        """Tasks submitted and not yet collected."""

    def submit(self, stage: str, task: Task) -> None: ...

    def collect(self, wait: bool = True) -> list[tuple[Any, Any]]:
        """The tags and results of tasks that have ended, after a short wait at most."""

    def want(self, cpus: int) -> None:
        """Say how many CPUs the work that is left could use."""

    def cancel(self) -> None: ...


class InProcess:
    """For work that is over sooner than Ray could start."""

    workers = 1

    def __init__(self) -> None:
        self._waiting: list[Task] = []

    @property
    def busy(self) -> int:
        return len(self._waiting)

    def submit(self, stage: str, task: Task) -> None:
        self._waiting.append(task)

    def collect(self, wait: bool = True) -> list[tuple[Any, Any]]:
        tag, function, arguments = self._waiting.pop(0)
        return [(tag, function(*arguments))]

    def want(self, cpus: int) -> None:
        pass

    def cancel(self) -> None:
        self._waiting.clear()
