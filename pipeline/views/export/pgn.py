"""Games in PGN. Best lines go in comments, since Edax would take a variation for moves of the game."""

import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence

from ....solver.rules.notation import START
from ...support.terminal import printable
from ..games.records import kept_key
from .games import Game, Ply
from .seal import BLANK_SEAL

_TAGS = {"Event": "event", "Date": "date", "Black": "black", "White": "white"}
# A kept column of one of these names would change what the game means.
_OWN_TAGS = ("event", "date", "black", "white", "result", "fen", "setup", "n", "size", "seal")
_RESULTS_OFF_THE_BOARD = {"black": "1-0", "white": "0-1", "draw": "1/2-1/2", None: "*"}
_LONGEST_TAG_NAME, _WIDTH = 30, 79
# Edax knows no escapes. It would take a brace that is never closed for a comment, and after a quotation mark
# and a bracket it would take a digit for the first move's number. Wide forms stand in for those two.
_OPEN_BRACE, _BEFORE_A_DIGIT = re.compile(r"\{(?![^}]*\})"), re.compile(r"\](?=.*[0-9])")


def write(games: Iterable[Game], kept_names: Sequence[str]) -> Iterator[str]:
    columns = _TAGS | _tags_of_kept_columns(kept_names)
    for number, game in enumerate(games):
        tags = {} if number else {"Seal": BLANK_SEAL}
        tags |= {
            tag: game.row[column] or "?"
            for tag, column in columns.items()
            if game.row[column] or tag in _TAGS
        }
        if (game.start, game.first_side) != (START, "black"):
            tags |= {"SetUp": "1", "FEN": _fen(game)}
        tags["Result"] = _result(game)
        header = "".join(f'[{tag} "{_text(value)}"]\n' for tag, value in tags.items())
        yield f"{header}\n{_movetext(game)}\n\n"


def _tags_of_kept_columns(names: Sequence[str]) -> dict[str, str]:
    tags: dict[str, str] = {}
    for number, name in enumerate(names):
        tag = re.sub(r"\W", "_", name, flags=re.ASCII)[:_LONGEST_TAG_NAME]
        if tag.lower() in (*_OWN_TAGS, *map(str.lower, tags)):
            tag += f"_{number + 1}"
        tags[tag] = kept_key(number)
    return tags


def _text(text: str) -> str:
    text = _OPEN_BRACE.sub("\N{FULLWIDTH LEFT CURLY BRACKET}", printable(text))
    before, quote, after = text.partition('"')
    text = before + quote + _BEFORE_A_DIGIT.sub("\N{FULLWIDTH RIGHT SQUARE BRACKET}", after)
    return re.sub(r'["\\]', r"\\\g<0>", text)


def _fen(game: Game) -> str:
    """Return the start as Edax writes it: row 8 comes first, and p is black."""
    rows = "/".join(game.start[start : start + 8] for start in range(56, -1, -8))
    placement = re.sub("-+", lambda run: str(len(run[0])), rows).replace("X", "p").replace("O", "P")
    return f"{placement} {game.first_side[0]} - - 0 1"


def _result(game: Game) -> str:
    """In Othello a result names Black first."""
    if game.blacks_score is None:
        return _RESULTS_OFF_THE_BOARD[game.row["winner"]]
    return f"{game.blacks_score}-{64 - game.blacks_score}"


def _movetext(game: Game) -> str:
    """Return the moves in numbered pairs. Each comment has lines of its own."""
    lines, words = list[str](), list[str]()
    for at, ply in enumerate(game.plies, game.first_side == "white"):
        # A number stays on the line of its move, since a blank is put between them only at the end.
        number = f"{at // 2 + 1}._" if ply.side == "black" else "" if words else f"{at // 2 + 1}..._"
        words.append(number + ("--" if ply.move == "pass" else ply.move))
        if comment := _comment(ply):
            lines += [" ".join(words), f"{{{comment}}}"]
            words = []
    lines.append(" ".join(words))
    if verdict := game.row.get("verdict"):
        lines.append(f"{{{verdict}.}}")
    wrapped = (each for line in lines for each in textwrap.wrap(line, _WIDTH, break_on_hyphens=False))
    return "\n".join([*wrapped, _result(game)]).replace("_", " ")


def _comment(ply: Ply) -> str:
    if not ply.analysis or not ply.analysis.judgement.mark:
        return ""
    judgement, margin, best_line = ply.analysis
    text = f"Move {ply.number}: {ply.side.title()}'s {ply.move}{judgement.mark} {judgement.words}."
    if judgement.is_exact and margin is not None:
        best = margin + judgement.least_loss
        return f"{text} It leads to {margin:+d}, and the best line to {best:+d}: {best_line}."
    return f"{text} Better: {best_line}." if best_line else text
