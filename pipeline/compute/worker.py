"""What a worker does with a task, with or without Ray."""

from solver.jit import SOURCE_DIGEST
from solver.search import Task, own_searcher


def work(task: Task, drivers_digest: str) -> Task:
    if drivers_digest != SOURCE_DIGEST:
        raise RuntimeError(
            "it has another version of discmax than the driver; install the same one everywhere"
        )
    return own_searcher().run(task)
