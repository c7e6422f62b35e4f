"""Use fewer workers while Ray or the kernel kills them for lack of memory."""

import sys
import time

from ..support import log
from ..support.errors import Failed
from ..support.terminal import counted

_SECONDS_OF_CALM = 60.0  # After this long without a kill, more workers are tried.
_MOST_KILLS_ALONE = 4


class Throttle:
    def __init__(self) -> None:
        self.most = sys.maxsize
        self._changed_at = -_SECONDS_OF_CALM
        self._kills_alone = 0

    def after_memory_ran_out(self, workers: int, submitted_at: float) -> None:
        """Use a third fewer workers, unless the killed task went out before their number last changed."""
        if workers == 1:
            self._kills_alone += 1
        if self._kills_alone >= _MOST_KILLS_ALONE:
            raise Failed("even a single worker is killed for lack of memory; a worker needs up to 1 GiB")
        if workers > 1 and submitted_at > self._changed_at:
            self.most, self._changed_at = workers * 2 // 3, time.monotonic()
            log.warn(f"A worker was killed for lack of memory. Going on with {counted(self.most, 'worker')}.")

    def after_success(self) -> None:
        self._kills_alone = 0
        if self.most < sys.maxsize and time.monotonic() - self._changed_at > _SECONDS_OF_CALM:
            self.most, self._changed_at = self.most + 1 + self.most // 8, time.monotonic()
