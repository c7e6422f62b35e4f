"""Edax's FEN: row 8 comes first, p is black, P is white, and a digit is a run of empty squares."""

import re

from ..records import ParseError, excerpt

CHESS = "this looks like a game of chess, not Othello"
# This matches the start of "8/8/8/3pP3/3Pp3/8/8/8", also with a row too many or a few too few.
_LIKE_A_FEN = re.compile(r"(?:[A-Za-z1-8]{1,9}/){5,8}[A-Za-z1-8]")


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
