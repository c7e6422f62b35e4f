"""Turn the cells of a table's row into a record, whatever file it came from."""

import contextlib
import json
import re
from collections.abc import Mapping, Sequence
from datetime import datetime, time
from itertools import chain
from numbers import Real
from typing import Any

import numpy as np

from ....solver.rules.notation import format_boards
from ...kinds import KIND_NAMES
from ...options.table import RULES, SYMBOLS, column_given
from ...support.wording import worded
from ..annotations.remarks import led_to, read_notes
from ..records import Doubt, Game, ParseError, Position, Record, excerpt
from ..symbols.alphabet import DIGITS, alphabet_of, side_in, symbols_in
from ..symbols.digits import PLANES, discs_in
from ..symbols.squares import DRAWN_SYMBOLS, SPREADSHEET_ERROR, ask_for_symbols, read_side, side_named
from ..text import oneline, transcript
from .bitboards import board_of_bits

# This matches a list of moves such as "['f5', 'd6']" or "(f5 d6)".
_MOVE_LIST = re.compile(
    r"""[\[(]\s*(?:['"]?(?:[a-h][1-8]|pass|pa|ps|pp|--|@@)['"]?[\s,]*)+[\])]""", re.IGNORECASE
)
_DIGIT_OF = bytes.maketrans(bytes(range(10)), b"0123456789")
# These match what Python writes for values that were not turned into plain text, with the cure for each.
_PYTHONS_OWN = {
    re.compile(r"""b['"]"""): "Python's bytes; decode them",
    re.compile(r"\W*(?:np|numpy)\.\w+\("): "NumPy's numbers; call tolist()",
}
_SURROGATE = re.compile("[\ud800-\udfff]")


class ListText(str):
    """A list as a board or a game would be read from it. That may lose much, so the items come along."""

    items: Sequence[Any]


def as_json(value: Any) -> str:
    """Return a list or a map whole, for `--keep`."""
    return cell_text(json.dumps(value, ensure_ascii=False, default=str))


def cell_text(value: Any) -> str:
    """Return a typed value as the text that a CSV file would have for it."""
    if isinstance(value, str):  # JSON may hold half of a character, which cannot be stored.
        return (value if value.isascii() else _SURROGATE.sub("\ufffd", value)).strip()
    if isinstance(value, bytes):
        return value.decode("utf-8", "replace").strip()
    if isinstance(value, np.ndarray):
        return cell_text(value.tolist())
    if isinstance(value, list | tuple):
        text = ListText(_list_text(value))
        text.items = value
        return text
    if isinstance(value, datetime) and value.time() == time() and not value.tzinfo:
        return value.date().isoformat()
    return "" if value is None else str(value).strip()


def _list_text(items: Sequence[Any]) -> str:
    """Return a list of moves, squares or rows as one text. Any other list becomes "a list"."""
    if len(items) == 2 and (board := _board_in_planes(items)):
        return board
    if len(items) == 8 and all(isinstance(row, list | tuple | np.ndarray) for row in items):
        items = list(chain.from_iterable(items))
    if len(items) == 64 and set(map(type, items)) == {int} and -100 < min(items) <= max(items) < 1000:
        # Most lists are boards of small numbers, and need none of the care below.
        return (
            bytes(items).translate(_DIGIT_OF).decode()
            if 0 <= min(items) <= max(items) <= 9
            else " ".join(map(str, items))
        )
    words = [cell_text(each) if isinstance(each, str | bytes | Real) else None for each in items[:200]]
    if len(items) > len(words) or not all(word and len(word) <= 15 for word in words):
        return "a list"
    return ("" if set(map(len, map(str, words))) == {1} else " ").join(map(str, words))


def _board_in_planes(planes: Sequence[Any]) -> str | None:
    """Return the board, if these are Black's and White's planes of 0 and 1."""
    with contextlib.suppress(ParseError, ValueError, TypeError):
        array = np.array(planes)
        if array.shape in (PLANES, (2, 64)) and array.dtype.kind in "biuf":
            return str(format_boards(*discs_in(array.reshape(1, *PLANES), ()))[0].decode())
    return None


def as_transcript(cell: str) -> str:
    """Return a list of moves, as Python or JSON writes one, as plain words. Any other cell stays as it is."""
    return " ".join(re.findall(r"[\w@-]+", cell)) if _MOVE_LIST.fullmatch(cell[:2000]) else cell


def read_row(line: int | None, cells: Mapping[str, str], symbols: tuple[str, ...] = ()) -> Record:
    """Return the record of one row. `cells` has the trimmed text for each role."""
    has_a_board = "board" in cells or "black_bits" in cells
    record = _position(line, cells, symbols) if has_a_board else _game(line, cells)
    rules, kind = (cells.get(role, "").lower() for role in ("rules", "kind"))
    if rules not in ("", *RULES):
        raise ParseError(
            worded(
                "rules is strict or passes, not {}; {} ignores it",
                excerpt(cells["rules"]),
                column_given("rules", ""),
            )
        )
    return record._replace(
        n=cells.get("n") or record.n,
        label=cells.get("label") or record.label,
        rules=rules or None,
        kind=kind if kind in KIND_NAMES else None,
        player=side_named(cells.get("player", "")),
    )


def _game(line: int | None, cells: Mapping[str, str]) -> Game:
    if not cells["game"]:
        raise ParseError("this row has no moves")
    return transcript.read_game(line, as_transcript(cells["game"]))


def read_board_cell(line: int | None, cell: str, symbols: tuple[str, ...]) -> Position | Game:
    if not cell:
        raise ParseError("this row has no board")
    for spelling, cure in _PYTHONS_OWN.items():
        if spelling.match(cell):
            raise ParseError(f"the cell {excerpt(cell)} holds {cure} before the table is saved")
    # A spreadsheet needs one of these marks, lest it take a board that starts with - for a formula.
    cell = cell if {"'", "="} & set(symbols) else cell.lstrip("'=")
    if symbols and (respelt := alphabet_of(symbols).respelt(cell)):
        return oneline.read_position(line, respelt)
    if symbols and not alphabet_of(symbols).are_numbers and alphabet_of(symbols).has_discs(cell[:64]):
        raise ParseError(worded("the board has other symbols than those of {}", SYMBOLS.name))
    used = set() if cell[:1] in "-.XOxo" and cell[1:2] != "1" else symbols_in(cell)
    if used and used <= set(DIGITS) and not symbols:
        record = oneline.read_position(line, alphabet_of(DIGITS).respelt(cell) or cell)
        return record._replace(in_digits=True) if isinstance(record, Position) else record
    if used.difference(DRAWN_SYMBOLS):
        raise Doubt(ask_for_symbols(used), SYMBOLS, line)
    is_only_squares = set(cell) <= set(DRAWN_SYMBOLS)  # The parser will say how many they are.
    if not (used or is_only_squares or oneline.recognises(cell) or SPREADSHEET_ERROR.match(cell)):
        raise ParseError(f"the cell {excerpt(cell)} is not a board")
    return oneline.read_position(line, cell)


def _position(line: int | None, cells: Mapping[str, str], symbols: tuple[str, ...]) -> Position | Game:
    if "board" in cells:
        record = read_board_cell(line, cells["board"], symbols)
    else:
        record = read_board_cell(line, board_of_bits(cells), ())
    side = cells.get("to_move", "")
    to_move = read_side(side_in(side, symbols)) if side else record.to_move
    if to_move is None and len(label := cells.get("label", "")) > len("black"):
        to_move = read_notes(label, is_comment=True).to_move
    if record.to_move not in (None, to_move):
        raise ParseError("the board and the column for the side to move name different sides")
    if cells.get("game") and not led_to(moves := _game(line, cells).moves, record.board):
        if not to_move:
            raise ParseError("moves follow the board, so the row must give the side to move")
        return Game(line, moves, record.board, to_move)
    return record._replace(to_move=to_move) if isinstance(record, Position) else record
