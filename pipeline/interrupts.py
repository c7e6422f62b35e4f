"""Ctrl-C and SIGTERM: at once where that is safe, otherwise at the next check."""

import contextlib
import signal
import threading
from collections.abc import Iterator
from types import FrameType
from typing import Self

from pipeline.errors import Stopped

_SIGNALS = (signal.SIGINT, signal.SIGTERM)


class Interrupts:
    def __init__(self) -> None:
        self._received: int | None = None
        self._deferred = False
        in_main_thread = threading.current_thread() is threading.main_thread()
        self._handlers_before = {number: signal.getsignal(number) for number in _SIGNALS if in_main_thread}

    def __enter__(self) -> Self:
        self.listen()
        return self

    def __exit__(self, *_: object) -> None:
        for number, handler in self._handlers_before.items():
            signal.signal(number, signal.SIG_DFL if handler is None else handler)

    def listen(self) -> None:
        """Call again after starting Ray, which takes SIGTERM for itself."""
        for number in self._handlers_before:
            signal.signal(number, self._receive)

    def _receive(self, number: int, _frame: FrameType | None) -> None:
        self._received = number
        if not self._deferred:
            self.check()

    def check(self) -> None:
        if self._received is not None:
            raise Stopped(self._received)

    @contextlib.contextmanager
    def deferred(self) -> Iterator[None]:
        """For code that an exception at a random point would leave half done."""
        self._deferred = True
        try:
            yield
        finally:
            self._deferred = False
