"""A cache for functions of a line of text. In files of boards, the same lines come again and again."""

from collections.abc import Callable
from typing import TypeVar

R = TypeVar("R")

_LONGEST_KEPT, _MOST_KEPT = 200, 65_536


class Memo(dict[str, R]):
    """A dictionary that calls a function for any text that it lacks. Its memory is bounded."""

    def __init__(self, function: Callable[[str], R]) -> None:
        self._function = function

    def __missing__(self, text: str) -> R:
        result = self._function(text)
        if len(self) >= _MOST_KEPT:
            self.clear()
        if len(text) <= _LONGEST_KEPT:
            self[text] = result
        return result


def memoised(function: Callable[[str], R]) -> Callable[[str], R]:
    """Unlike `functools.lru_cache`, this keeps no long text."""
    return Memo(function).__getitem__
