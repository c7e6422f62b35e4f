"""All that a run was asked to do, checked."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ...solver.questions.columns import Keys
from ..options.settings import Settings
from ..tables.folder import Folder


@dataclass(frozen=True)
class Request:
    inputs: list[str]  # as typed
    out: Path | str  # as typed; text for S3
    folder: Folder
    settings: Settings
    workers: int | None
    address: str | None
    overwrite: bool = False
    quiet: bool = False
    reuse: Sequence[str] = ()  # other folders of results, as typed
    is_resumed: bool = False  # `discmax resume` made the request, so the user has not named the inputs.
    clock_at_start: float = field(default_factory=time.monotonic)
    keys: Keys | None = None  # questions in memory, in place of inputs
    is_temporary: bool = False  # The folder will be deleted, so an unfinished run's tables are of no use.
