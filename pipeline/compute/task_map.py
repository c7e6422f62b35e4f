"""Make many independent calls of one function on whatever workers there are."""

from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

from pipeline.compute.executor import Executor, Lost
from pipeline.errors import Failed

R = TypeVar("R")

MAX_ATTEMPTS = 4  # at one task, each of which cost a worker
SUBMITTED_AT_ONCE = 32  # before looking at results again
_WORKERS_PER_CALL = 128  # on a larger cluster, a task is several calls, or the driver could not keep up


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
        size = min(-(-workers // _WORKERS_PER_CALL), -(-len(self._calls) // workers))
        for _ in range(min(workers - executor.busy, -(-len(self._waiting) // size), SUBMITTED_AT_ONCE)):
            numbers = [self._waiting.popleft() for _ in range(min(size, len(self._waiting)))]
            executor.submit(
                numbers, self._stage, _call_each, self._function, [self._calls[at] for at in numbers]
            )
        executor.want(len(self._calls) - len(self.results))
        for numbers, results in executor.collect(wait=not self._waiting or executor.busy >= workers):
            if isinstance(results, Lost):
                self._take_back(numbers, results)
            else:
                self.results.update(zip(numbers, results, strict=True))
                yield from results

    def _take_back(self, numbers: list[int], cause: Lost) -> None:
        self._waiting.extend(numbers)
        self._failures.update(numbers if cause is Lost.WORKER else ())
        if any(self._failures[number] >= MAX_ATTEMPTS for number in numbers):
            raise Failed(f"the workers keep dying in the stage `{self._stage}`; check the nodes' memory")
