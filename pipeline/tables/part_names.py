"""The names of a table's parts, whose sorted order is that of the input.

A name has a *rank*, which is read like the digits after a decimal point. So there is always room for a new
part between two others, and those can keep their names.
"""

import re

ONLY_PART = "part-00000.parquet"  # A table of one part has this name, so that one rename replaces it.
# After that name come today's form, part-RANK-GENERATION, and that of formats 2 and 3.
PART_NAME = re.compile(r"part-(00000|[0-9]{6,}-[0-9a-f]{8}|[0-9a-f]{8}-[0-9]{6})\.parquet")
LONGEST_NAME = 100  # Ranks grow when parts are put between others. Past this, a run numbers them all anew.
_SHORTEST_RANK = 6
_ROOM_LEFT = 100  # New parts take a hundredth of the gap, since the next files tend to sort after them.


def part_name(rank: str, generation: str) -> str:
    return f"part-{rank}-{generation}.parquet"


def rank_of(name: str) -> str:
    return re.split("[-.]", name)[1]


def ranks_between(before: str | None, after: str | None, count: int) -> list[str]:
    """Return so many rising ranks. None stands for the start of the table, or for its end."""
    width = max(len(before or ""), len(after or ""), _SHORTEST_RANK)
    low = int((before or "").ljust(width, "0"))
    high = 10**width if after is None else int(after.ljust(width, "0"))
    assert low < high
    while not (step := (high - low) // (_ROOM_LEFT * (count + 1))):
        low, high, width = 10 * low, 10 * high, width + 1
    return [f"{low + step * number:0{width}}" for number in range(1, count + 1)]
