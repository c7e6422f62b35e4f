"""The ways a command can end early."""

import signal


class Refused(ValueError):
    """The request is wrong, and nothing was done."""


class Failed(RuntimeError):
    """The work began, and could not go on."""


class Stopped(KeyboardInterrupt):
    """Ctrl-C, SIGTERM or SIGHUP."""

    def __init__(self, signal_number: int = signal.SIGINT) -> None:
        super().__init__(signal.Signals(signal_number).name)
        self.exit_status = 128 + signal_number


ON_WINDOWS = "discmax does not run on Windows itself, but it does in WSL."
