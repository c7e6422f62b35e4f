"""Edax's FEN: row 8 comes first, p is black, P is white, and a digit is a run of empty squares."""

import re
from collections.abc import Sequence

from ..records import ParseError, excerpt

CHESS = "this looks like a game of chess, not Othello"
# This matches the start of "8/8/8/3pP3/3Pp3/8/8/8", also with a row too many or a few too few.
_LIKE_A_FEN = re.compile(r"(?:[A-Za-z1-8]{1,9}/){5,8}[A-Za-z1-8]")

UNFOLDED_SYMBOLS = "1pP"
_IN_A_PLACEMENT = "pP12345678/"


def unfolded(texts: Sequence[str]) -> list[str]:
    """Return the texts with a 1 for every empty square, so that all their boards have the same length."""
    ends = [len(text) - len(text.lstrip(_IN_A_PLACEMENT)) for text in texts]
    placements = "\n".join([text[:end] for text, end in zip(texts, ends, strict=True)])
    for run in range(2, 9):
        placements = placements.replace(str(run), "1" * run)
    return [
        placement + text[end:]
        for placement, text, end in zip(placements.split("\n"), texts, ends, strict=True)
    ]


def recognises(text: str) -> bool:
    return bool(_LIKE_A_FEN.match(text))


def read_placement(placement: str) -> str:
    rows = [
        re.sub("[1-8]", lambda run: "-" * int(run[0]), row) for row in reversed(placement[:99].split("/"))
    ]
    if re.search("[KkQqRrNn]", placement):
        raise ParseError(f"the FEN has kings or other pieces: {CHESS}")
    if unknown := re.search("[^pP1-8/]", placement):
        raise ParseError(
            f"{unknown[0]!r} is not a symbol of Edax's FEN, which has p for black and P for white"
        )
    if len(rows) != 8 or any(len(row) != 8 for row in rows):
        raise ParseError(f"the FEN {excerpt(placement)} is not 8 rows of 8 squares")
    return "".join(rows).replace("p", "X").replace("P", "O")
