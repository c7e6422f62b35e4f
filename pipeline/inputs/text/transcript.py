"""Games as lists of squares from the usual start: f5d6c3, spaced or numbered, perhaps with a name."""

import re
from collections.abc import Iterator
from itertools import takewhile

from ....solver.rules.bitboard import PASS
from ....solver.rules.games import BY_BLACK, BY_WHITE
from ...support.memo import memoised
from ..annotations.notes import notes_of, with_notes
from ..annotations.remarks import Hint, n_in
from ..batch import Batch, batched
from ..document import Document, is_comment
from ..fields import Picker
from ..records import Game, Notes, ParseError, Record, attempt, excerpt
from ..symbols.results import SCORE, result_in_row
from ..symbols.squares import MOVE, MOVE_FLAGS, is_prose, is_ruler, read_moves, read_squares

NAME = "transcripts"

# This is a move's number with what ends it, as in `12.` or `12)`.
_NUMBER = r"[0-9]{1,9}(?:[.):]+|\s)"
_GAP = r'[\s,;"\xa0]'
# Each word is moves from end to end, so that the name "Pavlov" is not taken for a pass.
_ONE_WORD = rf"(?>(?:{MOVE}(?>(?:-(?!-))?(?:[0-9]{{1,2}}\.)?))+)\.?+(?={_GAP}|[:+]|(?<=-)[0-9]{{1,2}}$|$)"
# This matches a run of moves, such as "f5d6c3" or "1. f5 d6 2. c3-d3".
_MOVES = re.compile(rf"(?>(?:{_GAP}*+(?>(?:{_NUMBER}{_GAP}*+)?){_ONE_WORD})+)", MOVE_FLAGS)
# Logistello writes "+f5-d6", where + marks a move of Black's and - one of White's.
_SIGNED_MOVES = re.compile(r"(?>(?:\s?[-+](?:[a-h][1-8]|pa(?:ss)?))+)(?=[\s:]|$)", MOVE_FLAGS)
# This matches "40-24", "+16", "1/2-1/2" and "*".
_RESULT = re.compile(r"[-+]?[0-9]{1,2}(?:\s?[-:]\s?[0-9]{1,2})?|1/2-1/2|\*")
# This matches the next number, such as "2.", or the next move, such as "f5". A result is neither.
_NUMBER_OR_MOVE = re.compile(rf"[\s,-]*?(?:([0-9]{{1,3}})(?![0-9]|\s?-\s?[0-9])[.):]*|({MOVE}))", MOVE_FLAGS)
# This matches a note below a saved game, such as "Round: 3" or "Ann 16:18 Bob". It names no square.
_NOTE = re.compile(r"(?!.*\b[a-hA-H][1-8])([^:]{1,80}):(.*)")
_USED_NOTES = ("black", "white", "tournament", "year")
_LONGEST_GAME = 3000  # characters
# This matches a name before the moves, as in "Tiger: f5d6".
_NAME_FIRST = re.compile(
    r"(?![a-h][1-8]|[0-9]+\.)([^:=\t]{1,80})[:=\t]\s*(?=[a-h][1-8]\s?[a-h][1-8])", MOVE_FLAGS
)
# After the last sound move, this matches a slip such as "j9", "5f" or a lone "f", or a word with more moves
# after it, as in "oops c3".
_DAMAGED_MOVE = re.compile(
    rf"(?:[a-z][0-9]{{1,2}}|[0-9][a-z])\b|[a-h1-8]$|\S*[a-h][1-8][a-z][0-9]|[a-h][1-8]"
    rf"|\S+\s+(?:{_NUMBER}\s*)?[a-h][1-8]\b",
    MOVE_FLAGS,
)
# This matches two moves in a row, as in "f5d6" and "f5 2. d6", or a line of one move, such as "1. f5".
_TWO_MOVES = re.compile(
    rf"[a-h][1-8](?: ?[-+])?{_GAP}{{0,3}}(?:{_NUMBER}\s?)?(?:[a-h][1-8]|pass\b)"
    r"|^(?:1\.\s?|\+)?[a-h][1-8](?::?\s+[-+]?[0-9 ]+)?$",
    MOVE_FLAGS,
)
# This is a number with its one or two moves, as in `12. f5 d6`.
_PAIR = rf"([0-9]{{1,2}})[.):\s]++(?>(?:{MOVE}(?>(?:-(?!-))?)[\s,]*+){{1,2}})(?![a-h][1-8])"
_OPENING_PAIR = re.compile(rf"(?:{MOVE}\s+)?{_PAIR}", MOVE_FLAGS)
_LAST_PAIR = re.compile(rf"(?<![a-z0-9]){_PAIR}[^0-9]*$", MOVE_FLAGS)
# This finds more moves in what looked like the game's name, as in "(a comment) c3" or "then 5. c3".
_MORE_MOVES = re.compile(
    rf"[)}}\]]\s*+(?:{_NUMBER}\s*+)?[a-h][1-8]|\b[0-9]{{1,2}}[.)]\s*+[a-h][1-8]", MOVE_FLAGS
)


# This matches a game that is nothing but squares, such as "f5d6c3" or "F5 D6 C3". Most games are.
PLAIN_GAME = re.compile(r"(?>(?:[a-hA-H][1-8][ ,]?)+)")
# A lone dash is a pass before a move, as in "f5 - c3" or "9. - c3", and at the end of a numbered pair.
_DASH_FOR_A_PASS = re.compile(
    r"((?:[a-h][1-8]|[0-9][.):])\s++)-(?=\s++(?:[0-9]{1,2}\.\s*+)?[a-h][1-8]\b)|([0-9][.):]\s*+[a-h][1-8]\s++)-$",
    MOVE_FLAGS,
)


@memoised
def recognises(line: str) -> bool:
    return bool(_TWO_MOVES.search(line[:300]))


def read(document: Document) -> Iterator[Batch]:
    title = takewhile(
        lambda each: is_comment(each[1]) or not _is_game(each[1]), document.lines(comments=True)
    )
    return with_notes(
        batched(_games(document)), notes_of([Hint(number, Notes(n=n_in(line))) for number, line in title])
    )


def _is_game(line: str) -> bool:
    return bool(re.match(r"(?:1\.\s*)?[a-hA-H][1-8]|1\.$", line) or recognises(line) or not is_prose(line))


def _games(document: Document) -> Iterator[Record]:
    first_line, game, notes = 0, "", dict[str, str]()
    picker = document.picker(_USED_NOTES)
    for number, written in document.lines():
        line = _with_passes(written)
        if game and (longer := _joined(game, line)):
            game = longer
        elif game and (note := _NOTE.fullmatch(line)) and is_prose(line) and not n_in(line):
            notes[note[1]] = note[2].strip()
        elif _is_game(line) or (game and not is_ruler(line)):  # The line is no title.
            if game:
                yield attempt(first_line, _with_notes, first_line, game, notes, picker)
            first_line, game, notes = number, line, {}
    if game:
        yield attempt(first_line, _with_notes, first_line, game, notes, picker)


def _with_passes(text: str) -> str:
    return _DASH_FOR_A_PASS.sub(r"\1\2pass", text) if "-" in text else text


def _with_notes(number: int, text: str, notes: dict[str, str], picker: Picker) -> Game:
    game = read_game(number, text)
    if not notes:
        return game
    by_name = {name.lower(): value for name, value in notes.items()}
    black, white, event, date = map(by_name.get, _USED_NOTES)
    result = result_in_row(
        *(by_name.get(name, "") for name in ("winner", "result", "black disks", "white disks"))
    )
    kept = picker.kept_among(notes)
    return game._replace(
        black=black, white=white, event=event, date=date, result=result or game.result, kept=kept
    )


def _joined(game: str, line: str) -> str | None:
    """Return the game with the line added, or None if the line is no part of it.

    Numbered moves may be wrapped even within a word.
    """
    if len(game) > _LONGEST_GAME:
        return None
    if game[0] == "1":
        for text in (f"{game} {line}", game + line):
            end = _end_of_numbered_moves(text)
            if end > len(game) and not _MOVES.match(text, end):
                return text
        if _RESULT.fullmatch(line) and _end_of_numbered_moves(game) >= len(game.rstrip("0123456789- ")):
            return f"{game} {line}" if game[-1] != "-" else game + line
    return f"{game} {line}" if _continues(game, line) else None


def _end_of_numbered_moves(text: str) -> int:
    """Return how far the text has one or two moves to each number, counting from 1."""
    end = number = moves = 0
    while token := _NUMBER_OR_MOVE.match(text, end):
        if number:
            is_next_number = bool(token[1] and moves) and int(token[1]) - number in (1, 2)
        else:
            is_next_number = token[1] == "1"
        if is_next_number:
            number, moves = int(token[1]), 0
        elif token[2] and number and (moves < 2 or read_moves(token[2])[0] == PASS):
            moves += 1
        else:
            break
        end = token.end()
    return end


def _continues(before: str, line: str) -> bool:
    """Say whether the line's first numbered move follows the last one in `before`.

    A list of numbered games never runs on in this way, since it has more than two moves to a number.
    """
    opening = _OPENING_PAIR.match(line[:80])
    ending = opening and _LAST_PAIR.search(before[-80:])
    return bool(ending and opening and int(opening[1]) - int(ending[1]) in (1, 2))


def moves_alone(text: str) -> bytes:
    """Return the moves of a text that holds nothing else, or no moves. A result may follow two or more."""
    text = text.strip(' \t,;"')
    found = _MOVES.match(text) or _SIGNED_MOVES.match(text)
    if not found:
        return b""
    moves, rest = read_moves(found[0]), text[found.end() :].strip(' \t,;:"')
    is_whole = not rest or (len(moves) > 1 and _RESULT.fullmatch(rest))
    return moves if is_whole and moves.count(PASS) < len(moves) else b""


def _read_signed(number: int | None, text: str) -> Game | None:
    """Return the game if it is written as Logistello does, or else None."""
    if not (found := _SIGNED_MOVES.match(text)):
        return None
    if recognises(rest := text[found.end() :].strip(" \t:")):
        raise ParseError(f"{excerpt(rest)} has more moves after the end of the game's")
    signs = re.findall("[-+]", found[0])
    codes = (
        move + (BY_BLACK if sign == "+" else BY_WHITE)
        for sign, move in zip(signs, read_moves(found[0]), strict=True)
    )
    return Game(number, bytes(codes), n=n_in(rest), label=rest or None)


def read_game(number: int | None, text: str) -> Game:
    if PLAIN_GAME.fullmatch(text):
        return Game(number, read_squares(text))
    text = _with_passes(text)
    if signed := _read_signed(number, text):
        return signed
    name_first = _NAME_FIRST.match(text)
    found = _MOVES.match(text, name_first.end() if name_first else 0)
    moves = read_moves(found[0]) if found else b""
    rest = text[found.end() if found else 0 :].strip(' \t,;:"\xa0')
    # After moves in lower case, a capital B or D is a result, and not half a move.
    is_result = _RESULT.fullmatch(rest) or (rest in ("B", "D") and text[:-1].islower())
    if (
        not found
        or (_DAMAGED_MOVE.match(rest[:80]) and not is_result)
        or _MORE_MOVES.search(rest)
        or recognises(rest[-200:] + " ")
    ):
        sound = re.match(rf"(?:{_NUMBER}\s*)?(?:[a-h][1-8])*", rest, MOVE_FLAGS)
        assert sound
        before = moves + read_moves(sound[0])
        move = len(before) - before.count(PASS) + 1
        raise ParseError(
            f"move {move}: {excerpt(rest[sound.end() :])} does not start with a square from a1 to h8"
        )
    label = name_first[1].strip() if name_first else rest
    if not is_prose(label) or not is_prose(rest):
        raise ParseError(
            f"{excerpt(label)} beside the moves looks like a board; a game from a board is BOARD SIDE;MOVES"
        )
    score = rest if SCORE.fullmatch(rest) else None  # A lone number may be an opening's value.
    return Game(number, moves, n=n_in(f"{label} {rest}"), label=label or None, result=score)
