"""Where tasks run."""

import enum
from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

# The driver submits at most this many tasks, then collects as many, so that no backlog keeps workers idle.
TASKS_AT_A_TIME = 32


class Lost(enum.Enum):
    """The reason why a task has no result. It comes back in the result's place."""

    WORKER = "a worker died, or its node did"
    MEMORY = "a worker was killed for lack of memory"  # That says nothing about the task.
    KEYS = "the keys for S3 expired, and there are new ones"


class Task(NamedTuple):
    tag: Any  # It comes back with the result.
    function: Callable[..., Any]
    arguments: tuple[Any, ...]


class Executor(Protocol):
    @property
    def workers(self) -> int:
        """How many tasks should be out at once."""

    @property
    def busy(self) -> int:
        """The number of tasks that were submitted and are not yet collected."""

    def submit(self, stage: str, task: Task) -> None: ...

    def collect(self, wait: bool = True) -> list[tuple[Any, Any]]:
        """Return the tags and results of the tasks that have ended, after a short wait at most."""

    def want(self, cpus: int) -> None:
        """Say how many CPUs the work that is left could use."""

    def cancel(self) -> None: ...


class InProcess:
    """An executor that runs tasks in this process, for work that is over sooner than Ray could start."""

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
