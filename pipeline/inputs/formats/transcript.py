"""Games as lists of squares from the usual start: f5d6c3, spaced or numbered, perhaps with a name."""

import re
from collections.abc import Iterator

from pipeline.inputs.formats.document import Document
from pipeline.inputs.formats.records import Game, Record, Unreadable, attempt, excerpt
from pipeline.inputs.formats.squares import MOVE, MOVE_FLAGS, is_prose, is_ruler, read_moves
from solver.bitboard import PASS

_NUMBER = r"[0-9]{1,9}(?:[.):]+|\s)"
_GAP = r'[\s,;"\xa0]'
# Each word is moves from end to end, so that the name "Pavlov" is not taken for a pass.
_MOVES = re.compile(
    rf"(?:{_GAP}*+(?:{_NUMBER}{_GAP}*+)?+(?:{MOVE}(?:-(?!-))?+(?:[0-9]{{1,2}}\.)?+)++\.?+(?={_GAP}|$))++",
    MOVE_FLAGS,
)
_NAME_FIRST = re.compile(
    r"(?![a-h][1-8]|[0-9]+\.)([^:=\t]{1,80})[:=\t]\s*(?=[a-h][1-8]\s?[a-h][1-8])", MOVE_FLAGS
)
_DAMAGED_MOVE = re.compile(
    rf"(?:[a-z][0-9]{{1,2}}|[0-9][a-z])\b|[a-h1-8]$|\S*[a-h][1-8][a-z][0-9]|[a-h][1-8]|\S+\s+(?:{_NUMBER}\s*)?[a-h][1-8]\b",
    MOVE_FLAGS,
)
_TWO_MOVES = re.compile(
    rf"[a-h][1-8]-?{_GAP}{{0,3}}(?:{_NUMBER}\s?)?(?:[a-h][1-8]|pass\b)|^(?:1\.\s?)?[a-h][1-8]$", MOVE_FLAGS
)
_PAIR = rf"([0-9]{{1,2}})[.):\s]++(?:{MOVE}(?:-(?!-))?+[\s,]*+){{1,2}}+(?![a-h][1-8])"
_OPENING_PAIR = re.compile(rf"(?:{MOVE}\s+)?{_PAIR}", MOVE_FLAGS)
_LAST_PAIR = re.compile(rf"(?<![a-z0-9]){_PAIR}[^0-9]*$", MOVE_FLAGS)
# In what looked like the game's name.
_MORE_MOVES = re.compile(
    rf"[)}}\]]\s*+(?:{_NUMBER}\s*+)?[a-h][1-8]|\b[0-9]{{1,2}}[.)]\s*+[a-h][1-8]", MOVE_FLAGS
)


def recognises(line: str) -> bool:
    return bool(_TWO_MOVES.search(line[:300]))


def read(document: Document) -> Iterator[Record]:
    first_line, lines = 0, list[str]()
    for number, line in document.lines():
        if lines and _continues(lines[-1], line):
            lines.append(line)
        elif (
            re.match("[a-hA-H][1-8]", line)
            or recognises(line)
            or not is_prose(line)
            or (lines and not is_ruler(line))
        ):  # not a title
            if lines:
                yield attempt(first_line, read_game, first_line, " ".join(lines))
            first_line, lines = number, [line]
    if lines:
        yield attempt(first_line, read_game, first_line, " ".join(lines))


def _continues(before: str, line: str) -> bool:
    """Numbered moves run on over lines. Numbered games do not: they have more than two moves to a number."""
    opening = _OPENING_PAIR.match(line[:80])
    ending = opening and _LAST_PAIR.search(before[-80:])
    return bool(ending and opening and int(opening[1]) - int(ending[1]) in (1, 2))


def read_game(number: int | None, text: str) -> Game:
    name_first = _NAME_FIRST.match(text)
    found = _MOVES.match(text, name_first.end() if name_first else 0)
    moves = read_moves(found[0]) if found else b""
    rest = text[found.end() if found else 0 :].strip(' \t,;"\xa0')
    if (
        not found
        or _DAMAGED_MOVE.match(rest[:80])
        or _MORE_MOVES.search(rest)
        or recognises(rest[-200:] + " ")
    ):
        sound = re.match(rf"(?:{_NUMBER}\s*)?(?:[a-h][1-8])*", rest, MOVE_FLAGS)
        assert sound
        before = moves + read_moves(sound[0])
        move = len(before) - before.count(PASS) + 1
        raise Unreadable(
            f"move {move}: {excerpt(rest[sound.end() :])} does not start with a square from a1 to h8"
        )
    return Game(number, moves, label=(name_first[1].strip() if name_first else rest) or None)
