"""The log of a run. It goes to the logger `discmax`, and from there to standard error."""

import logging
import sys
import time
from datetime import UTC, datetime

from .terminal import is_in_a_notebook, is_on_a_terminal, note, printable

LOGGER = logging.getLogger("discmax")
_SECONDS_BETWEEN_REPEATS = 30


def in_iso_8601(moment: datetime) -> str:
    return f"{moment.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"


class _ToStandardError(logging.Handler):
    """Print each line, unless the caller's own handlers do. Where nobody is watching, a line has its time."""

    def emit(self, record: logging.LogRecord) -> None:
        handlers = [*LOGGER.handlers, *(logging.root.handlers if LOGGER.propagate else ())]
        if any(getattr(handler, "stream", None) is sys.stderr for handler in handlers):
            return
        line = record.getMessage()
        if not (is_on_a_terminal() or is_in_a_notebook()):
            level = f"{record.levelname} " if record.levelno > logging.INFO else ""
            line = f"{in_iso_8601(datetime.fromtimestamp(record.created, UTC))} {level}{line}"
        note(line)


LOGGER.addHandler(_ToStandardError())
LOGGER.setLevel(LOGGER.level or logging.INFO)


def inform(*lines: str) -> None:
    for line in lines:
        LOGGER.info(printable(line))


def warn(*lines: str) -> None:
    for line in lines:
        LOGGER.warning(printable(line))


def fail(line: str) -> None:
    LOGGER.error(printable(line))


class Repeats:
    """Keeps trouble that goes on, or that many tasks meet, from flooding the log."""

    def __init__(self) -> None:
        self._logged_at: dict[str, float] = {}

    def is_due(self, topic: str, now: float | None = None) -> bool:
        now = time.monotonic() if now is None else now
        if now - self._logged_at.get(topic, -float("inf")) < _SECONDS_BETWEEN_REPEATS:
            return False
        self._logged_at[topic] = now
        return True
