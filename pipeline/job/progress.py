"""How far the search has come: a bar on a terminal, a line now and then anywhere else."""

import contextlib
import sys
import time
from collections.abc import Callable, Iterator
from datetime import timedelta

from rich.console import Console
from rich.progress import BarColumn, Progress

from pipeline.terminal import note

_SECONDS_BETWEEN_LINES = 10


def _describe(done: int, total: int, seconds: float) -> str:
    text = f"{done:,} of {total:,} questions"
    if not done:
        return text
    rate = done / seconds
    left = timedelta(seconds=round((total - done) / rate))
    return f"{text}, {rate:,.{0 if rate >= 10 else 2}f} a second, about {left} left"


@contextlib.contextmanager
def progress(total: int, quiet: bool) -> Iterator[Callable[[int], None]]:
    """Yields a function to call, as often as is convenient, with the number of questions done."""
    started = last_line = time.monotonic()
    on_terminal = sys.stderr.isatty() and not quiet
    bar = Progress(
        BarColumn(bar_width=20),
        "{task.description}",
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        refresh_per_second=4,
    )
    task = bar.add_task(_describe(0, total, 0), total=total)

    def show(done: int) -> None:
        nonlocal last_line
        now = time.monotonic()
        if on_terminal:
            bar.update(task, completed=done, description=_describe(done, total, now - started))
        elif not quiet and now - last_line >= _SECONDS_BETWEEN_LINES:
            note(_describe(done, total, now - started))
            last_line = now

    with bar if on_terminal else contextlib.nullcontext():
        yield show
