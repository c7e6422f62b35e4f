"""What a worker does with a task, with or without Ray."""

from solver.search import Task, own_searcher


def work(task: Task) -> Task:
    return own_searcher().run(task)
