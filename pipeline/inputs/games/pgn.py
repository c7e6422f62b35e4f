"""Games in PGN: tags in brackets, then numbered squares."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from ....solver.rules.bitboard import PASS
from ....solver.rules.notation import START, Side
from ..document import Document, is_comment
from ..records import Game, ParseError, Record, attempt, excerpt
from ..symbols.squares import MOVE, MOVE_FLAGS, is_prose, read_moves, read_side
from ..text import fen, oneline
from ..text.fen import CHESS
from . import transcript

NAME = "PGN"

# This matches a tag such as `[Event "Club evening"]`. Its value may hold quotation marks, escaped or not.
_TAG = re.compile(r'\[\s*(\w{1,40})\s+"((?>(?:[^"\\]|\\.|"(?!\s*\]))*))"\s*\]\s*')
_TAGS_ONLY = re.compile(f"(?>(?:{_TAG.pattern})+)")
# This matches a line of nothing but numbers and squares, such as "1. f5 d6 2. c3".
_ONLY_MOVES = re.compile(r"(?>(?:[0-9]{1,2}\.|[a-hA-H][1-8]|\s)+)")
# A token is a result such as "40-24", moves such as "f5d6", filler such as "12." or "$1" or "!?", a bracket,
# or any other word.
_TOKEN = re.compile(
    rf"(?P<result>(?:[0-9]{{1,2}}\s?-\s?[0-9]{{1,2}}|1/2-1/2|\*)(?![\w-]))|(?P<moves>(?>{MOVE}+)(?![\w-]))"
    r"|(?P<filler>[0-9]++(?:\.+|(?=\s))|\$[0-9]+|[!?.,]+)|(?P<bracket>[{}();])|[^\s{}();]+",
    MOVE_FLAGS,
)
# This matches "Nf3", "exd5", "O-O" and "e8=Q".
_CHESS_MOVE = re.compile(r"[KQRBN][a-h1-8]?x?[a-h][1-8]|[a-h]x[a-h][1-8]|O-O|[a-h][18]=")

_NESTING = {"(": 1, ")": -1}


def recognises(line: str) -> bool:
    return bool(_TAG.match(line))


@dataclass
class _Draft:
    """A game whose lines are still being read."""

    line: int
    tags: dict[str, str] = field(default_factory=dict)
    moves: list[str] = field(default_factory=list)
    in_comment: bool = False
    variations: int = 0
    ended: bool = False
    fault: ParseError | None = None

    def add_movetext(self, number: int, line: str) -> None:
        if not (self.in_comment or self.variations) and _ONLY_MOVES.fullmatch(line):
            self.moves.append(line)
            return
        for token in _TOKEN.finditer(line):
            if self.in_comment or token[0] == "{":
                self.in_comment = token[0] != "}"
            elif token[0] == ";":
                return
            elif token[0] == "(" or self.variations:
                self.variations += _NESTING.get(token[0], 0)
            elif token.lastgroup == "moves" and not self.ended:
                self.moves.append(token[0])
            elif token.lastgroup == "result":
                self.ended = True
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
        for name, value in pairs:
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
        names_another = tag in ("event", "round", "black", "white") and self.tags.get(tag, value) != value
        return bool(self.moves or self.ended or (names_another and len(self.tags) > 1))

    def is_restarted_by(self, line: str) -> bool:
        """Say whether this line begins at move 1 again, and so opens a game that has no tags."""
        return bool(self.moves and not (self.in_comment or self.variations) and re.match(r"1\.(?!\.)", line))

    def game(self) -> Game:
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
        black, white, event, date = (
            value if (value := self.tags.get(name, "")).strip("?.") else None
            for name in ("black", "white", "event", "date")
        )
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
        )


def read(document: Document) -> Iterator[Record]:
    draft: _Draft | None = None
    for number, line in document.lines(comments=True):
        if is_comment(line) and not (draft and draft.in_comment):
            continue
        tags = _TAGS_ONLY.match(line) if line[0] == "[" else None
        between_games = draft is None or (draft.ended and not draft.in_comment and line[0] not in "{;")
        if tags:
            pairs = [(name.lower(), re.sub(r"\\(.)", r"\1", value)) for name, value in _TAG.findall(tags[0])]
            starts_a_game = bool(draft and draft.is_followed_by(*pairs[0]))
            line = line[tags.end() :]
        elif between_games and is_prose(line) and not re.match(r"([0-9]+\.\s*)?[a-hA-H][1-8]", line):
            continue
        else:
            pairs = []
            has_first_move = between_games and bool(re.match(r"1\.|[a-hA-H][1-8]", line))
            starts_a_game = has_first_move or bool(draft and draft.is_restarted_by(line))
        if draft is None or starts_a_game:
            if draft:
                yield attempt(draft.line, draft.game)
            draft = _Draft(number)
        draft.add_tags(number, pairs)
        if line[:1] == "[" and not draft.in_comment:
            draft.fault = draft.fault or ParseError(
                f'{excerpt(line)} is not a tag such as [Name "value"]', number
            )
        elif line:
            draft.add_movetext(number, line)
    if draft:
        yield attempt(draft.line, draft.game)


def _read_fen(text: str) -> tuple[str, Side]:
    placement, side, *_ = *text.split(), "", ""  # A missing field is read as empty, and refused.
    return fen.read_placement(placement), read_side(side)
