"""Who won a game, according to its file. In Othello a score names Black first, unlike in chess."""

import re
from typing import NamedTuple

from ...support.memo import memoised

DRAW = "draw"
# This matches "40-24", "0:1" and "0.5-0.5".
SCORE = re.compile(r"([0-9]{1,2}(?:\.[05])?)\s?[-:\N{EN DASH}]\s?([0-9]{1,2}(?:\.[05])?)")
# This matches "black", "White wins by 4", and SGF's "B+12" and "W+R".
_WINNER = re.compile(r"(black|white)(?:[ _]w(?:ins?|on)\b.*)?|([bw])\+.*")
_DRAW = re.compile(r"draw|drawn|tie|1/2\s?-\s?1/2|\N{VULGAR FRACTION ONE HALF}-\N{VULGAR FRACTION ONE HALF}")
_MARGIN = re.compile(r"[-+][0-9]{1,2}(?:\.[0-9]+)?")
_CODES = {
    "1": "black",
    "b": "black",
    "x": "black",
    "2": "white",
    "w": "white",
    "o": "white",
    "0": DRAW,
    "d": DRAW,
}


class Result(NamedTuple):
    winner: str | None = None
    # Programs differ in what a bare number or letter means, so the board of a finished game overrules it.
    is_a_code: bool = False


def winner_by(blacks_margin: float) -> str:
    if blacks_margin == 0:
        return DRAW
    return "black" if blacks_margin > 0 else "white"


@memoised
def read_result(text: str) -> Result:
    """Text that names no winner, such as PGN's *, gives none."""
    text = text.lower()
    if named := _WINNER.fullmatch(text):
        return Result(named[1] or _CODES[named[2]])
    if _DRAW.fullmatch(text):
        return Result(DRAW)
    if score := SCORE.fullmatch(text):
        black, white = map(float, score.groups())
        return Result(winner_by(black - white) if black or white else None)
    if _MARGIN.fullmatch(text):
        return Result(winner_by(float(text)), is_a_code=True)
    return Result(_CODES.get(text.removesuffix(".0")), is_a_code=True)


def result_in_row(winner: str, result: str, black_score: str, white_score: str) -> str | None:
    """Return the text for `read_result`, from the cells that a table may have."""
    for cell in (winner, result):
        if read_result(cell).winner:
            return cell
    if winner or not re.fullmatch(r"[0-9]{1,2}(?:\.0)?", black_score):
        return winner or None  # It may be a player's name.
    if white_score:
        return f"{black_score}-{white_score}"
    return f"{2 * float(black_score) - 64:+.0f}"
