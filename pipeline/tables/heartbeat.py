"""The file in which a run says, every few seconds, that it is alive and how far it has come.

It is in the run's scratch folder. So it goes when the run ends in good order, and stays if the run is killed.
"""

import contextlib
import json
import os
import socket
import threading
from collections.abc import Callable, Iterator
from typing import NamedTuple

from ..support.errors import Failed, Refused
from .folder import Folder

SECONDS_BETWEEN_BEATS, SECONDS_BETWEEN_BEATS_IN_S3 = 2.0, 5.0
_NAME = "heartbeat.json"


class Beat(NamedTuple):
    """Times are Unix times, by the driver's clock."""

    started: float
    updated: float
    progressed: float  # when the stage, or what it has done, last changed
    stage: str
    questions: int
    done: int
    errors: int
    host: str
    pid: int


def this_process() -> tuple[str, int]:
    return socket.gethostname(), os.getpid()


@contextlib.contextmanager
def beating(folder: Folder, beat: Callable[[], Beat]) -> Iterator[None]:
    """Write the file from a thread, since the driver may be busy for long with one step."""
    ending = threading.Event()
    pause = SECONDS_BETWEEN_BEATS_IN_S3 if folder.place.in_s3 else SECONDS_BETWEEN_BEATS

    def write() -> None:
        # The run meets any such trouble itself, and explains it.
        with contextlib.suppress(OSError, Failed, Refused):
            (folder.own_scratch / _NAME).write(json.dumps(beat()._asdict()).encode(), durable=False)

    def keep_writing() -> None:
        while not ending.wait(pause):
            write()

    write()
    thread = threading.Thread(target=keep_writing, name="discmax-heartbeat", daemon=True)
    thread.start()
    try:
        yield
    finally:
        ending.set()
        thread.join(pause)


def last_beat(folder: Folder) -> Beat | None:
    beats = []
    for entry in folder.scratch.entries():
        with contextlib.suppress(OSError, ValueError, TypeError):  # It may be gone, or cut short by a crash.
            beats.append(Beat(**json.loads((folder.scratch / entry.name / _NAME).read())))
    return max(beats, default=None)
