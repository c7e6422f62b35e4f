"""Make many independent calls of one function on whatever workers there are."""

import math
from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

from ..support.errors import Failed
from .executor import TASKS_AT_A_TIME, Executor, Lost, Task

R = TypeVar("R")

MAX_ATTEMPTS = 4  # A task is given up once it has cost this many workers.
_WORKERS_PER_CALL = 128  # On a larger cluster a task is several calls, or the driver could not keep up.


def _call_each(function: Callable[..., R], calls: Sequence[tuple[Any, ...]]) -> list[R]:
    return [function(*arguments) for arguments in calls]


class TaskMap:
    """The calls of one stage. Each must be safe to repeat."""

    def __init__(self, stage: str, function: Callable[..., Any], calls: Sequence[tuple[Any, ...]]) -> None:
        self._stage, self._function, self._calls = stage, function, calls
        self._waiting = deque(range(len(calls)))
        self._failures = Counter[int]()
        self.results: dict[int, Any] = {}

    @property
    def finished(self) -> bool:
        return len(self.results) == len(self._calls)

    def step(self, executor: Executor) -> Iterator[Any]:
        """Hand out work, and yield the results that have come."""
        workers = executor.workers
        calls_each = min(math.ceil(workers / _WORKERS_PER_CALL), math.ceil(len(self._calls) / workers))
        tasks_left = math.ceil(len(self._waiting) / calls_each)
        for _ in range(min(tasks_left, workers - executor.busy, TASKS_AT_A_TIME)):
            executor.submit(self._stage, self._next_task(calls_each))
        executor.want(len(self._calls) - len(self.results))
        for numbers, results in executor.collect(wait=not self._waiting or executor.busy >= workers):
            if isinstance(results, Lost):
                self._take_back(numbers, results)
            else:
                self.results.update(zip(numbers, results, strict=True))
                yield from results

    def _next_task(self, most_calls: int) -> Task:
        numbers = [self._waiting.popleft() for _ in range(min(most_calls, len(self._waiting)))]
        return Task(numbers, _call_each, (self._function, [self._calls[at] for at in numbers]))

    def _take_back(self, numbers: list[int], cause: Lost) -> None:
        self._waiting.extend(numbers)
        if cause is Lost.WORKER:
            self._failures.update(numbers)
        if any(self._failures[number] >= MAX_ATTEMPTS for number in numbers):
            raise Failed(
                f"the workers keep dying in the stage `{self._stage}`; Ray's logs on the nodes may say why"
            )
