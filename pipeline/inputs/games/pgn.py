"""Games in PGN: tags in brackets, then numbered squares."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from ....solver.rules.bitboard import PASS
from ....solver.rules.notation import START, Side
from ...options.reading_choices import GAME_TEXTS
from ...support.memo import memoised
from ..batch import Batch, batched
from ..document import Document, has_content, is_comment
from ..fields import Picker
from ..records import Game, ParseError, Record, attempt, excerpt
from ..symbols import fen
from ..symbols.fen import CHESS
from ..symbols.results import read_result
from ..symbols.squares import MOVE, MOVE_FLAGS, is_prose, read_moves, read_side
from ..text import oneline, transcript

NAME = "PGN"

# This matches a tag such as `[Event "Club evening"]`. Its value may hold quotation marks, escaped or not.
_TAG = re.compile(r'\[\s*(\w{1,40})\s+"((?>(?:[^"\\]|\\.|"(?!\s*\]))*))"\s*\]\s*')
_TAGS_ONLY = re.compile(f"(?>(?:{_TAG.pattern})+)")
_NUMBER_OR_SQUARE = r"(?:[a-hA-H][1-8]|[0-9]{1,2}\.)"
# This matches words that are nothing but numbers and squares, such as "1. f5 d6 2.c3".
_PLAIN_MOVES = re.compile(rf"(?>(?:(?>{_NUMBER_OR_SQUARE}+)(?:\s++|$))*)")
# This matches a line, together with any further lines of plain moves that go on from a later number than 1.
_LINE = re.compile(
    r"^(?:(?=[0-9])[0-9a-hA-H. ]++(?>(?:\n(?!1\.)[0-9]{1,2}\.(?>(?: *+[a-hA-H][1-8])+) *+$)+)|.*+)",
    re.MULTILINE,
)
_ANTI_VARIANT = re.compile("anti|mis[eè]re|loser", re.IGNORECASE)
# A token is a result such as "40-24", moves such as "f5d6", filler such as "12." or "$1" or "!?", a bracket,
# or any other word.
_TOKEN = re.compile(
    rf"(?P<result>(?:[0-9]{{1,2}}\s?-\s?[0-9]{{1,2}}|1/2-1/2|\*)(?![\w-]))|(?P<moves>(?>{MOVE}+)(?![\w-])|(?<!\S)-(?!\S))"
    r"|(?P<filler>[0-9]++(?:\.+|(?=\s))|\$[0-9]+|[!?.,]+)|(?P<bracket>[{}();])|[^\s{}();]+",
    MOVE_FLAGS,
)
# This matches "Nf3", "exd5", "O-O" and "e8=Q".
_CHESS_MOVE = re.compile(r"[KQRBN][a-h1-8]?x?[a-h][1-8]|[a-h]x[a-h][1-8]|O-O|[a-h][18]=")

_USED_TAGS = (*GAME_TEXTS, "fen", "n", "size")
_NESTING = {"(": 1, ")": -1}


@memoised
def recognises(line: str) -> bool:
    return bool(_TAG.match(line))


@dataclass
class _Draft:
    """A game whose lines are still being read."""

    line: int
    tags: dict[str, str] = field(default_factory=dict)  # by their names in lower case
    as_written: dict[str, str] = field(default_factory=dict)
    moves: list[str] = field(default_factory=list)
    in_comment: bool = False
    variations: int = 0
    result: str | None = None  # This ends the moves.
    fault: ParseError | None = None

    @property
    def ended(self) -> bool:
        return self.result is not None

    def add_movetext(self, number: int, line: str) -> None:
        start, plain = 0, None if self.in_comment or self.variations else _PLAIN_MOVES.match(line)
        if plain and plain[0] and (plain.end() == len(line) or not self.ended):
            self.moves.append(plain[0])
            start = plain.end()
        for token in _TOKEN.finditer(line, start):
            if self.in_comment or token[0] == "{":
                self.in_comment = token[0] != "}"
            elif token[0] == ";":
                return
            elif token[0] == "(" or self.variations:
                self.variations += _NESTING.get(token[0], 0)
            elif token.lastgroup == "moves" and not self.ended:
                self.moves.append("pass" if token[0] == "-" else token[0])
            elif token.lastgroup == "result":
                self.result = token[0]
            elif token.lastgroup != "filler" and not self.fault:
                before = read_moves(" ".join(self.moves))
                if self.ended:
                    cause = "it comes after the result"
                elif _CHESS_MOVE.match(token[0]):
                    cause = CHESS
                else:
                    cause = "it is not a square from a1 to h8"
                self.fault = ParseError(
                    f"move {len(before) - before.count(PASS) + 1}, {excerpt(token[0])}: {cause}", number
                )

    def add_tags(self, number: int, pairs: list[tuple[str, str]]) -> None:
        for written, value in pairs:
            if (name := written.lower()) not in self.tags:
                self.as_written[written] = value
            if self.tags.setdefault(name, value) != value and name in ("fen", "n", "size"):
                self.fault = self.fault or ParseError(
                    f"the game has two different tags {name.upper()}", number
                )
            elif name != "fen" and (
                fen.recognises(value) or (len(value) >= 64 and oneline.recognises(value))
            ):
                cause = (
                    f"the tag {name.title()} holds a board; if the game starts there, write it as a FEN tag"
                )
                self.fault = self.fault or ParseError(cause, number)

    def is_followed_by(self, tag: str, value: str) -> bool:
        """Say whether this tag opens the next game.

        A game with no moves ends where a tag names another game. Any tag may simply come twice, as Edax's
        Date does.
        """
        tag = tag.lower()
        names_another = tag in ("event", "round", "black", "white") and self.tags.get(tag, value) != value
        return bool(self.moves or self.ended or (names_another and len(self.tags) > 1))

    def is_restarted_by(self, line: str) -> bool:
        """Say whether this line begins at move 1 again, and so opens a game that has no tags."""
        return bool(self.moves and not (self.in_comment or self.variations) and re.match(r"1\.(?!\.)", line))

    def game(self, picker: Picker) -> Game:
        if self.fault:
            raise self.fault
        if self.in_comment or self.variations:
            raise ParseError("a comment or a variation is never closed")
        moves = read_moves(" ".join(self.moves))
        if "fen" not in self.tags and moves[:1] in (read_moves("e4"), read_moves("d4")):
            raise ParseError(f"move 1 is on an occupied square: {CHESS}")
        if stray := next(
            (name for name in self.tags if not moves and transcript.recognises(self.tags[name])), None
        ):
            raise ParseError(
                f"the game's only moves are in its tag {stray.title()}; write them below the tags"
            )
        if self.tags.get("size", "8") != "8":
            raise ParseError(f"the board's size is {excerpt(self.tags['size'])}, not 8")
        board, to_move = _read_fen(self.tags["fen"]) if "fen" in self.tags else (START, "black")
        black, white, event, date = map(self.tags.get, GAME_TEXTS)
        result = self.tags.get("result", "").strip()
        return Game(
            self.line,
            moves,
            board,
            to_move,
            self.tags.get("n"),
            black=black,
            white=white,
            event=event,
            date=date,
            is_anti=bool(_ANTI_VARIANT.search(self.tags.get("variant", ""))),
            result=result if read_result(result).winner else self.result,
            kept=picker.kept_among(self.as_written),
        )


def read(document: Document) -> Iterator[Batch]:
    return batched(_games(document))


def _lines(document: Document) -> Iterator[tuple[int, str]]:
    """Yield the lines that are not blank. Lines that each have a pair of moves come together, as one."""
    for number, piece in document.pieces():
        for lines in _LINE.findall(piece):
            if has_content(text := lines.strip(), comments=True):
                yield number, text
            number += 1 + lines.count("\n")


@memoised
def _tags_at_the_start_of(line: str) -> tuple[list[tuple[str, str]], int]:
    """Return the tags' names and values, and how much of the line they take."""
    if not (tags := _TAGS_ONLY.match(line)):
        return [], 0
    return [(name, re.sub(r"\\(.)", r"\1", value)) for name, value in _TAG.findall(tags[0])], tags.end()


def _games(document: Document) -> Iterator[Record]:
    draft: _Draft | None = None
    picker = document.picker(_USED_TAGS)
    for number, line in _lines(document):
        if is_comment(line) and not (draft and draft.in_comment):
            continue
        pairs, length = _tags_at_the_start_of(line) if line[0] == "[" else ([], 0)
        between_games = draft is None or (draft.ended and not draft.in_comment and line[0] not in "{;")
        if pairs:
            starts_a_game = bool(draft and draft.is_followed_by(*pairs[0]))
            line = line[length:]
        elif between_games and is_prose(line) and not re.match(r"([0-9]+\.\s*)?[a-hA-H][1-8]", line):
            continue
        else:
            has_first_move = between_games and bool(re.match(r"1\.|[a-hA-H][1-8]", line))
            starts_a_game = has_first_move or bool(draft and draft.is_restarted_by(line))
        if draft is None or starts_a_game:
            if draft:
                yield attempt(draft.line, draft.game, picker)
            draft = _Draft(number)
        draft.add_tags(number, pairs)
        if line[:1] == "[" and not draft.in_comment:
            draft.fault = draft.fault or ParseError(
                f'{excerpt(line)} is not a tag such as [Name "value"]', number
            )
        elif line:
            draft.add_movetext(number, line)
    if draft:
        yield attempt(draft.line, draft.game, picker)


def _read_fen(text: str) -> tuple[str, Side]:
    placement, side, *_ = *text.split(), "", ""  # A missing field is read as empty, and refused.
    return fen.read_placement(placement), read_side(side)
