"""The fastest wipe-out: the smallest N at which the counted player can have every disc."""

from collections.abc import Sequence, Set

from ...options.table import ALL_LINES, COUNT_LINES, EACH_MOVE, EVERY_N, WIPE_OUT, N
from ...support.errors import Refused
from ...support.wording import worded
from ..kind import Kind, NarrowerN, Posed


def _pose(n: tuple[int, ...] | None, passes: bool) -> Posed:
    """The answer is the fastest wipe-out of all, so no N below the largest may be left out."""
    largest = (n or EVERY_N)[-1]
    if n and len(n) not in (1, largest):
        template = "with {0}, {1} is the largest N to try, such as {2} or 1-{2}"
        raise Refused(worded(template, WIPE_OUT.name, N.name, largest))
    return Posed(EVERY_N[-1:], passes, largest_n=largest)


def _narrower_n(in_old_rows: Set[int], listed: Sequence[int]) -> NarrowerN | None:
    """The questions stay the same, but a row would say less: a slower wipe-out would become `no_line`."""
    largest = max(listed, default=EVERY_N[-1])
    if (needed := max(in_old_rows, default=0)) > largest:
        return NarrowerN(f"N={largest + 1} is no longer tried", f"{needed}")
    return None


FASTEST_WIPE_OUT = Kind(
    name="wipe_out",
    switch=WIPE_OUT,
    pose=_pose,
    narrower_n=_narrower_n,
    excludes=(EACH_MOVE, COUNT_LINES, ALL_LINES),
    has_counts=False,
    report_sections=("fastest",),
    themes=("wipe-out",),
    default_theme="wipe-out",
)
