"""Keep the tasks of a stage from ending, so that a test can harm them however slowly it runs.

A stage's gate is shut for as long as a file of the stage's name exists.
"""

import time
from pathlib import Path

from discmax.pipeline.compute.executor import Task
from discmax.pipeline.compute.ray_executor import OnRay


def put_gates_after_tasks(gates):
    """Gate every task that this process sends to Ray. `gates` is the folder of the stages' files."""
    submit = OnRay.submit

    def submit_gated(executor, stage, task):
        gated = (Path(gates, stage), task.function, task.arguments)
        submit(executor, stage, Task(task.tag, work_then_wait, gated))

    OnRay.submit = submit_gated


def work_then_wait(gate, function, arguments):
    result = function(*arguments)
    while gate.exists():
        time.sleep(0.01)
    return result
