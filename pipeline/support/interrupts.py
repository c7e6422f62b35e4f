"""Ctrl-C, SIGTERM and SIGHUP: at once where that is safe, otherwise at the next check."""

import contextlib
import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from types import FrameType

from .errors import Stopped

_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
# Signals this close together count as one, since `timeout` signals both us and our group.
_SECONDS_OF_ONE_REQUEST = 0.5


class Interrupts:
    def __init__(self) -> None:
        self._received: int | None = None
        self._received_at = 0.0
        self._repeated = self._is_swallowed = self._is_finishing = False
        self._deferrals = 0
        self._repetition: threading.Timer | None = None

    def receive(self, number: int, _frame: FrameType | None) -> None:
        if self._received is None:
            self._received, self._received_at = number, time.monotonic()
        elif self._is_swallowed:
            self._is_swallowed = False
        elif time.monotonic() - self._received_at < _SECONDS_OF_ONE_REQUEST:
            return
        else:
            self._repeated = True
        if not self._deferrals:
            self.check()

    @property
    def has_received(self) -> bool:
        return self._received is not None

    def raise_again_soon(self) -> None:
        """Send the signal again in a moment, because its exception was swallowed."""
        self._is_swallowed = True
        self._repetition = threading.Timer(0.05, os.kill, (os.getpid(), self._received))
        self._repetition.start()

    def forget_repetition(self) -> None:
        if self._repetition:
            self._repetition.cancel()

    def check(self) -> None:
        if self._received is not None and (self._repeated or not self._is_finishing):
            raise Stopped(self._received) from None

    @contextlib.contextmanager
    def only_a_second_signal_stops(self) -> Iterator[None]:
        """Ignore a first signal within the block, whose work that signal would ask for anyway."""
        self._is_finishing = True
        try:
            with self.deferred():
                yield
        finally:
            self._is_finishing = False

    @contextlib.contextmanager
    def deferred(self) -> Iterator[None]:
        """Make signals wait for `check`, in code that a sudden exception would leave half done."""
        self._deferrals += 1
        try:
            yield
        finally:
            self._deferrals -= 1


_listening: Interrupts | None = None


def was_signalled() -> bool:
    """Say whether a signal has come, so that a long wait in any thread can be cut short."""
    return _listening is not None and _listening.has_received


@contextlib.contextmanager
def listening() -> Iterator[Interrupts]:
    """Catch signals within the block. Only the main thread hears them."""
    global _listening
    in_main_thread = threading.current_thread() is threading.main_thread()
    interrupts = (_listening if in_main_thread else None) or Interrupts()
    with contextlib.ExitStack() as stack:
        if in_main_thread and not _listening:
            stack.enter_context(_handled_by(interrupts))
        try:
            yield interrupts
        except Exception:
            interrupts.check()  # An import or the compiler may have turned Stopped into an error of its own.
            raise


@contextlib.contextmanager
def _handled_by(interrupts: Interrupts) -> Iterator[None]:
    global _listening
    handlers = {number: signal.getsignal(number) for number in _SIGNALS}
    if handlers[signal.SIGHUP] == signal.SIG_IGN:  # under nohup
        del handlers[signal.SIGHUP]
    report_unraisable = sys.unraisablehook

    def repeat_stop(unraisable: "sys.UnraisableHookArgs") -> None:
        """Repeat a stop that was raised in a callback from the compiler's C code, where it is lost."""
        if not isinstance(unraisable.exc_value, Stopped):
            report_unraisable(unraisable)
        else:
            interrupts.raise_again_soon()

    try:
        _listening, sys.unraisablehook = interrupts, repeat_stop
        for number in handlers:
            signal.signal(number, interrupts.receive)
        yield
    finally:
        interrupts.forget_repetition()
        _listening, sys.unraisablehook = None, report_unraisable
        for number, handler in handlers.items():
            signal.signal(number, signal.SIG_DFL if handler is None else handler)
