"""Messages that name options, which the command and Python spell differently.

A message is built in both spellings at once. Nothing rewrites it afterwards, so the user's own text in it
stays as it is.
"""

import contextlib
from collections.abc import Iterable, Iterator

_is_the_command = False


class Wording(str):
    """A message as the command words it. `in_python` is the same message for a caller in Python."""

    in_python: str

    def __str__(self) -> str:
        # Returning the object itself lets `str(error)` keep both spellings.
        return self

    def __repr__(self) -> str:
        return repr(for_the_caller(self))


def either(for_the_command: str, in_python: str) -> Wording:
    wording = Wording(for_the_command)
    wording.in_python = in_python
    return wording


def _in_python(value: object) -> object:
    return value.in_python if isinstance(value, Wording) else value


def worded(template: str, *values: object) -> Wording:
    """Fill in a template as `str.format` does, keeping both spellings of each value that has them."""
    return either(template.format(*values), template.format(*map(_in_python, values)))


def joined_by(separator: str, texts: Iterable[str]) -> Wording:
    texts = list(texts)
    return worded(separator.join(["{}"] * len(texts)), *texts)


def for_the_caller(text: str) -> str:
    """Return the spelling that suits whoever started this process, as plain text."""
    if not isinstance(text, Wording):
        return text
    return str.__str__(text) if _is_the_command else text.in_python


@contextlib.contextmanager
def as_the_command() -> Iterator[None]:
    """Within the block, messages name the command's options rather than Python's keywords."""
    global _is_the_command
    _is_the_command = True
    try:
        yield
    finally:
        _is_the_command = False
