"""The one decision to start Ray, which takes seconds that a small job would rather spend on its work."""

from .session import caller_has_ray

SECONDS_BEFORE_RAY = 1.0  # A search that is over by then never starts it.
SECONDS_WORTH_RAY = 3.0  # Nor does one that has less left than Ray takes to start and stop.


def needs_ray(
    workers: int | None,
    address: str | None,
    *,
    is_large_job: bool = False,
    is_search: bool = True,
    seconds_so_far: float = 0,
    seconds_left: float = 0,
    seconds_to_move: float = 0,
) -> bool:
    """Say whether to use Ray. A large job always does; any other only for a long search, or if asked to.

    `seconds_left` is the search that one worker would still have to do, and `seconds_to_move` is what it
    would cost to hand that over, besides Ray's own start.
    """
    if is_large_job:
        return True
    if not is_search:
        return False
    if workers or address or caller_has_ray():
        return True
    return seconds_so_far >= SECONDS_BEFORE_RAY and seconds_left > SECONDS_WORTH_RAY + seconds_to_move
