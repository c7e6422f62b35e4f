"""Games in GGF. NBoard allows no property that it does not know, and no blank between two."""

import re
from collections.abc import Iterable, Iterator

from ...kinds.perfect import margin_of
from ...support.terminal import printable
from .games import Game, Ply
from .seal import BLANK_SEAL

# GGF has no escapes, and its readers search for brackets, "(;" and ";)". Wide forms stand in for those.
_SYNTAX = re.compile(r"[][]|(?<=\();|;(?=\))")
_TO_WIDE_FORMS = 0xFEE0
_PROPERTIES = {"PC": "event", "DT": "date", "PB": "black", "PW": "white"}
# The server writes these for a game that was given up.
_RESULTS_OFF_THE_BOARD = {"black": "+64.000:r", "white": "-64.000:r", "draw": "+0.000", None: "?"}
_SIDE = {"black": "*", "white": "O"}


def write(games: Iterable[Game]) -> Iterator[str]:
    for number, game in enumerate(games):
        seal = "" if number else f"CO[{BLANK_SEAL}]"
        texts = "".join(
            f"{name}[{_text(game.row[column])}]" for name, column in _PROPERTIES.items() if game.row[column]
        )
        rows = " ".join(game.start[start : start + 8] for start in range(0, 64, 8)).replace("X", "*")
        moves = "".join(map(_move, game.plies))
        start = f"TY[8]BO[8 {rows} {_SIDE[game.first_side]}]"
        yield f"(;GM[Othello]{seal}{texts}RE[{_result(game)}]{start}{moves};)\n"


def _text(text: str) -> str:
    return _SYNTAX.sub(lambda found: chr(ord(found[0]) + _TO_WIDE_FORMS), printable(text))


def _result(game: Game) -> str:
    if game.blacks_score is None:
        return _RESULTS_OFF_THE_BOARD[game.row["winner"]]
    return f"{margin_of(game.blacks_score):+.3f}"


def _move(ply: Ply) -> str:
    """A move's value is the final margin for the side that plays it."""
    value = f"/{ply.analysis.margin:.2f}" if ply.analysis and ply.analysis.margin is not None else ""
    return f"{ply.side[0].upper()}[{'PA' if ply.move == 'pass' else ply.move.upper()}{value}]"
