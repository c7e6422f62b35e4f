"""Turn the cells of a table's row into a record, whatever file it came from."""

import re
from collections.abc import Mapping, Sequence
from datetime import datetime, time
from numbers import Real
from typing import Any

import numpy as np

from ...kinds import KIND_NAMES
from ...options.table import RULES, SYMBOLS, column_given
from ...support.wording import worded
from ..annotations.remarks import led_to, read_notes
from ..games import transcript
from ..records import Doubt, Game, ParseError, Position, Record, excerpt
from ..symbols.alphabet import DIGITS, alphabet_of, side_in, symbols_in
from ..symbols.squares import DRAWN_SYMBOLS, ask_for_symbols, read_side, side_named
from ..text import oneline

BITS = ("black_bits", "white_bits")

# This matches a list of moves such as "['f5', 'd6']" or "(f5 d6)".
_MOVE_LIST = re.compile(
    r"""[\[(]\s*(?:['"]?(?:[a-h][1-8]|pass|pa|ps|pp|--|@@)['"]?[\s,]*)+[\])]""", re.IGNORECASE
)
_SURROGATE = re.compile("[\ud800-\udfff]")
_EXACT_IN_A_FLOAT = 2**53


def cell_text(value: Any) -> str:
    """Return a typed value as the text that a CSV file would have for it."""
    if isinstance(value, str):  # JSON may hold half of a character, which cannot be stored.
        return (value if value.isascii() else _SURROGATE.sub("\ufffd", value)).strip()
    if isinstance(value, bytes):
        return value.decode("utf-8", "replace").strip()
    if isinstance(value, np.ndarray):
        return cell_text(value.tolist())
    if isinstance(value, list | tuple):
        return _list_text(value)
    if isinstance(value, datetime) and value.time() == time() and not value.tzinfo:
        return value.date().isoformat()
    return "" if value is None else str(value).strip()


def _list_text(items: Sequence[Any]) -> str:
    """Return a list of moves, squares or rows as one text. Any other list becomes "a list"."""
    if len(items) == 8 and all(isinstance(row, list | tuple | np.ndarray) for row in items):
        items = [square for row in items for square in row]
    words = [cell_text(each) if isinstance(each, str | bytes | Real) else None for each in items[:200]]
    if len(items) > len(words) or not all(word and len(word) <= 15 for word in words):
        return "a list"
    return ("" if set(map(len, map(str, words))) == {1} else " ").join(map(str, words))


def as_transcript(cell: str) -> str:
    """Return a list of moves, as Python or JSON writes one, as plain words. Any other cell stays as it is."""
    return " ".join(re.findall(r"[\w@-]+", cell)) if _MOVE_LIST.fullmatch(cell[:2000]) else cell


def _read_bitboard(cell: str) -> int:
    """Return a cell's 64 bits. Programs that have no unsigned numbers write h8 as the sign."""
    if re.fullmatch(r"0[xX][0-9A-Fa-f]{1,16}", cell):
        return int(cell, 16)
    number = re.fullmatch(r"(-?[0-9]{1,20})(\.0*)?", cell)
    if (
        number
        and -(2**63) <= int(number[1]) < 2**64
        and not (number[2] and abs(int(number[1])) >= _EXACT_IN_A_FLOAT)
    ):
        return int(number[1]) % 2**64
    hint = "; a floating-point number has lost squares" if re.search("[0-9][.Ee]", cell) else ""
    raise ParseError(f"black_bits and white_bits are whole numbers of 64 bits, not {excerpt(cell)}{hint}")


def board_of_bits(cells: Mapping[str, str]) -> str:
    black, white = (_read_bitboard(cells[role]) for role in BITS)
    if black & white:
        raise ParseError("black_bits and white_bits both have a disc on the same square")
    return "".join("-XO"[((black >> square) & 1) + 2 * ((white >> square) & 1)] for square in range(64))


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
    black, white, event, date = (cells.get(name) or None for name in ("black", "white", "event", "date"))
    game = transcript.read_game(line, as_transcript(cells["game"]))
    return game._replace(black=black, white=white, event=event, date=date)


def read_board_cell(line: int | None, cell: str, symbols: tuple[str, ...]) -> Position | Game:
    if not cell:
        raise ParseError("this row has no board")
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
