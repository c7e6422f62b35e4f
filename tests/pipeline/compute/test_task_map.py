"""A stage's calls are packed into tasks, and lost ones are sent again."""

import pytest

from discmax.pipeline.compute.executor import InProcess, Lost
from discmax.pipeline.compute.task_map import TaskMap


class Recorder(InProcess):
    """Any number of workers, whose tasks all end at the next look."""

    def __init__(self, workers, lost=()):
        super().__init__()
        self.workers, self.tasks, self.most_busy, self._lost = workers, 0, 0, set(lost)

    def submit(self, stage, task):
        super().submit(stage, task)
        self.tasks += 1
        self.most_busy = max(self.most_busy, self.busy)

    def collect(self, wait=True):
        ended = [InProcess.collect(self)[0] for _ in range(self.busy)]
        lost, self._lost = self._lost, set()
        return [(numbers, Lost.WORKER if lost & set(numbers) else results) for numbers, results in ended]


@pytest.mark.parametrize(
    ("workers", "calls", "tasks_sent"), [(1000, 3815, 954), (100, 100, 100), (2, 100, 100)]
)
def test_only_a_large_cluster_gets_several_calls_in_a_task(workers, calls, tasks_sent):
    tasks, executor = TaskMap("test", str, [(at,) for at in range(calls)]), Recorder(workers)
    while not tasks.finished:
        list(tasks.step(executor))
    assert tasks.results == {at: str(at) for at in range(calls)}
    assert executor.tasks == tasks_sent
    assert executor.most_busy <= workers


def test_only_the_lost_tasks_go_out_again():
    tasks, executor = TaskMap("test", str, [(at,) for at in range(100)]), Recorder(100, lost=[3, 17])
    while not tasks.finished:
        list(tasks.step(executor))
    assert executor.tasks == 102
    assert len(tasks.results) == 100
