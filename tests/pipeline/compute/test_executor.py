import os
import time
from functools import partial

import psutil
import pytest

import discmax
from discmax.pipeline.compute.executor import Lost, Task
from discmax.pipeline.compute.pool import WorkerPool
from discmax.pipeline.support.interrupts import Interrupts
from tests.support.local_cluster import command_of
from tests.support.running import wait_until


def divide_by(number):
    return 1 / number


def die():
    os._exit(1)


def never_end(pid_file):
    pid_file.write_text(str(os.getpid()))
    while True:
        time.sleep(0.05)


def worker_that_wrote(pid_file):
    return psutil.Process(int(wait_until(lambda: pid_file.exists() and pid_file.read_text())))


def divisions(*numbers):
    return [partial(divide_by, number) for number in numbers]


class TestTheExecutor:
    @pytest.fixture(scope="class")
    @staticmethod
    def executor():
        pool = WorkerPool(2, None, [], Interrupts())
        try:
            yield pool.executor_for(is_search=True)
        finally:
            pool.stop_workers()

    @staticmethod
    def results(executor, calls):
        for at, call in enumerate(calls):
            executor.submit("test", Task(at, call, ()))
        assert executor.busy == len(calls)
        ended = {}
        while executor.busy:
            ended.update(executor.collect())
        return [ended[at] for at in range(len(calls))]

    def test_there_may_be_more_tasks_than_workers(self, executor):
        assert self.results(executor, divisions(1, 2, 4, 8, 16)) == [1, 0.5, 0.25, 0.125, 0.0625]

    def test_a_lost_worker_costs_only_its_own_task(self, executor):
        whole, quarter = divisions(1, 4)
        assert self.results(executor, [whole, die, quarter]) == [1, Lost.WORKER, 0.25]

    def test_a_fault_in_a_task_is_named(self, executor):
        with pytest.raises(discmax.Failed, match="a worker failed: ZeroDivisionError") as failure:
            self.results(executor, divisions(0))
        assert "in divide_by" in failure.value.__notes__[0]

    def test_cancelling_ends_a_running_task(self, executor, tmp_path):
        pid_file = tmp_path / "pid"
        executor.submit("test", Task(0, never_end, (pid_file,)))
        process = worker_that_wrote(pid_file)
        assert "work:test" in "".join(command_of(process))
        executor.cancel()
        wait_until(lambda: "work:test" not in "".join(command_of(process)))
        assert executor.busy == 0
