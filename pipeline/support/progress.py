"""How far a stage has come: a bar on a terminal, one changing line in a notebook, or a line now and then."""

import contextlib
import sys
import time
from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from .log import inform
from .terminal import about_the_longest, counted, is_in_a_notebook, is_on_a_terminal, printable

_SECONDS_BETWEEN_LINES = 10
_TOO_FEW_TO_TELL = 100
_SECONDS_BETWEEN_BARS = 0.25


class Progress:
    def __init__(self, quiet: bool) -> None:
        self._quiet, self._on_terminal = quiet, is_on_a_terminal()
        self._in_notebook = is_in_a_notebook()
        self._width = 0  # of the line in a notebook
        self._shown_at = time.monotonic()
        self._starts: dict[str, tuple[float, int]] = {}  # when each stage began, and how much was done then
        self._done: dict[str, int] = {}
        self._bar: Any = None
        self.stage, self.changed_at = "Starting", time.time()  # for `discmax status`

    def show(self, stage: str, done: int, total: int, noun: str, longest: Sequence[str] = ()) -> None:
        """Show the progress if that is due. Call this as often as is convenient."""
        now = time.monotonic()
        if stage not in self._starts or done < self._done[stage]:  # A stage may come round again.
            self._starts[stage] = now, done
        if (stage, done) != (self.stage, self._done.get(stage)):
            self.stage, self.changed_at = stage, time.time()
        self._done[stage] = done
        pause = _SECONDS_BETWEEN_BARS if self._on_terminal or self._in_notebook else _SECONDS_BETWEEN_LINES
        if self._quiet or now - self._shown_at < pause:
            return
        self._shown_at = now
        text = f"{stage}: {done:,} of {counted(total, noun)}"
        started, done_before = self._starts[stage]
        if done_before < done < total:
            rate = (done - done_before) / (now - started)
            if noun == "question":
                decimals = 0 if rate >= 10 else 2
                text += f", {rate:,.{decimals}f} a second"
            # The last few questions may be far harder than the rest.
            if not longest or total - done > _TOO_FEW_TO_TELL:
                text += f", about {timedelta(seconds=round((total - done) / rate))} left"
        lines = [text, *about_the_longest(longest)]
        if self._in_notebook:
            self._rewrite(text)
        elif self._on_terminal:
            self._draw("\n".join(map(printable, lines)), done, total)
        else:
            inform(*lines)

    def _rewrite(self, text: str) -> None:
        print(f"\r{text:{self._width}}", end="" if text else "\r", file=sys.stderr, flush=True)
        self._width = len(text)

    def _draw(self, text: str, done: int, total: int) -> None:
        if not self._bar:
            from rich import console, progress

            self._bar = progress.Progress(
                progress.BarColumn(bar_width=20),
                progress.TextColumn("{task.description}", markup=False),
                console=console.Console(stderr=True),
                transient=True,
                redirect_stdout=False,
                auto_refresh=False,
            )
            self._bar.add_task("")
        try:
            self._bar.start()
            self._bar.update(
                self._bar.task_ids[0], completed=done, total=total, description=text, refresh=True
            )
        except OSError:  # The terminal has hung up.
            self._quiet = True

    def close(self) -> None:
        if self._width:
            self._rewrite("")
        if self._bar:
            with contextlib.suppress(OSError):
                self._bar.stop()
