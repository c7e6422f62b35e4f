"""Checks of single options. They need nothing of the solver, so `verify` can use them too."""

import os
from numbers import Integral, Real

import numpy as np

from ..support.errors import Refused

PathLike = str | os.PathLike[str]
JOB_CONFIG = "RAY_JOB_CONFIG_JSON_ENV_VAR"  # set inside `ray job submit`


def parse_flag(value: object, name: str) -> bool:
    """Text such as "no" would be true."""
    if isinstance(value, bool | np.bool_) or (isinstance(value, Integral) and value in (0, 1)):
        return bool(value)
    raise Refused(f"{name} is True or False, not {_shown(value)}")


def parse_workers(workers: object) -> int | None:
    if workers is not None and (
        isinstance(workers, bool) or not isinstance(workers, Integral) or int(workers) < 1
    ):
        raise Refused(f"--workers is a whole number, at least 1, not {_shown(workers)}")
    return None if workers is None else int(workers)


def check_seed(seed: int) -> None:
    """Of a sample."""
    if not 0 <= seed < 2**32:
        raise Refused(f"--seed is a whole number from 0 to 4 billion, not {seed}")


def parse_time_limit(seconds: object) -> float | None:
    if seconds is not None and (
        isinstance(seconds, bool) or not isinstance(seconds, Real) or not float(seconds) > 0
    ):
        raise Refused(f"--time-limit is a number of seconds above 0, not {_shown(seconds)}")
    return None if seconds is None else float(seconds)


def _shown(value: object) -> str:
    return repr(value) if isinstance(value, str | Real | None) else f"a {type(value).__name__}"
