"""Where tasks run."""

from typing import Protocol

from pipeline.compute.scheduler import Assignment
from pipeline.compute.worker import work
from solver.jit import SOURCE_DIGEST
from solver.search import Task


class Executor(Protocol):
    @property
    def workers(self) -> int: ...

    @property
    def busy(self) -> int:
        """Tasks submitted and not yet collected."""

    def submit(self, assignment: Assignment) -> None: ...

    def collect(self) -> list[tuple[Assignment, Task | None]]:
        """The tasks that have ended, after a short wait at most; None for one whose worker was lost."""


class InProcess:
    """For a job that is over sooner than Ray could start."""

    workers = 1

    def __init__(self) -> None:
        self._waiting: list[Assignment] = []

    @property
    def busy(self) -> int:
        return len(self._waiting)

    def submit(self, assignment: Assignment) -> None:
        self._waiting.append(assignment)

    def collect(self) -> list[tuple[Assignment, Task | None]]:
        assignment = self._waiting.pop(0)
        return [(assignment, work(assignment.task, SOURCE_DIGEST))]
