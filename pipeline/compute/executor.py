"""Where tasks run."""

import enum
from collections.abc import Callable
from typing import Any, Protocol


class Lost(enum.Enum):
    """In place of a task's result."""

    WORKER = enum.auto()  # it died, or its node did
    MEMORY = enum.auto()  # Ray killed it to free memory, which says nothing about the task
    KEYS = enum.auto()  # its keys for S3 expired, and there are new ones


class Executor(Protocol):
    @property
    def workers(self) -> int:
        """How many tasks should be out at once."""

    @property
    def busy(self) -> int:
        """Tasks submitted and not yet collected."""

    def submit(self, tag: Any, stage: str, function: Callable[..., Any], *arguments: Any) -> None: ...

    def collect(self, wait: bool = True) -> list[tuple[Any, Any]]:
        """The tag and the result of each task that has ended, after a short wait at most."""

    def want(self, cpus: int) -> None:
        """Say how many CPUs the work that is left could use."""

    def cancel(self) -> None: ...


class InProcess:
    """For work that is over sooner than Ray could start."""

    workers = 1

    def __init__(self) -> None:
        self._waiting: list[tuple[Any, Callable[..., Any], tuple[Any, ...]]] = []

    @property
    def busy(self) -> int:
        return len(self._waiting)

    def submit(self, tag: Any, stage: str, function: Callable[..., Any], *arguments: Any) -> None:
        self._waiting.append((tag, function, arguments))

    def collect(self, wait: bool = True) -> list[tuple[Any, Any]]:
        tag, function, arguments = self._waiting.pop(0)
        return [(tag, function(*arguments))]

    def want(self, cpus: int) -> None:
        pass

    def cancel(self) -> None:
        self._waiting.clear()
