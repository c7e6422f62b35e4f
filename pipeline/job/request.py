"""All that a run was asked to do, checked."""

import contextlib
import secrets
import time
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from pipeline.compute.pool import WorkerPool
from pipeline.inputs.sources import Sources
from pipeline.interrupts import Interrupts
from pipeline.job.stages import Stages
from pipeline.job.workspace import Sizes, TaskContext
from pipeline.output.folder import Folder
from pipeline.progress import Progress
from pipeline.settings import Settings
from pipeline.storage import StoragePath
from solver.jit import SOURCE_DIGEST

SIZES = Sizes()


@dataclass(frozen=True)
class Request:
    inputs: list[str]  # as typed
    sources: Sources
    out: Path | str  # as typed; text for S3
    folder: Folder
    settings: Settings
    workers: int | None
    address: str | None
    overwrite: bool = False
    quiet: bool = False
    clock_at_start: float = field(default_factory=time.monotonic)
    is_kept: bool = True  # the folder; if not, an unfinished run's tables are of no use

    @property
    def options(self) -> dict[str, Any]:
        """As the `runs` table has them."""
        settings = self.settings
        return {
            "n": settings.n and ",".join(map(str, settings.n)),
            "plies": settings.plies and str(settings.plies),
            "address": self.address,
            "search": SOURCE_DIGEST,
            **{name: getattr(settings, name) for name in ("rules", "player", "to_move", "time_limit")},
            **asdict(settings.goal),
        }

    @contextlib.contextmanager
    def stages(self, scratch: StoragePath, answers: StoragePath, interrupts: Interrupts) -> Iterator[Stages]:
        # A folder of its own, since the tasks of a killed run may go on writing for a moment.
        workspace = TaskContext(self.settings, scratch / secrets.token_hex(4), answers, SIZES)
        uses_disk = not scratch.in_s3 or any(not source.place.in_s3 for source in self.sources.files)
        pool = WorkerPool(self.workers, self.address, uses_disk, interrupts)
        with contextlib.closing(Progress(self.quiet)) as progress:
            try:
                yield Stages(workspace, pool, progress, interrupts.check)
            finally:
                pool.dismiss()
