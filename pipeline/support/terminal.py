"""Text for people, on standard error."""

import os
import re
import sys
import unicodedata
from collections.abc import Sequence
from pathlib import Path

from .wording import either, for_the_caller, worded


def path_text(path: str | os.PathLike[str]) -> str:
    """Return a path as valid Unicode, whatever bytes it is made of."""
    return os.fsencode(path).decode("utf-8", "backslashreplace")


def path_from_text(text: str, folder: str | os.PathLike[str]) -> str:
    """Undo `path_text`, unless `folder` has a file whose name really has such backslashes."""
    spelt_out = re.sub(rb"\\x([89a-f][0-9a-f])", lambda byte: bytes([int(byte[1], 16)]), text.encode())
    return text if os.path.lexists(Path(folder, text)) else os.fsdecode(spelt_out)


def printable(text: str) -> str:
    """Spell out control characters, so that a file's name or content cannot drive the terminal."""
    return "".join(
        char if char.isprintable() or _is_in_names(char) else ascii(char)[1:-1]
        for char in for_the_caller(text)
    )


def _is_in_names(char: str) -> bool:
    """Say whether this is a space or a joiner, which names may have though Python calls them unprintable."""
    return unicodedata.category(char) == "Zs" or char in "\N{ZERO WIDTH NON-JOINER}\N{ZERO WIDTH JOINER}"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def about_the_longest(questions: Sequence[str]) -> list[str]:
    limit = either("--time-limit", "a time_limit")
    heading = worded("Taking longest, with the bounds so far ({} would settle for those):", limit)
    return [heading, *(f"  {question}" for question in questions)] if questions else []


def is_on_a_terminal() -> bool:
    return sys.stderr is not None and sys.stderr.isatty()


def is_in_a_notebook() -> bool:
    return type(sys.stderr).__module__.startswith("ipykernel")


def note(*lines: str) -> None:
    """Print to standard error. If that has been closed, the lines are dropped, so that the job goes on."""
    try:
        print(*map(printable, lines), sep="\n", file=sys.stderr, flush=True)
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stderr.fileno())
