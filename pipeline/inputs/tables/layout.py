"""A table's columns with their roles. Any other column that could have one is watched in every row."""

import contextlib
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from ....solver.rules.bitboard import PASS
from ....solver.rules.notation import SIDES
from ...options.table import COLUMN, column_given
from ...support.wording import worded
from ..annotations.remarks import is_colour, led_to, read_notes
from ..fields import listed, plain_name
from ..records import Doubt, Game, ParseError, Position, Record, attempt, excerpt
from ..symbols.alphabet import side_in, symbols_in
from ..symbols.squares import read_moves, side_named
from ..text import oneline, transcript
from .cells import as_transcript, read_board_cell, read_row

# In place of a role, this marks a column of free text, which might say "White to move".
REMARK = "remark"
# This marks a column of moves beside the one that is certainly the game, which they might continue.
MORE_MOVES = "more moves"
LONGEST_IDLE_CELL = 2  # In a rival column, a lone square may be an id, or the move played.
_NOT_THE_SIDE = {"winner", "result", "label", "id", "name"}
# This matches plain names of columns such as "nextplayer", "isblack" and "wtm".
_ABOUT_THE_TURN = re.compile(
    "tomove|play|turn|side|next|mover|colou?r|trait|zug|^is(?:black|white)$|^[wb]tm$"
)
# This matches cells such as "1", "-1.0", "p2", "true" and "black_player".
_CODED_SIDE = re.compile(r"(?:p|player)? ?[-+]?[012](?:\.0)?|[tfyn]|true|false|yes|no|.*(?:black|white).*")
_MISSING = {"", "-", "na", "n/a", "nan", "none", "null", "unknown"}

Row = Sequence[str] | Mapping[int, str]


def is_missing(cell: str) -> bool:
    return cell.lower() in _MISSING


def is_game(cell: str) -> bool:
    """Say whether a cell reads as a game. A hash that merely has two squares in it does not."""
    text = as_transcript(cell)
    return transcript.recognises(text) and isinstance(attempt(None, transcript.read_game, None, text), Game)


def states_a_side(cell: str) -> bool:
    return len(cell) > len("black") and read_notes(cell, is_comment=True).to_move is not None


def may_be_side(name: str, cells: Iterable[str]) -> bool:
    """Say whether a column with these cells, and perhaps more, could be the side to move."""
    words, plain = {cell.lower() for cell in cells}, plain_name(name)
    if {plain, plain_name(name.rpartition(".")[2])} & _NOT_THE_SIDE:
        return False
    is_coded = all(map(_CODED_SIDE.fullmatch, words)) or (
        len(words) <= 2 and re.search("tomove|toplay|trait|zug", plain)
    )
    are_sides = all(is_colour(word) or side_named(word) or states_a_side(word) for word in words)
    return are_sides or bool(is_coded and _ABOUT_THE_TURN.search(plain))


@dataclass(frozen=True)
class Layout:
    names: Sequence[str]
    roles: Mapping[str, int]
    rivals: Sequence[tuple[str, int]] = ()  # a role, and another column that could have it
    symbols: tuple[str, ...] = ()
    kept: Mapping[str, int] = field(default_factory=dict)  # by the keys of `--keep`

    @cached_property
    def used(self) -> list[int]:
        return sorted({*self.roles.values(), *self.kept.values(), *(at for _, at in self.rivals)})

    def __str__(self) -> str:
        chosen = ((role, self.names[at][:40]) for role, at in self.roles.items())
        return ", ".join(role if name == role else f"{name!r} as {role}" for role, name in chosen)

    def read(self, line: int | None, row: Row) -> Record:
        return attempt(line, self._read, line, row)

    def refuse_doubt(self, rows: Iterable[Row]) -> None:
        """Raise any Doubt in the first rows now, so that such a table gives no record at all."""
        if self.rivals:
            for row in rows:
                self.read(None, row)

    def _read(self, line: int | None, row: Row) -> Record:
        record = read_row(line, {role: row[at] for role, at in self.roles.items()}, self.symbols)
        assert isinstance(record, Position | Game)
        for role, at in self.rivals:
            if not is_missing(row[at]) and self._contradicts(role, at, row, record):
                if role == "game" and _may_continue(record, row[at]):
                    raise self._doubt(MORE_MOVES, at, line)
                raise self._doubt("to_move" if role == REMARK else role, at, line)
        return record

    def _contradicts(self, role: str, at: int, row: Row, record: Position | Game) -> bool:
        """Say whether the rival column `at` would give another record if it had the role."""
        cell = row[at]
        if role == REMARK:
            is_a_side = cell.lower() in SIDES and may_be_side(self.names[at], [cell])
            return record.to_move is None and (is_a_side or states_a_side(cell))
        if role == "to_move":
            cell = side_in(cell, self.symbols)
            has_own_side = record.to_move and role not in self.roles
            agrees = record.to_move and side_named(cell) == record.to_move
            return not has_own_side and not agrees and may_be_side(self.names[at], [cell])
        if role == "board":
            with contextlib.suppress(ParseError):
                other = read_board_cell(None, cell, self.symbols)
                return other.board != record.board or other.to_move not in (None, record.to_move)
            return bool(oneline.recognises(cell) or symbols_in(cell))
        if len(cell) <= LONGEST_IDLE_CELL or not is_game(cell):
            return False
        if role == MORE_MOVES:
            return _may_continue(record, cell)
        if role in self.roles:
            return read_moves(cell) != read_moves(row[self.roles[role]])
        if not led_to(read_moves(cell), record.board):
            raise ParseError(
                worded(
                    "cannot tell if the moves {} are to be played from this row's board; "
                    "{} ignores them, and with {} as well they are played",
                    excerpt(cell),
                    column_given("board", "NAME"),
                    column_given("game", "NAME"),
                )
            )
        return False

    def _doubt(self, role: str, rival: int, line: int | None) -> Doubt:
        name = excerpt(self.names[rival])
        if role == MORE_MOVES:
            template = (
                "the moves in the column {} may continue those in {}; "
                "join them in one column, or pass {} to drop them"
            )
            return Doubt(
                worded(template, name, excerpt(self.names[self.roles["game"]]), column_given("game", "NAME")),
                COLUMN,
                line,
            )
        cause = f"the column {name} may be {role}"
        if role in self.roles:
            chosen = excerpt(self.names[self.roles[role]])
            cause = f"the columns {chosen} and {name} may both be {role}, and differ"
        advice = worded("pass {}, or {} for none", column_given(role, "NAME"), column_given(role, ""))
        return Doubt(worded("{}; {}. The columns are {}", cause, advice, listed(self.names)), COLUMN, line)


def _may_continue(record: Position | Game, moves: str) -> bool:
    """No square is played twice, so moves that share one with the game cannot follow it."""
    return isinstance(record, Game) and (set(read_moves(moves)) - {PASS}).isdisjoint(record.moves)
