"""The one rule for text that a reader does not take as part of a record: titles, notes, comments, tails.

Whatever in it could change the question (moves, a side, an N) is either understood or refused, by name.
"""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from ....solver.rules.bitboard import PASS
from ..records import BadRecord, Notes, ParseError, Unsure, attempt, excerpt
from ..symbols.squares import MOVE_FLAGS, read_moves, side_named

_CHARACTERS_TO_LOOK_AT = 2000
_SIDE = r"(black|white|[xobw*@●○])"
_SYMBOL_AFTER = r"(?:\s*[(\[]\s*'?\S'?\s*[)\]])?"  # as in "White (o)"
_TURN = r"(?:to[\s_-]?(?:move|play)|turn|side|next(?:[\s_](?:player|move))?|current[\s_]player)"
# This matches "Black to move", "White (o) plays", "Turn: X", a lone "O" and "白番".
_SIDE_STATED = re.compile(
    rf"(?<![\w*]){_SIDE}{_SYMBOL_AFTER}(?:['\u2019]?s)?\s+(?:is\s+)?"
    r"(?:to\s+(?:move|play)\b(?!\s*[:=]\s*(?:black|white)\b)"
    r"|(?:turn|moves?|plays)\b(?!\s*(?:[:=]\s*\S|[a-h][1-8]\b|last\b)))"
    rf"|{_TURN}\s*[:=]\s*{_SIDE}(?![\w*])|^{_SIDE}[.;,]*$|([黒黑白])の?(?:手番|番|先)",
    re.IGNORECASE,
)
# This is a quick first look. It must match every text that the pattern above does.
MAY_STATE_A_SIDE = re.compile(
    r"move|play|turn|side|next|^\W*(?:black|white|[xobw*@])\W*$|[^\x00-\x7f]", re.IGNORECASE
)
_ENDS_WITH_A_VERB = re.compile(r"(?:moves|plays)$", re.IGNORECASE)
_COLOURS = {
    "black": re.compile(r"\b(?:black|schwarz|noirs?|negras|nero|zwart)\b|[黒黑]", re.IGNORECASE),
    "white": re.compile(r"\b(?:white|wei(?:ß|ss)|blancs?|blancas|bianco)\b|白", re.IGNORECASE),
}
# This matches "to play", "Ann's turn", "Current player", "stm=1" and "am Zug".
_ABOUT_THE_TURN = re.compile(
    r"\bto[\s_-]?(?:move|play|go)\b|['\u2019]s\s+(?:turn|move)\b|\b(?:your|my)\s+turn\b"
    r"|\b(?:current|next|active)[\s_]player\b"
    r"|\b(?:turn|side|player|mover|stm)\s*[:=]\s*(?:-?[012]|[xobw*●○]|dark|light|true|false)(?!\w)"
    r"|\bam\s+zug\b|\btrait\s+aux?\b|手番",
    re.IGNORECASE,
)
_A_SIDE = re.compile(r"\b[XOBW]\b|[●○]")
_TURN_WORD = re.compile(
    r"\b(?:move|turn|next|starts?|begins?|first|play|colou?r|pass(?:ed|es)?|side)\b|番", re.IGNORECASE
)
_PLAYER = re.compile(r"\bplayer\b", re.IGNORECASE)
# This matches "Black: Ann" and "White (o) 12".
_COUNT_OR_NAME = re.compile(r"(?:black|white)(?:\s*\(.\))?\s*(?:[:=]\s*\S|[0-9]+$)", re.IGNORECASE)
# After a word such as "last " or "after ", a statement is not about the side that moves now.
_OF_THE_PAST = re.compile(r"\b(?:last|after|previous|winning|losing|not)\s+$", re.IGNORECASE)
# This matches "N=3" and "n: 3.0".
_N_STATED = re.compile(r"\bN\s*[=:]\s*([-+]?[0-9][0-9.]*?)(?=\.?(?![\w.]))", re.IGNORECASE)
# This matches "in 3 moves".
_ABOUT_N = re.compile(r"\b(?:in|within)\s+[0-9]+\s+(?:moves?|turns?)\b", re.IGNORECASE)

_SQUARE = r"[a-h][1-8]"
# Separators and a move's number may stand between two squares.
_BETWEEN = r"[\s,+>/-]{0,4}(?:[0-9]{1,2}\.\s?)?"
_ANNOUNCED = rf"(?:after|then|moves)[\s:=]+{_SQUARE}\b"
# This matches two or more squares, as in "f5d6" and "f5, d6 2. c3", or one as in "then f5".
_MOVES = re.compile(
    rf"(?<![a-z0-9])(?:{_SQUARE}(?:{_BETWEEN}{_SQUARE})+(?![a-z0-9]{{3}})|{_ANNOUNCED})", MOVE_FLAGS
)
# Beside a board, less counts as moves: squares in any brackets, as in "B[f5];W[d6]", or one square and the
# start of another, as in "f5d".
_MOVES_BESIDE = re.compile(
    rf"{_MOVES.pattern}|(?<![a-z0-9]){_SQUARE}(?:(?:[\W_BW]{{1,6}}{_SQUARE})+|[a-z][0-9]?\b)", MOVE_FLAGS
)
# This matches a move with its score, as in "F5:+2".
_SCORED_MOVE = re.compile(rf"{_SQUARE}\s*:\s*[-+]?[0-9]+", MOVE_FLAGS)
_NOT_TO_BE_PLAYED = re.compile(
    r"\b(?:legal|valid|possible|best|solution|answer|pv|last|played|line|optimal)\b", re.IGNORECASE
)


class Hint(NamedTuple):
    """A line of its own that says something about a board."""

    line: int
    notes: Notes
    is_binding: bool = (
        False  # It plainly says who is to move, so a board that names the other side is an error.
    )
    bare: str = ""  # A lone digit or square is a title above a board, and an error below the last.


def read_notes(text: str, board: str | None = None, is_comment: bool = False) -> Notes:
    """Return what `text` says about `board`, or about some board nearby.

    Moves in it raise ParseError if they might be meant to be played. Those in a comment never are.
    """
    text = _normalised(text)
    if not is_comment:
        refuse_moves(text, board)
    statements = (
        each for each in _SIDE_STATED.finditer(text) if not _OF_THE_PAST.search(text, 0, each.start())
    )
    sides = {side_named(stated[stated.lastindex or 0]) for stated in statements}
    return Notes(
        next(iter(sides)) if len(sides) == 1 else None,
        n_in(text),
        unsure=None if len(sides) == 1 else _unsure_side(text, bool(sides), is_comment),
    )


def _normalised(text: str) -> str:
    return unicodedata.normalize("NFKC", text[:_CHARACTERS_TO_LOOK_AT]).strip(' \t,;"%#')


def plainly_states_the_side(text: str) -> bool:
    """Say whether a text that names a side does so beyond doubt. "Black moves to a3" may be history."""
    return any(not _ENDS_WITH_A_VERB.search(each[0]) for each in _SIDE_STATED.finditer(_normalised(text)))


def starts_with_side(text: str) -> bool:
    return bool(_SIDE_STATED.match(text))


def n_in(text: str) -> str | None:
    """Return the N in a text as it is written, or None.

    A phrase such as "in 3 moves" is returned whole, so that it is refused as an N unless -n overrides it.
    """
    if stated := _N_STATED.search(text):
        return stated[1]
    return about[0] if (about := _ABOUT_N.search(text)) else None


def _unsure_side(text: str, states_both: bool, is_comment: bool) -> Unsure | None:
    """Return a doubt if the text may name the side to move, though it does not plainly state one."""
    colours = sum(bool(colour.search(text)) for colour in _COLOURS.values())
    names_a_side = colours or _A_SIDE.search(text)
    about_the_turn = _ABOUT_THE_TURN.search(text) or (names_a_side and _TURN_WORD.search(text))
    is_plain_fact = colours == 2 or _COUNT_OR_NAME.match(text)
    about_one_side = not is_plain_fact and (
        (colours and not is_comment) or (names_a_side and _PLAYER.search(text))
    )
    return unsure_about(excerpt(text)) if states_both or about_the_turn or about_one_side else None


def is_colour(word: str) -> bool:
    return word in ("dark", "light") or any(colour.fullmatch(word) for colour in _COLOURS.values())


def is_explained(name: str) -> bool:
    """Say whether moves under this name, such as `best` or `solution`, are plainly not to be played."""
    return bool(_NOT_TO_BE_PLAYED.search(name.replace("_", " ")))


def unsure_about(what: str) -> Unsure:
    return Unsure(f"{what} may name the side to move; write 'Black to move' or 'White to move', or remove it")


def led_to(moves: bytes, board: str) -> bool:
    """Say whether all the moves are on occupied squares, and so can only be the board's past."""
    return all(move == PASS or board[move] != "-" for move in moves)


def refuse_moves(text: str, board: str | None = None) -> None:
    """Raise ParseError if the text has moves that might be meant to be played."""
    pattern = _MOVES_BESIDE if board else _MOVES
    for found in pattern.finditer(_SCORED_MOVE.sub(";", text)):
        if is_explained(found.string[: found.start()]):
            continue
        if not (board and led_to(read_moves(found[0]), board)):
            raise ParseError(
                f"cannot tell if the moves {excerpt(found[0])} are to be played; "
                "to play them write BOARD SIDE;MOVES, and otherwise put % before them"
            )


def hint_in(number: int, line: str, is_comment: bool = False) -> list[Hint]:
    """Return a list of the line's one hint, or an empty list if it says nothing that matters."""
    notes = read_notes(line, None, is_comment)
    return [Hint(number, notes, not is_comment and plainly_states_the_side(line))] if any(notes) else []


def findings_beside_rows(line: str) -> Sequence[Hint | BadRecord]:
    """Return the hint or the error in a line beside a grid, where even "1", "G1" or "1 G1" may matter.

    Its line is 0, so that the result can be kept for other lines with the same text.
    """
    if re.fullmatch(rf"-?[012](?:[\s,;]+{_SQUARE})?|{_SQUARE}", line, MOVE_FLAGS):
        return [Hint(0, Notes(), bare=line)]
    found = attempt(0, hint_in, 0, line)
    return [found] if isinstance(found, BadRecord) else found
