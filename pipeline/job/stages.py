"""Run the tasks of one stage, in this process or on Ray, showing progress and heeding signals."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from pipeline.compute.pool import WorkerPool
from pipeline.job.workspace import TaskContext
from pipeline.progress import Progress
from solver.cooperative.searcher import compile_for_others

R = TypeVar("R")

_TITLES = {
    "read": "Reading the input",
    "recall": "Reading the old tables",
    "match": "Looking up answers",
    "salvage": "Checking stored answers",
    "gather": "Gathering answers",
    "write": "Writing the tables",
    "sample": "Drawing a sample",
}


class Stages:
    def __init__(
        self, workspace: TaskContext, pool: WorkerPool, progress: Progress, check: Callable[[], None]
    ) -> None:
        self.workspace, self.pool, self.progress = workspace, pool, progress
        self.check = check  # raises if the run must end
        self.is_large = False

    def expect(self, rows: int) -> None:
        """The job has at least this many rows to deal with."""
        self.is_large |= rows > self.workspace.sizes.small_job

    def go_on_ray(self) -> None:
        if not self.pool.is_on_ray:
            compile_for_others()
            self.pool.go_on_ray()

    def map(
        self,
        stage: str,
        function: Callable[..., R],
        calls: Sequence[tuple[Any, ...]],
        on_result: Callable[[R], None] = lambda _: None,
    ) -> list[R]:
        """`function` takes the workspace, and then the arguments of a call."""
        done = 0

        def tick(results: list[R]) -> bool:
            nonlocal done
            for result in results:
                on_result(result)
            done += len(results)
            self.check()
            self.progress.show(_TITLES[stage], done, len(calls), "step")
            if self.is_large and done < len(calls):
                self.go_on_ray()
            return self.is_large

        return self.pool.map(stage, function, [(self.workspace, *call) for call in calls], tick)
