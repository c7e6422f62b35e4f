"""From the cells of a table's row to a record, whatever file it came from."""

import re
from collections.abc import Mapping
from datetime import datetime, time
from typing import Any

from pipeline.inputs.formats import oneline, transcript
from pipeline.inputs.formats.annotations import led_to, read_notes
from pipeline.inputs.formats.records import Game, ParseError, Position, Record, excerpt
from pipeline.inputs.formats.squares import read_moves, read_side, side_named
from pipeline.question import KINDS, RULES

BITS = ("black_bits", "white_bits")

_MOVE_LIST = re.compile(
    r"""[\[(]\s*(?:['"]?(?:[a-h][1-8]|pass|pa|ps|--|@@)['"]?[\s,]*)+[\])]""", re.IGNORECASE
)
_EXACT_IN_A_FLOAT = 2**53


def cell_text(value: Any) -> str:
    """A typed value, as a CSV file would have it."""
    if isinstance(value, bytes):
        return value.decode("utf-8", "replace").strip()
    if isinstance(value, list):
        words = [each.decode("utf-8", "replace") if isinstance(each, bytes) else each for each in value]
        is_moves = all(isinstance(word, str) and len(word) <= len("pass") for word in words)
        return " ".join(words) if is_moves else "a list"
    if isinstance(value, datetime) and value.time() == time() and not value.tzinfo:
        return value.date().isoformat()
    return "" if value is None else str(value).strip()


def as_transcript(cell: str) -> str:
    """A list of moves may have been written as Python or JSON would."""
    return " ".join(re.findall(r"[\w@-]+", cell)) if _MOVE_LIST.fullmatch(cell[:2000]) else cell


def _bits(cell: str) -> int:
    """Programs that have no unsigned numbers write h8 as the sign."""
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
    black, white = (_bits(cells[role]) for role in BITS)
    if black & white:
        raise ParseError("black_bits and white_bits both have a disc on the same square")
    return "".join("-XO"[((black >> square) & 1) + 2 * ((white >> square) & 1)] for square in range(64))


def read_row(line: int | None, cells: Mapping[str, str]) -> Record:
    """`cells` has the trimmed text for each role that `find_columns` found."""
    record = _position(line, cells) if "board" in cells or "black_bits" in cells else _game(line, cells)
    rules, kind = (cells.get(role, "").lower() for role in ("rules", "kind"))
    return record._replace(
        n=cells.get("n") or record.n,
        label=cells.get("label") or record.label,
        rules=rules if rules in RULES else None,
        kind=kind if kind in KINDS else None,
        player=side_named(cells.get("player", "")),
    )


def _game(line: int | None, cells: Mapping[str, str]) -> Game:
    if not cells["transcript"]:
        raise ParseError("this row has no moves")
    black, white, event, date = (cells.get(name) or None for name in ("black", "white", "event", "date"))
    game = transcript.read_game(line, as_transcript(cells["transcript"]))
    return game._replace(black=black, white=white, event=event, date=date)


def _position(line: int | None, cells: Mapping[str, str]) -> Position | Game:
    if cells.get("board") == "":
        raise ParseError("this row has no board")
    # A spreadsheet needs one of these marks, lest it take a board that starts with - for a formula.
    record = oneline.read_position(
        line, cells["board"].lstrip("'=") if "board" in cells else board_of_bits(cells)
    )
    if not led_to(read_moves(moves := cells.get("transcript", "")), record.board):
        raise ParseError(
            f"cannot tell if the moves {excerpt(moves)} are to be played from this row's board; "
            "to play them write BOARD SIDE;MOVES, and otherwise give their column another name"
        )
    to_move = read_side(cells["to_move"]) if cells.get("to_move") else record.to_move
    if to_move is None and len(label := cells.get("label", "")) > len("black"):
        to_move = read_notes(label, is_comment=True).to_move
    if record.to_move not in (None, to_move):
        raise ParseError("the board and the column for the side to move name different sides")
    return record._replace(to_move=to_move) if isinstance(record, Position) else record
