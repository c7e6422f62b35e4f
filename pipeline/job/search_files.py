"""The scratch files in which questions wait for their search."""

import pyarrow as pa

from ..store.schema import ANSWER
from ..store.shuffle import ScratchFiles
from ..support.arrays import extended

# `until` is the value of `seconds` at which to stop.
TO_SEARCH = ScratchFiles(
    "search", extended(ANSWER, until=pa.float64(), also_prove=pa.uint64(), checkpoint=pa.binary())
)
# These are still to be grouped by game.
TO_GROUP = ScratchFiles("group", extended(TO_SEARCH.schema, turn=pa.uint64()), "turn")
