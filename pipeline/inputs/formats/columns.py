"""What the columns of a table mean, whatever file it came from."""

import re
from collections.abc import Mapping, Sequence
from datetime import datetime, time
from typing import Any

from pipeline.inputs.formats import oneline, transcript
from pipeline.inputs.formats.leftovers import is_colour, is_explained, led_to, read_notes
from pipeline.inputs.formats.records import RULES, Game, Position, Record, Unreadable, excerpt
from pipeline.inputs.formats.squares import SPREADSHEET_ERROR, read_moves, read_side, side_named

SAMPLE_ROWS = 50  # by which a column is judged

# Names without case or punctuation, the most telling first.
_NAMES = {
    "board": ("board", "obf", "position", "boards", "positions", "fen"),
    "black_bits": ("blackbits",),
    "white_bits": ("whitebits",),
    "transcript": ("transcript", "gamemoves", "moves", "movelist", "sequence", "game", "opening"),
    "to_move": (
        "tomove",
        "sidetomove",
        "playertomove",
        "side",
        "toplay",
        "mover",
        "stm",
        "turn",
        "colour",
        "color",
    ),
    "n": ("n",),
    "label": ("label", "id", "name"),
    **{name: (name,) for name in ("rules", "player", "black", "white", "event", "date")},
}
_NOT_THE_SIDE = ("winner", "result", *_NAMES["label"])
_BITS = ("black_bits", "white_bits")
_ABOUT_THE_TURN = re.compile(
    "tomove|play|turn|side|next|mover|colou?r|trait|zug|^is(?:black|white)$|^[wb]tm$"
)
_CODED_SIDES = {"0", "1", "2", "-1", "+1", "0.0", "1.0", "2.0", "-1.0", "true", "false", "dark", "light"}
_MOVE_LIST = re.compile(
    r"""[\[(]\s*(?:['"]?(?:[a-h][1-8]|pass|pa|ps|--|@@)['"]?[\s,]*)+[\])]""", re.IGNORECASE
)
_HAS_A_SIDE = re.compile(r"\s[A-Za-z]+\b|\s\*|^\S{64}[A-Za-z*]|^#")
_EXACT_IN_A_FLOAT = 2**53


class NoData(Unreadable):
    """No column has boards or games."""


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())


def role_of(name: str) -> str | None:
    return next((role for role, known in _NAMES.items() if _plain(name) in known), None)


def names_data(cell: str) -> bool:
    return role_of(cell) in ("board", "transcript", *_BITS)


def _as_transcript(cell: str) -> str:
    """A list of moves may have been written as Python or JSON would."""
    return " ".join(re.findall(r"[\w@-]+", cell)) if _MOVE_LIST.fullmatch(cell[:2000]) else cell


def _is_game(cell: str) -> bool:
    return transcript.recognises(_as_transcript(cell))


_DATA = {"board": oneline.recognises, "transcript": _is_game}


def holds_data(cell: str) -> bool:
    return any(recognises(cell) for recognises in _DATA.values())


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


def find_columns(
    header: Sequence[str], first_rows: Sequence[Sequence[str]], must_look_right: bool = False
) -> dict[str, int]:
    """The index of the column for each role. Boards and transcripts are also known by their looks."""
    names = [_plain(name) for name in header]
    looks = {
        role: [at for at in range(len(names)) if any(recognises(row[at]) for row in first_rows)]
        for role, recognises in _DATA.items()
    }
    has_bits = {role_of(name) for name in header} >= {*_BITS}
    found: dict[str, int] = {}
    for role, known in _NAMES.items():
        candidates = [name for name in known if name in names]
        if role in _DATA and (
            must_look_right or has_bits or any(looks.values())
        ):  # "moves" may well be a count
            candidates = [
                name
                for name in candidates
                if names.index(name) in looks[role] or _is_spoilt(role, names.index(name), first_rows)
            ]
        if candidates and names.count(candidates[0]) > 1:
            raise Unreadable(f"two columns are named {excerpt(header[names.index(candidates[0])])}")
        if candidates:
            found[role] = names.index(candidates[0])
    if "board" in found or not has_bits:
        found = {role: at for role, at in found.items() if role not in _BITS}
    if "board" not in found and not has_bits and (looks["board"] or "transcript" not in found):
        role = "board" if looks["board"] else "transcript"
        if len(looks[role]) != 1:
            many = "several columns" if looks[role] else "no column"
            raise NoData(f"found {many} of boards or transcripts; name the one to read board or transcript")
        found[role] = looks[role][0]
    if "board" in found or has_bits:
        # Moves beside a board must be accounted for. A lone square may be an id, or the move that was played.
        games = [
            at
            for at in looks["transcript"]
            if any(len(row[at]) > 2 and _is_game(row[at]) for row in first_rows)
        ]
        games = [at for at in games if at != found.get("board") and not is_explained(header[at])]
        if names[found.get("transcript", 0)] not in ("moves", "transcript") or "transcript" not in found:
            found.pop("transcript", None)
            found |= {"transcript": games[0]} if games else {}
    if ("board" in found or has_bits) and "to_move" not in found:
        _check_for_unnamed_side(header, first_rows, found.get("board"))
    for at, name in enumerate(header):
        if re.search(r"(?i:[\W_]id)\s*$|[a-z]I[dD]$", name):
            found.setdefault("label", at)
    if "board" in found or has_bits:  # only games have players
        return {role: at for role, at in found.items() if role not in ("black", "white", "event", "date")}
    return {role: at for role, at in found.items() if role != "to_move"}


def _is_spoilt(role: str, column: int, first_rows: Sequence[Sequence[str]]) -> bool:
    return role == "board" and any(SPREADSHEET_ERROR.match(row[column]) for row in first_rows)


def may_be_side(name: str, cells: set[str]) -> bool:
    """Whether a column of another name could be the side to move. `cells` are in lower case."""
    if not cells or {_plain(name), _plain(name.rpartition(".")[2])} & {*_NOT_THE_SIDE}:
        return False
    if all(map(is_colour, cells)) or any(
        len(cell) > len("black") and read_notes(cell, None, True).to_move for cell in cells
    ):
        return True
    is_coded = {cell.removeprefix("player").strip() for cell in cells} <= _CODED_SIDES or (
        len(cells) <= 2 and re.search("tomove|toplay|trait|zug", _plain(name))
    )
    return all(map(side_named, cells)) or bool(is_coded and _ABOUT_THE_TURN.search(_plain(name)))


def _check_for_unnamed_side(
    header: Sequence[str], first_rows: Sequence[Sequence[str]], board: int | None
) -> None:
    """--to-move must not override a column that we failed to know by its name."""
    if board is not None and all(
        _HAS_A_SIDE.search(row[board][:200]) or not row[board] for row in first_rows
    ):
        return
    for at, name in enumerate(header):
        if at != board and may_be_side(name, {row[at].lower() for row in first_rows} - {""}):
            raise Unreadable(
                f"if the column {excerpt(name)} is the side to move, name it to_move; if not, remove it"
            )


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
    raise Unreadable(f"black_bits and white_bits are whole numbers of 64 bits, not {excerpt(cell)}{hint}")


def _board_of_bits(cells: Mapping[str, str]) -> str:
    black, white = (_bits(cells[role]) for role in _BITS)
    if black & white:
        raise Unreadable("black_bits and white_bits both have a disc on the same square")
    return "".join("-XO"[((black >> square) & 1) + 2 * ((white >> square) & 1)] for square in range(64))


def read_row(line: int | None, cells: Mapping[str, str]) -> Record:
    """`cells` has the trimmed text for each role that `find_columns` found."""
    record = _position(line, cells) if "board" in cells or "black_bits" in cells else _game(line, cells)
    rules = cells.get("rules", "").lower()
    return record._replace(
        n=cells.get("n") or record.n,
        label=cells.get("label") or record.label,
        rules=rules if rules in RULES else None,
        player=side_named(cells.get("player", "")),
    )


def _game(line: int | None, cells: Mapping[str, str]) -> Game:
    if not cells["transcript"]:
        raise Unreadable("this row has no moves")
    black, white, event, date = (cells.get(name) or None for name in ("black", "white", "event", "date"))
    game = transcript.read_game(line, _as_transcript(cells["transcript"]))
    return game._replace(black=black, white=white, event=event, date=date)


def _position(line: int | None, cells: Mapping[str, str]) -> Position | Game:
    if cells.get("board") == "":
        raise Unreadable("this row has no board")
    # A spreadsheet needs one of these marks, lest it take a board that starts with - for a formula.
    record = oneline.read_position(
        line, cells["board"].lstrip("'=") if "board" in cells else _board_of_bits(cells)
    )
    if not led_to(read_moves(moves := cells.get("transcript", "")), record.board):
        raise Unreadable(
            f"cannot tell if the moves {excerpt(moves)} are to be played from this row's board; "
            "to play them write BOARD SIDE;MOVES, and otherwise give their column another name"
        )
    to_move = read_side(cells["to_move"]) if cells.get("to_move") else record.to_move
    if to_move is None and len(label := cells.get("label", "")) > len("black"):
        to_move = read_notes(label, is_comment=True).to_move
    if record.to_move not in (None, to_move):
        raise Unreadable("the board and the column for the side to move name different sides")
    return record._replace(to_move=to_move) if isinstance(record, Position) else record
