"""Decide whether to use Ray. Starting it takes seconds, which is longer than many small jobs take."""

from .session import caller_has_ray

SECONDS_BEFORE_RAY = 1.0  # A search runs this long in the calling process before Ray is considered.
SECONDS_WORTH_RAY = 3.0  # Ray takes about this long to start and stop, so more than this must be left.


def needs_ray(
    workers: int | None,
    address: str | None,
    *,
    is_large_job: bool = False,
    is_search: bool = True,
    seconds_so_far: float = 0,
    seconds_left: float = 0,
    seconds_to_hand_over: float = 0,
) -> bool:
    """Say whether to use Ray.

    A large job uses it for every stage. A small job uses it only to search, and only if the search is long,
    or the caller gave `workers` or `address`, or has Ray running already.

    `seconds_left` is the search that one worker would still have to do, and `seconds_to_hand_over` is what
    it would cost to pass that to Ray's workers, besides Ray's own start.
    """
    if is_large_job:
        return True
    if not is_search:
        return False
    if workers or address or caller_has_ray():
        return True
    return seconds_so_far >= SECONDS_BEFORE_RAY and seconds_left > SECONDS_WORTH_RAY + seconds_to_hand_over
