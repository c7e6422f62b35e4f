"""The ways a command can end early."""

import signal
from typing import Any

from .wording import for_the_caller

ON_WINDOWS = "discmax does not run on Windows itself, but it does in WSL."


def _rebuilt(error_type: type[BaseException], arguments: tuple[Any, ...]) -> BaseException:
    return error_type.__new__(error_type, *arguments)


class _Picklable(BaseException):
    """An error that is unpickled without calling its constructor, which may not take `args`."""

    def __reduce__(self) -> tuple[Any, ...]:
        return _rebuilt, (type(self), self.args), vars(self)


class Refused(_Picklable, ValueError):
    """The request is wrong, and nothing was done."""

    @property
    def message(self) -> str:
        """The message in both its spellings, for building another message from it."""
        return super().__str__()

    def __str__(self) -> str:
        return for_the_caller(self.message)


class Mistaken(Refused):
    """A run's options or inputs do not fit each other, or do not fit the rows in its folder."""


class Failed(_Picklable, RuntimeError):
    """The work began, and could not go on."""


class Stopped(_Picklable, KeyboardInterrupt):
    """The process received Ctrl-C, SIGTERM or SIGHUP."""

    def __init__(self, signal_number: int = signal.SIGINT) -> None:
        super().__init__(signal.Signals(signal_number).name)
        self.exit_status = 128 + signal_number


class Damaged(Refused):
    """A stored file fails its checksum, or cannot be read."""

    def __init__(self, place: Any) -> None:
        super().__init__(f"{place} is damaged. Run the job again, and it is written anew")
        self.place = place
