"""The most discs that a player can have after its Nth move, with both sides cooperating."""

from collections.abc import Sequence, Set

from ...options.parsers import as_spans
from ..kind import Kind, NarrowerN, Posed


def _pose(n: tuple[int, ...] | None, passes: bool) -> Posed:
    return Posed(n, passes)


def _narrower_n(in_old_rows: Set[int], listed: Sequence[int]) -> NarrowerN | None:
    if lost := in_old_rows - set(listed):
        return NarrowerN(f"N={min(lost)} is no longer asked", as_spans([*in_old_rows, *listed]))
    return None


MAXIMUM = Kind(
    name="maximum",
    switch=None,
    pose=_pose,
    narrower_n=_narrower_n,
    has_n=True,
    report_sections=("gains",),
    themes=("any", "quiet", "wipe-out"),
)
