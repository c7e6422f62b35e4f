"""Check the value of one option. This needs nothing of the solver, so `verify` can use it too."""

import os
import re
from collections.abc import Iterable
from itertools import groupby
from numbers import Integral, Real

import numpy as np

from ..support.errors import Refused
from ..support.wording import worded
from .table import EVERY_N, TIME_LIMIT, WORKERS, N

PathLike = str | os.PathLike[str]
NumberChoice = int | str | Iterable[int]


def parse_flag(value: object, name: str) -> bool:
    """Accept only true booleans, since text such as "no" would count as true."""
    if isinstance(value, bool | np.bool_) or (isinstance(value, Integral) and value in (0, 1)):
        return bool(value)
    raise Refused(f"{name} is True or False, not {_shown(value)}")


def parse_workers(workers: object) -> int | None:
    if workers is None:
        return None
    if isinstance(workers, bool) or not isinstance(workers, Integral) or int(workers) < 1:
        raise Refused(worded("{} is a whole number, at least 1, not {}", WORKERS.name, _shown(workers)))
    return int(workers)


def check_seed(seed: int) -> None:
    if not 0 <= seed < 2**32:
        raise Refused(f"--seed is a whole number from 0 to 4 billion, not {seed}")


def parse_time_limit(seconds: object) -> float | None:
    if seconds is None:
        return None
    if isinstance(seconds, bool) or not isinstance(seconds, Real) or not float(seconds) > 0:
        raise Refused(worded("{} is a number of seconds above 0, not {}", TIME_LIMIT.name, _shown(seconds)))
    return float(seconds)


def parse_numbers(
    numbers: NumberChoice, opening: str, lowest: int, highest: int, examples: str = "3, 2,4 or 1-6"
) -> tuple[int, ...]:
    """Read 3, "2,4", "1-6" or any iterable of whole numbers. `opening` begins the message of a refusal."""
    if type(numbers) is int and lowest <= numbers <= highest:
        return (numbers,)
    if isinstance(numbers, str):
        items = numbers.split(",")
    else:
        given = numbers if isinstance(numbers, Iterable) and getattr(numbers, "ndim", 1) > 0 else [numbers]
        items = [
            str(item) if isinstance(item, Integral) and not isinstance(item, bool) else "?" for item in given
        ]
    chosen: set[int] = set()
    for item in items or [""]:
        span = re.fullmatch(r"\s*([0-9]{1,9})\s*(?:-\s*([0-9]{1,9})\s*)?", item)
        if not span or not lowest <= int(span[1]) <= int(span[2] or span[1]) <= highest:
            template = "{} whole numbers from {} to {} ({}), not {!r}"
            raise Refused(worded(template, opening, lowest, highest, examples, numbers))
        chosen.update(range(int(span[1]), int(span[2] or span[1]) + 1))
    return tuple(sorted(chosen))


def as_spans(numbers: Iterable[int]) -> str:
    """Write numbers as `parse_numbers` reads them, such as "1-4,7"."""
    spans = []
    # Consecutive numbers are the same distance from their places in the list.
    for _, group in groupby(enumerate(sorted(set(numbers))), lambda item: item[1] - item[0]):
        first, *others = (number for _, number in group)
        spans.append(f"{first}-{others[-1]}" if others else f"{first}")
    return ",".join(spans)


_N_TAKES = worded("{} takes", N.name)


def parse_n(n: NumberChoice | None) -> tuple[int, ...] | None:
    return None if n is None else parse_numbers(n, _N_TAKES, EVERY_N[0], EVERY_N[-1])


def _shown(value: object) -> str:
    return repr(value) if isinstance(value, str | Real | None) else f"a {type(value).__name__}"
