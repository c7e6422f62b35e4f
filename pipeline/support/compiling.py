"""Say that the search is being compiled, since that takes a while."""

import contextlib
import functools
from collections.abc import Iterator

from ...solver.jit import before_compiling
from .log import inform


@functools.cache
def _announce_once() -> None:
    inform("Compiling the search for this kind of question. That takes 3 to 15 s, and is needed only once.")


@contextlib.contextmanager
def announcing_compilation(quiet: bool = False) -> Iterator[None]:
    token = before_compiling.set((lambda: None) if quiet else _announce_once)
    try:
        yield
    finally:
        before_compiling.reset(token)
