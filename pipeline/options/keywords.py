"""Messages name the command's options. For a caller in Python, this puts the keywords in their place."""

import functools
import re
from collections.abc import Callable
from typing import ParamSpec, TypeVar

from ..support.errors import Refused

P = ParamSpec("P")
R = TypeVar("R")

_SWITCHES = "perfect|wipe-out|passes|each-move|count-lines|overwrite"
_SETTINGS = "player|to-move|plies|time-limit|workers|address|symbols|column"
_REWRITES = (
    (r"--column (\w+)=(\w*)", r'columns={"\1": "\2"}'),
    (r"--symbols (\S+,\S+,\w+)", r"symbols=(\1)"),
    (r"--(player|to-move|plies) (black|white|all|last|[0-9]+(?:[-,][0-9]+)*(?:,last)?)", r'\1="\2"'),
    (r"-n ([0-9]+(?:[-,][0-9]+)*)", r'n="\1"'),
    (r"--time-limit inf", "time_limit=math.inf"),
    (r"--time-limit SECONDS", "a time_limit"),
    (r"--column", "columns"),
    (rf"--({_SWITCHES})", r"\1=True"),
    (rf"--({_SETTINGS})|-(n)", r"\1\2"),
)


def with_keywords(message: str) -> str:
    for option, keyword in _REWRITES:
        message = re.sub(rf"(?<![^\s(])(?:{option})(?![\w-])", functools.partial(_keyword, keyword), message)
    return message


def _keyword(template: str, option: re.Match[str]) -> str:
    name, equals, value = option.expand(template).partition("=")
    return name.replace("-", "_") + equals + value


def naming_keywords(call: Callable[P, R]) -> Callable[P, R]:
    @functools.wraps(call)
    def calling(*arguments: P.args, **options: P.kwargs) -> R:
        try:
            return call(*arguments, **options)
        except Refused as error:
            raise Refused(with_keywords(str(error))) from None

    return calling
